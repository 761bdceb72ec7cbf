package syntax

import (
	"slices"
	"sort"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

// VariableKind says how a variable is declared.
type VariableKind string

// The kinds of variable.
const (
	Local     VariableKind = "local"
	Parameter VariableKind = "parameter"
	Field     VariableKind = "field"
)

// A Variable is one declared name.
type Variable struct {
	Kind VariableKind
	// Declaration holds the modifiers. Type and Value are nil where none is written.
	Declaration, Name, Type, Value *Node
	// Scope is where this variable has its name, unless a nearer one hides it.
	Scope text.Span

	// headerEnd is where uses can begin, if that is after the scope's start. Before it stand
	// a method's annotations and parameters, or what a loop goes through.
	headerEnd int
	usage     *Usage
}

// A name is all that a file has of one identifier.
type name struct {
	identifiers []*Node
	// variables are in the order of their declarations, and scopes in that of their starts.
	variables []*Variable
	scopes    []scope
}

// A scope is a variable's, with the place of the last one before it that ends later, or -1.
type scope struct {
	*Variable
	outer int
}

var noName name

func (f *File) named(word string) *name {
	if f.names == nil {
		f.names = make(map[string]*name, len(f.nodes)*slab/(2*tokensPerWord))
		for n := range f.all() {
			if n.Kind == "identifier" {
				f.addIdentifier(n)
			}
		}
	}
	if found := f.names[word]; found != nil {
		return found
	}
	return &noName
}

func (f *File) addIdentifier(n *Node) {
	own := f.names[n.Text]
	if own == nil {
		own = &name{}
		f.names[n.Text] = own
	}
	own.identifiers = append(own.identifiers, n)
	if v := declaredBy(n); v != nil {
		own.variables = append(own.variables, v)
	}
}

// Variables returns the file's variables by name.
func (f *File) Variables() map[string][]*Variable {
	f.LookEverywhere()
	type key struct{}
	return Remember(f, key{}, func() map[string][]*Variable {
		f.named("")
		all := map[string][]*Variable{}
		for word, own := range f.names {
			if own.variables != nil {
				all[word] = own.variables
			}
		}
		return all
	})
}

// Identifiers returns the leaves that have a name, other than a type's, in order. The caller must not change them.
func (f *File) Identifiers(name string) []*Node {
	return f.IdentifiersIn(text.Span{End: len(f.Source)}, name)
}

// IdentifiersIn returns those of Identifiers that start in a span.
func (f *File) IdentifiersIn(span text.Span, name string) []*Node {
	f.Look(span)
	return startingIn(span, f.named(name).identifiers)
}

func declaredBy(name *Node) *Variable {
	d := name.Parent
	switch {
	case name.Text == "_":
		return nil
	case d.Is("lambda_expression") && name.Field == "parameters":
		return &Variable{Kind: Parameter, Declaration: name, Name: name, Scope: d.Span}
	case d.Is("inferred_parameters"):
		return &Variable{Kind: Parameter, Declaration: name, Name: name, Scope: d.Parent.Span}
	case d.Is("type_pattern", "record_pattern_component"):
		return &Variable{Kind: Local, Declaration: d, Name: name, Type: d.Children[len(d.Modifiers())], Scope: patternScope(name)}
	case name.Field != "name", d.Is("method_invocation", "scoped_identifier"):
		return nil
	}
	v := &Variable{Kind: Local, Name: name, Value: d.Child("value")}
	if d.Is("variable_declarator") {
		d = d.Parent
	}
	v.Declaration, v.Type = d, d.Child("type")
	switch d.Kind {
	case "field_declaration", "constant_declaration":
		v.Kind, v.Scope = Field, d.Parent.Span
		if d.Class() != nil {
			v.Scope = d.Class().Span
		}
	case "local_variable_declaration":
		v.Scope = text.Span{Start: name.Start, End: d.Parent.End}
		if d.Parent.Is("switch_block_statement_group") {
			v.Scope.End = d.Parent.Parent.End
		}
	case "enhanced_for_statement":
		if v.Value != nil {
			v.headerEnd = v.Value.End
		}
		v.Value, v.Scope = nil, d.Span
	case "resource":
		v.Scope = text.Span{Start: name.Start, End: d.End}
		if body := d.Parent.Parent.Child("body"); body != nil {
			v.Scope.End = body.End
		}
	case "instanceof_expression":
		v.Type, v.Scope = d.Child("right"), patternScope(name)
	case "catch_formal_parameter":
		v.Kind, v.Type, v.Scope = Parameter, d.Children[len(d.Modifiers())], d.Parent.Span
		v.headerEnd = d.End
	case "formal_parameter", "spread_parameter":
		v.Kind, v.Scope, v.headerEnd = Parameter, d.Parent.Span, d.Parent.End
		if d.Parent.Parent != nil {
			v.Scope = d.Parent.Parent.Span
		}
	default:
		return nil
	}
	return v
}

// Lookup returns the nearest variable of a name whose scope has an offset, or nil.
func (f *File) Lookup(name string, offset int) *Variable {
	return f.lookup(name, offset, func(*Variable) bool { return true })
}

// meantBy returns the variable that is declared or used by the name that starts at an offset, or nil.
func (f *File) meantBy(name string, offset int) *Variable {
	return f.lookup(name, offset, func(v *Variable) bool { return offset >= v.headerEnd || offset == v.Name.Start })
}

func (f *File) lookup(word string, offset int, accepts func(*Variable) bool) *Variable {
	own := f.named(word)
	if len(own.scopes) < len(own.variables) {
		own.scopes = scopesOf(own.variables)
	}
	i := sort.Search(len(own.scopes), func(i int) bool { return own.scopes[i].Scope.Start > offset }) - 1
	for ; i >= 0; f.steps++ {
		switch s := own.scopes[i]; {
		case offset >= s.Scope.End:
			i = s.outer
		case !accepts(s.Variable):
			i--
		default:
			return s.Variable
		}
	}
	return nil
}

// scopesOf puts last, of scopes that start together, that of the variable which is declared first.
func scopesOf(variables []*Variable) []scope {
	scopes := make([]scope, len(variables))
	for i, v := range variables {
		scopes[len(scopes)-1-i].Variable = v
	}
	slices.SortStableFunc(scopes, func(a, b scope) int { return a.Scope.Start - b.Scope.Start })
	for i := range scopes {
		outer := i - 1
		for outer >= 0 && scopes[outer].Scope.End <= scopes[i].Scope.End {
			outer = scopes[outer].outer
		}
		scopes[i].outer = outer
	}
	return scopes
}

// Variable returns the variable that a node declares or refers to, or nil. Of
// a declaration of several, it returns the first.
func (f *File) Variable(n *Node) *Variable {
	switch {
	case n.Is("field_access"):
		if n.Children[0].Is("this") {
			return f.lookup(n.Name(), n.Start, func(v *Variable) bool { return v.Kind == Field })
		}
	case n.Is("identifier"):
		if n.Field == "field" {
			return f.Variable(n.Parent)
		} else if n.Field != "name" || !n.Parent.Is("method_invocation", "method_declaration") {
			return f.meantBy(n.Text, n.Start)
		}
	case n.Is("field_declaration", "constant_declaration", "local_variable_declaration", "variable_declarator",
		"enhanced_for_statement", "resource", "catch_formal_parameter", "formal_parameter", "spread_parameter"):
		if name := n.NameNode(); name != nil {
			return f.Lookup(name.Text, name.Start)
		}
	}
	return nil
}
