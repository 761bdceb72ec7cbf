package facts

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// imported gives the name that an import has, unless it is static.
func imported(_ file, n node) string {
	if name, isStatic := importName(n); !isStatic {
		return name
	}
	return ""
}

func importName(n node) (name string, isStatic bool) {
	if !n.Is("import_declaration") || len(n.Children) < 3 {
		return "", false
	}
	parts := n.Children[1 : len(n.Children)-1]
	if isStatic = parts[0].Is("static"); isStatic {
		parts = parts[1:]
	}
	return strings.Join(syntax.Tokens(parts...), ""), isStatic
}

// sorted says whether an import rightly follows the one on the line above, by any of the orders that
// tools use: by character, whatever the case, or with a package's classes before its subpackages.
func sorted(f file, n node) string {
	previous := step(f, n, "previous")
	name, isStatic := importName(n)
	above, isAboveStatic := importName(previous)
	if name == "" || above == "" || isStatic != isAboveStatic || strings.Count(f.Source[previous.End:n.Start], "\n") != 1 {
		return ""
	}
	container := func(name string) []string { return strings.Split(name[:strings.LastIndexByte(name, '.')+1], ".") }
	return yesOrNo(above <= name || strings.ToLower(above) <= strings.ToLower(name) || slices.Compare(container(above), container(name)) < 0)
}
