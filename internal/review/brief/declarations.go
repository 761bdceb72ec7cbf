package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

const (
	// maxDeclarations is how many are looked up.
	maxDeclarations = 24
	// shortBody is the most lines of a member that is shown whole, and shortDoc those of its comment.
	shortBody, shortDoc = 20, 12
)

// A use is a member of another file's class that the code names.
type use struct {
	owner *decl.Class
	name  string
	// params is the number of a method's parameters, and -1 for a field.
	params int
}

// uses returns what the code overrides and uses on changed lines, and then what it uses on others.
func (c *Code) uses() []use {
	file := syntax.New(c.path, c.file)
	types.Attach(file, c.world)
	resolver := types.For(file)
	spans := make([]text.Span, len(c.members))
	for i, m := range c.members {
		spans[i] = text.Span(m.Span)
	}
	var changed, others []use
	file.Root.Walk(func(n *syntax.Node) bool {
		if !text.Touches(spans, text.Span{Start: n.Start + 1, End: n.End}) { // one that only abuts a member is no part of it
			return false
		}
		for _, u := range usesAt(resolver, n) {
			switch {
			case u.owner == nil || u.owner.Path == "" || u.owner.Path == c.path:
			case n.IsMethod() || c.added[c.lines.Line(cmp.Or(n.NameNode(), n).Start)]:
				changed = append(changed, u)
			default:
				others = append(others, u)
			}
		}
		return true
	})
	var distinct []use
	for _, u := range append(changed, others...) {
		isSame := func(other use) bool {
			return other.owner.Name == u.owner.Name && other.name == u.name && other.params == u.params
		}
		if len(distinct) < maxDeclarations && !slices.ContainsFunc(distinct, isSame) {
			distinct = append(distinct, u)
		}
	}
	return distinct
}

func usesAt(resolver *types.Resolver, n *syntax.Node) (uses []use) {
	var methods []types.Method
	switch {
	case n.Is("method_invocation", "object_creation_expression"):
		methods, _ = resolver.Callees(n)
		methods = methods[:min(len(methods), 2)]
	case n.Is("method_declaration") && resolver.Overrides(n) == types.Yes:
		supers, _ := resolver.Supertypes(decl.Named(resolver.Declared(n.Class()).Name))
		for _, super := range supers {
			inherited, _ := resolver.Methods(super, n.Name())
			methods = append(methods, slices.DeleteFunc(slices.Clone(inherited), func(m types.Method) bool {
				return len(m.Params) != len(n.Child("parameters").Items())
			})...)
		}
	case n.Is("field_access") || n.Is("identifier") && n.Field != "name" && n.Field != "field":
		if field := resolver.FieldOf(n); field != nil {
			return []use{{field.Owner, field.Name, -1}}
		}
	}
	for _, m := range methods {
		uses = append(uses, use{m.Owner, m.Name, len(m.Params)})
	}
	return uses
}

func (c *Code) declarationItems() (items []item) {
	if c.world == nil {
		return nil
	}
	parsed := map[string]*javaparse.File{}
	for _, u := range c.uses() {
		file, isParsed := parsed[u.owner.Path]
		if !isParsed {
			source, _ := c.world.Source(u.owner.Path)
			file = c.Outline(source)
			parsed[u.owner.Path] = file
		}
		if file == nil {
			continue
		}
		if i := slices.IndexFunc(file.Members, u.isDeclaredBy); i >= 0 {
			m := file.Members[i]
			source := &Source{Label: fmt.Sprint("D", len(items)+1), Title: m.QualifiedName(), Path: u.owner.Path, Code: excerpt(file, m)}
			var code []string
			for line := range strings.Lines(text.Dedent(source.Code)) {
				code = append(code, shown(line))
			}
			items = append(items, item{fmt.Sprintf("[%s] %s\n%s", source.Label, text.MarkdownCode(source.Title), text.MarkdownBlock("java", strings.Join(code, "\n"))), source})
		}
	}
	return items
}

func outline(source string) *javaparse.File {
	file, _ := javaparse.Outline(text.UnixLines(source)) // past a limit it is nil, and shows nothing
	return file
}

func (u use) isDeclaredBy(m *javaparse.Member) bool {
	switch {
	case m.Parent == nil || m.Parent.Name != decl.SimpleName(u.owner.Name):
		return false
	case u.params < 0:
		return m.Kind == javaparse.Field && m.Name == u.name
	case u.name == decl.Constructor && m.Kind != javaparse.Constructor, u.name != decl.Constructor && m.Name != u.name:
		return false
	}
	parameters := m.Node.Child("parameters")
	return parameters != nil && u.params == len(slices.DeleteFunc(slices.Clone(parameters.Children), func(n *javaparse.Node) bool {
		return n.Kind != "formal_parameter" && n.Kind != "spread_parameter"
	}))
}

// excerpt returns a member from the start of its line, with its comment and its body if those are short.
func excerpt(file *javaparse.File, m *javaparse.Member) string {
	start, end := m.Start, m.End
	if strings.Count(file.Text(m.Doc), "\n") < shortDoc {
		start = m.Doc.Start
	}
	if body := m.Node.Child("body"); body != nil && strings.Count(file.Text(m.Span), "\n") >= shortBody {
		end = body.Start
	}
	return file.Source[len(strings.TrimRight(file.Source[:start], " \t")):end]
}
