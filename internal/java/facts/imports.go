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
	return syntax.Joined(parts...), isStatic
}

// sorted says whether an import is in its place among those on the lines around it. Of two that are
// out of order, one is in its place if only moving the other would mend that.
func sorted(f file, n node) string {
	above, below := adjacentImport(f, n, "previous"), adjacentImport(f, n, "next")
	switch {
	case above == nil && below == nil:
		return ""
	case !areInOrder(above, n):
		return yesOrNo(areInOrder(adjacentImport(f, above, "previous"), n) && !areInOrder(above, below))
	}
	return yesOrNo(areInOrder(n, below) || !areInOrder(above, below))
}

// adjacentImport returns the import on the next or the previous line, if both are static or neither is.
func adjacentImport(f file, n node, direction string) node {
	other := step(f, n, direction)
	name, isStatic := importName(n)
	otherName, isOtherStatic := importName(other)
	if name == "" || otherName == "" || isStatic != isOtherStatic || strings.Count(f.Source[min(n.End, other.End):max(n.Start, other.Start)], "\n") != 1 {
		return nil
	}
	return other
}

// areInOrder accepts any of the orders that tools use: by character, whatever the case, or with a
// package's classes before its subpackages.
func areInOrder(first, second node) bool {
	a, _ := importName(first)
	b, _ := importName(second)
	container := func(name string) []string { return strings.Split(name[:strings.LastIndexByte(name, '.')+1], ".") }
	areAlphabetical := a <= b || strings.ToLower(a) <= strings.ToLower(b)
	return a == "" || b == "" || areAlphabetical || slices.Compare(container(a), container(b)) < 0
}
