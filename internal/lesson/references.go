package lesson

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// A Symbol is a class's full name, perhaps with "#" and the name of a static member.
type Symbol string

// SymbolOf returns that of a class's member or, with none, of the class.
func SymbolOf(class, member string) Symbol { return Symbol(strings.TrimSuffix(class+"#"+member, "#")) }

// Parts undoes SymbolOf.
func (s Symbol) Parts() (class, member string) {
	class, member, _ = strings.Cut(string(s), "#")
	return class, member
}

// Short returns the symbol as code would name it.
func (s Symbol) Short() string {
	class, member := s.Parts()
	return strings.TrimSuffix(decl.SimpleName(class)+"."+member, ".")
}

// References are what the code that a pattern matched refers to, outside its holes.
type References struct {
	// Symbols are in order, each once.
	Symbols []Symbol
	// Imports are those by which the file has them, as in Fix.Imports.
	Imports []string
	// Calls are those of methods and constructors, in the order of the code.
	Calls []*syntax.Node
	// Uses has every node that each hole matched, by its number.
	Uses map[int][]*syntax.Node
	// Qualified is the pattern with a class before each static call, which matches that call however it is imported.
	Qualified pattern.Run
	// IsPortable says that every name is known, and that none is a variable or a member of the object at hand.
	IsPortable bool

	file *syntax.File
}

// ReferencesOf resolves the names in the nodes that a run covers.
func ReferencesOf(f *syntax.File, run pattern.Run, covered []*syntax.Node) References {
	r := References{Uses: map[int][]*syntax.Node{}, IsPortable: true, file: f}
	r.Qualified = r.walkAll(run, covered)
	slices.Sort(r.Symbols)
	slices.Sort(r.Imports)
	r.Symbols, r.Imports = slices.Compact(r.Symbols), slices.Compact(r.Imports)
	return r
}

func (r *References) walkAll(run pattern.Run, nodes []*syntax.Node) pattern.Run {
	if len(run) != len(nodes) {
		r.IsPortable = false
		return run
	}
	walked := make(pattern.Run, len(run))
	for i, p := range run {
		walked[i] = r.walk(p, nodes[i])
	}
	return walked
}

func (r *References) walk(p *pattern.Pattern, n *syntax.Node) *pattern.Pattern {
	resolver := types.For(r.file)
	isMemberName := n.Field == "name" || n.Field == "field" || n.Parent.Is("method_reference") && n.Index > 0
	switch {
	case p.Hole > 0:
		r.Uses[p.Hole] = append(r.Uses[p.Hole], n)
		return p
	case n.Is("this", "super"):
		r.IsPortable = false
	case isMemberName, n.Text == "var":
		return p
	case n.Is("type_identifier", "scoped_type_identifier"):
		r.addClass(resolver.Of(n), "", n)
		return p
	case n.Is("identifier", "field_access") && resolver.NamesClass(n):
		r.addClass(resolver.Qualifier(n), n.Parent.Name(), n)
		return p
	case n.Is("identifier"):
		owner := ""
		if field := resolver.FieldOf(n); field != nil && field.Has(decl.Static) {
			owner = field.Owner.Name
		}
		r.addImported(owner, n.Text)
	case n.Is("method_invocation", "object_creation_expression"):
		r.Calls = append(r.Calls, n)
	}
	if p.Children == nil {
		return p
	}
	walked := &pattern.Pattern{Kind: p.Kind, Children: r.walkAll(p.Children, n.Children)}
	if !n.Is("method_invocation") || n.Child("object") != nil {
		return walked
	}
	owner := ""
	if methods, _ := resolver.Callees(n); len(methods) > 0 && methods[0].Has(decl.Static) {
		owner = methods[0].Owner.Name
	}
	return pattern.Qualify(decl.SimpleName(r.addImported(owner, n.Name())), walked)
}

func (r *References) addClass(t decl.Type, member string, written *syntax.Node) {
	resolver := types.For(r.file)
	if t.IsVariable || !strings.Contains(t.Name, ".") && resolver.Class(t.Name) == nil {
		r.IsPortable = false
	}
	r.Symbols = append(r.Symbols, SymbolOf(t.Name, member))
	if first := resolver.Lookup(syntax.Tokens(written)[0], written); first.IsKnown() && first.Name != "java.lang."+first.Simple() {
		r.Imports = append(r.Imports, first.Name)
	}
}

// addImported adds a static member that is named without its class, and returns that class. An import
// goes before the owner, which may be a superclass, and is known only where the library is at hand.
func (r *References) addImported(owner, member string) string {
	for _, im := range r.file.Imports() {
		if im.Static && im.Name() == member && !declares(r.file, member) {
			owner = strings.TrimSuffix(im.Path, "."+member)
			break
		}
	}
	r.IsPortable = r.IsPortable && owner != ""
	r.Symbols, r.Imports = append(r.Symbols, SymbolOf(owner, member)), append(r.Imports, "static "+owner+"."+member)
	return owner
}
