package lesson

import (
	"cmp"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// A premise is a phrase that says what no pattern can of a node, as in "field of type `Logger`"; see Target.Given.
// Each function here lists a node's from the most general.

// isGiven reports whether a node meets the target's premise.
func (t Target) isGiven(n *syntax.Node) bool {
	switch {
	case t.Given == "":
		return true
	case t.Shape[0].Kind == "":
		return slices.ContainsFunc(n.Annotations(), func(label string) bool { return t.Given == annotationPremise(label) })
	case n.Is("identifier"):
		return slices.Contains(namePremises(n), t.Given)
	case n.Is("catch_clause"):
		return slices.Contains(catchPremises(n), t.Given)
	case n.Is("class_declaration"):
		return slices.Contains(classPremises(n), t.Given)
	}
	return slices.Contains(messageOf(n).premises, t.Given)
}

func annotationPremise(label string) string { return "declaration with " + inlineCode(label) }

// namePremises says what an identifier declares, and then the same with its type.
func namePremises(name *syntax.Node) []string {
	d, sort := declarationOf(name), ""
	switch {
	case d == nil:
		return nil
	case d.Is("class_declaration"):
		return append([]string{"class"}, subtypePremises(d)...)
	case d.Is("interface_declaration"):
		return []string{"interface"}
	case d.Is("method_declaration") && d.Has("@Test", "@ParameterizedTest"):
		return []string{"test method"}
	case d.Is("method_declaration"):
		return []string{"method", "method that returns " + inlineCode(writtenType(d))}
	case d.Is("catch_formal_parameter"):
		return []string{"caught exception"}
	case d.Is("lambda_expression", "inferred_parameters"):
		return []string{"lambda parameter"}
	case d.Parent.Is("for_statement"):
		return []string{"loop counter"}
	case d.Is("constant_declaration"), d.Has("static") && d.Has("final"):
		sort = "constant"
	case d.Is("field_declaration"):
		sort = "field"
	case d.Is("local_variable_declaration", "formal_parameter", "enhanced_for_statement", "resource"):
		sort = "variable"
	default:
		return nil
	}
	if written := writtenType(d); written != "" {
		return []string{sort, sort + " of type " + inlineCode(written)}
	}
	return []string{sort}
}

// declarationOf returns what declares an identifier, or nil if this is only a use of it.
func declarationOf(name *syntax.Node) *syntax.Node {
	switch d := name.Parent; {
	case d.Is("inferred_parameters"), d.Is("lambda_expression") && name.Field == "parameters":
		return d
	case name.Field != "name", d.Is("method_invocation", "scoped_identifier"):
		return nil
	case d.Is("variable_declarator"):
		return d.Parent
	default:
		return d
	}
}

// writtenType returns the simple name of a declaration's type, or "" where the declaration does not show it.
func writtenType(d *syntax.Node) string {
	t := d.Child("type")
	if d.Is("catch_formal_parameter") {
		t = d.Children[len(d.Modifiers())]
	}
	switch value := d.Child("declarator").Child("value"); {
	case t == nil:
		return ""
	case t.Is("array_type"):
		return cmp.Or(t.Children[0].Name(), t.Children[0].Text) + "[]"
	case t.Text != "var":
		return cmp.Or(t.Name(), t.Text)
	case value.Is("object_creation_expression"):
		return value.Name()
	}
	return ""
}

func catchPremises(clause *syntax.Node) []string {
	premises := []string{"`catch`"}
	for _, caught := range clause.Find(func(n *syntax.Node) bool { return n.Is("catch_type") }).Items() {
		premises = append(premises, "`catch` of "+inlineCode(caught.Name()))
	}
	return premises
}

// classPremises lists what a class has that could call for a member. That it is a class is not enough.
func classPremises(class *syntax.Node) (premises []string) {
	if facts.HasOnlyStatics(class) {
		premises = append(premises, "class with only static members")
	}
	for _, m := range class.Members() {
		if m.Is("method_declaration") && slices.Contains([]string{"equals", "hashCode"}, m.Name()) {
			premises = append(premises, "class that declares "+inlineCode(m.Name()))
		}
	}
	for _, name := range supertypes(class) {
		if words := lex.Parts(name); len(words) > 0 && words[len(words)-1] == "exception" {
			premises = append(premises, "exception class")
		}
	}
	return append(premises, subtypePremises(class)...)
}

func subtypePremises(class *syntax.Node) (premises []string) {
	for _, name := range supertypes(class) {
		premises = append(premises, "subtype of "+inlineCode(name))
	}
	return premises
}

// supertypes returns the simple names of those that a class's header has.
func supertypes(class *syntax.Node) (names []string) {
	for _, t := range class.Child("superclass").Items() {
		names = append(names, t.Name())
	}
	for _, list := range class.Child("interfaces").Items() {
		for _, t := range list.Items() {
			names = append(names, t.Name())
		}
	}
	return names
}
