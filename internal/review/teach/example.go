package teach

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// maxUsers is how many of the files that use a name are asked where they import it from.
const maxUsers = 8

// example returns one side of the edit as code that stands alone, with the imports and the variables that it needs.
// Each of some holes becomes a variable of the type that is given for it, or of another unless that is empty.
func (d *draft) example(nodes []*syntax.Node, renamed map[int]decl.Type, otherType string) string {
	if len(nodes) == 0 || otherType != "" && len(renamed) == 0 {
		return ""
	}
	f, sides := d.updated, [][]*syntax.Node{nodes}
	if nodes[0] == d.Before[0] {
		f, sides = d.old, append(sides, d.After)
	}
	isCall := func(n *syntax.Node) bool { return n.Is("method_invocation") }
	code := standingAlone(f, nodes, d.isPiece && isCall(d.Before[0]) && slices.ContainsFunc(d.After, isCall))
	var declarations, imports []string
	declared := map[string]bool{}
	declare := func(typeName, name string) {
		if !declared[name] {
			declared[name], declarations = true, append(declarations, typeName+" "+name+";")
		}
	}
	for _, i := range slices.Sorted(maps.Keys(renamed)) {
		n, t := d.holes[i][0], renamed[i]
		name := n.Text
		if !n.IsVariableName() {
			name = fmt.Sprint("value", i+1)
			code = strings.ReplaceAll(code, n.Of(f.Source), name)
		}
		if declare(cmp.Or(otherType, t.Simple()), name); otherType == "" && needsImport(t.Name) {
			imports = append(imports, t.Name)
		}
	}
	for i, side := range sides {
		in := []*syntax.File{f, d.updated}[i]
		for _, leaf := range syntax.Leaves(side...) {
			v, isNew := in.Variable(leaf), i == 1 && !slices.Contains(syntax.Tokens(nodes...), leaf.Text)
			switch {
			case !leaf.Is("identifier") || !isNew && !slices.Contains(lex.Texts(lex.Code(code)), leaf.Text):
			case v != nil && !spanOf(side).Contains(v.Name.Span):
				declare(typeOf(in, v), leaf.Text)
			case v == nil && isNew && leaf.IsVariableName(): // such as a logger, which the fix needs
				declare(text.Capitalise(leaf.Text), leaf.Text)
			}
		}
	}
	code = strings.Join(append(declarations, code), "\n")
	if nodes[0].Is("field_declaration") {
		code = inClass(code)
	}
	return withImports(f, code, imports)
}

// standingAlone returns statements, or a statement around an expression or a type.
func standingAlone(f *syntax.File, nodes []*syntax.Node, mayBeVoid bool) string {
	n := nodes[0]
	code := text.Dedent(pattern.IndentAt(f.Source, n.Start) + spanOf(nodes).Of(f.Source))
	switch {
	case n.IsStatementOrMember(), n.Is("import_declaration"):
		return code
	case !isExpression(n):
		return code + " value;"
	case n.Parent.Is("expression_statement"), mayBeVoid:
		return code + ";"
	}
	return "return " + code + ";"
}

func inClass(members string) string {
	return "class Example {\n    " + strings.ReplaceAll(members, "\n", "\n    ") + "\n}"
}

func typeOf(f *syntax.File, v *syntax.Variable) string {
	if v.Type != nil && v.Type.Text != "var" {
		return strings.Join(strings.Fields(v.Type.Of(f.Source)), " ")
	} else if t := types.For(f).Of(v.Name); t.IsKnown() {
		return t.Simple() + strings.Repeat("[]", t.Dims)
	}
	return "Unknown"
}

func needsImport(class string) bool {
	return strings.Contains(class, ".") && class != "java.lang."+decl.SimpleName(class)
}

// withImports puts some imports above code, with those of a file that it uses.
func withImports(f *syntax.File, code string, imports []string) string {
	words := lex.Texts(lex.Code(code))
	if len(words) > 0 && words[0] == "import" {
		return code
	}
	for _, im := range f.Imports() {
		if slices.Contains(words, im.Name()) && im.Name() != "*" || im.Name() == "*" && strings.HasPrefix(im.Path, "java.") {
			imports = append(imports, written(im))
		}
	}
	slices.Sort(imports)
	lines := ""
	for _, imported := range slices.Compact(imports) {
		lines += "import " + imported + ";\n"
	}
	return lines + code
}

func written(im syntax.Import) string {
	if im.Static {
		return "static " + im.Path
	}
	return im.Path
}

// importsFor returns the imports of the names that the edit brought in.
func (d *draft) importsFor(nodes []*syntax.Node) (imports []string) {
	old := syntax.Tokens(d.Before...)
	for _, leaf := range syntax.Leaves(nodes...) {
		isQualified := leaf.Index > 0 && leaf.Parent.Children[leaf.Index-1].Is(".", "::")
		isOwn := leaf.IsVariableName() || d.updated.Variable(leaf) != nil || leaf.Enclosing(func(n *syntax.Node) bool { return n.Is("import_declaration") }) != nil
		isKept := slices.Contains(old, leaf.Text) && d.old.UsesUnqualified(leaf.Text)
		isName := leaf.Is("identifier", "type_identifier") && !lex.IsKeyword(leaf.Text)
		if !isName || isQualified || isOwn || isKept {
			continue
		}
		if imported := d.importOf(leaf); imported != "" && !slices.Contains(imports, imported) {
			imports = append(imports, imported)
		}
	}
	return imports
}

// importOf returns the import that gives a name in the new code its meaning, or "" if it needs none or that is not known.
func (e edit) importOf(name *syntax.Node) string {
	if imported := importIn(e.updated, name.Text); imported != "" {
		return imported
	}
	r := types.For(e.updated)
	if name.Field == "name" && name.Parent.Is("method_invocation") {
		owner := r.Receiver(name.Parent).Name
		if slices.ContainsFunc(e.updated.Imports(), func(im syntax.Import) bool { return im.Static && im.Path == owner+".*" }) {
			return "static " + owner + "." + name.Text
		}
	} else if t := r.Lookup(name.Text, name); r.Class(t.Name) != nil {
		return map[bool]string{true: t.Name}[needsImport(t.Name)]
	}
	if !e.isPiece {
		return ""
	}
	if t := types.CommonClass(name.Text); t.IsKnown() {
		return map[bool]string{true: t.Name}[needsImport(t.Name)]
	}
	return e.usualImport(name.Text)
}

func importIn(f *syntax.File, name string) string {
	if i := slices.IndexFunc(f.Imports(), func(im syntax.Import) bool { return im.Name() == name }); i >= 0 {
		return written(f.Imports()[i])
	}
	return ""
}

// usualImport returns what most of the project's files that use a name import it as, or "".
func (e edit) usualImport(name string) (best string) {
	if e.world == nil {
		return ""
	}
	users, _ := e.world.Users(name)
	counts := map[string]int{}
	for i := range min(len(users), maxUsers) {
		source, _ := e.world.Source(users[i*len(users)/min(len(users), maxUsers)])
		if f, err := syntax.Parse("", source); err == nil {
			imported := importIn(f, name)
			if counts[imported]++; imported != "" && (best == "" || counts[imported] > counts[best]) {
				best = imported
			}
		}
	}
	return best
}
