package verify

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// form recognises an edit of nothing but braces, parentheses and empty statements.
func (c *change) form() (doubt, bool) {
	olds, news := withoutEmpty(c.olds), withoutEmpty(c.news)
	if !slices.EqualFunc(olds, news, sameForm) {
		return "", false
	}
	for i := range olds {
		c.pairForms(olds[i], news[i])
	}
	return "", true
}

// core returns a node without what only groups it.
func core(n *syntax.Node) *syntax.Node {
	isBody := n.Is("block") && n.Parent.Is("if_statement", "while_statement", "do_statement", "for_statement", "enhanced_for_statement")
	if only := onlyStatement(n); isBody && only != nil {
		return core(only)
	}
	if n.Is("inferred_parameters") && len(n.Items()) == 1 {
		return first(n)
	}
	return bare(n)
}

func withoutEmpty(nodes []*syntax.Node) []*syntax.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *syntax.Node) bool { return n.Is(";") && n.Parent.Is("block", "constructor_body") })
}

func sameForm(a, b *syntax.Node) bool {
	a, b = core(a), core(b)
	return a.Hash == b.Hash || a.Kind == b.Kind && a.Text == b.Text && slices.EqualFunc(withoutEmpty(a.Children), withoutEmpty(b.Children), sameForm)
}

// pairForms links two trees of the same form.
func (c *change) pairForms(old, made *syntax.Node) {
	old, made = core(old), core(made)
	c.link(old, made)
	news := withoutEmpty(made.Children)
	for i, child := range withoutEmpty(old.Children) {
		c.pairForms(child, news[i])
	}
}

// elseAfterJump recognises an else whose statements now follow the if.
func (c *change) elseAfterJump() (doubt, bool) {
	old, made := c.olds[0], c.news[0]
	losesElse := old.Child("alternative") != nil && made.Child("alternative") == nil
	if len(c.olds) != 1 || !old.Is("if_statement") || !made.Is("if_statement") || !losesElse {
		return "", false
	}
	moved := statementsOf(old.Child("alternative"))
	if !same(old.Child("condition"), made.Child("condition")) || !sameForm(old.Child("consequence"), made.Child("consequence")) ||
		!slices.EqualFunc(moved, withoutEmpty(c.news[1:]), sameForm) {
		return "", false
	}
	if !old.Parent.IsBlock() || !old.Child("consequence").Exits() {
		return wrong, true
	}
	isFollowed := old.Index < len(old.Parent.Children)-2
	return unless(!isFollowed || !slices.ContainsFunc(moved, (*syntax.Node).IsType), "A class that was local to the else now reaches the code after it."), true
}

// mergedIfs recognises two nested ifs that have become one.
func (c *change) mergedIfs() (doubt, bool) {
	if !c.old.Is("if_statement") || !c.new.Is("if_statement") {
		return "", false
	}
	inner := onlyStatement(c.old.Child("consequence"))
	hasElse := func(n *syntax.Node) bool { return n.Child("alternative") != nil }
	if !inner.Is("if_statement") || hasElse(c.old) || hasElse(inner) || hasElse(c.new) {
		return "", false
	}
	conditions := append(conjuncts(c.old.Child("condition")), conjuncts(inner.Child("condition"))...)
	return "", slices.EqualFunc(conditions, conjuncts(c.new.Child("condition")), same) && sameForm(inner.Child("consequence"), c.new.Child("consequence"))
}

func conjuncts(n *syntax.Node) []*syntax.Node {
	if n = bare(n); operator(n) == "&&" {
		return append(conjuncts(n.Child("left")), conjuncts(n.Child("right"))...)
	}
	return []*syntax.Node{n}
}

// inlinedTemporary recognises a variable that was declared only to be returned or thrown.
func (c *change) inlinedTemporary() (doubt, bool) {
	if len(c.olds) != 2 || len(c.news) != 1 || !c.olds[0].Is("local_variable_declaration") || len(declarators(c.olds[0])) != 1 {
		return "", false
	}
	s, jump := c.before, c.olds[1]
	v := s.file.Variable(c.olds[0])
	if v == nil || !jump.Is("return_statement", "throw_statement") || jump.Kind != c.news[0].Kind ||
		s.file.Variable(bare(first(jump))) != v || !same(v.Value, first(c.news[0])) {
		return "", false
	}
	if len(v.Declaration.Annotations()) > 0 {
		return "The variable's annotation goes with it.", true
	}
	declared, value := s.Of(v.Name), s.Of(v.Value)
	isExact := isComplete(declared) && spelled(declared) == spelled(value) && s.hasOwnType(v.Value)
	if jump.Is("throw_statement") || !owner(jump).Is("method_declaration") {
		return unless(isExact, otherType), true
	}
	// The value was converted twice, and now is once. Between references, that makes no difference.
	result := s.Of(owner(jump))
	isReference := s.hasOwnType(v.Value) && isComplete(value) && !types.Unboxed(value).IsPrimitive() && s.fits(value, result)
	return unless(isExact || isReference || declared.IsKnown() && spelled(declared) == spelled(result), "The value is no longer converted to the variable's type first."), true
}

// returnedCondition recognises an if that did nothing but return true or false.
func (c *change) returnedCondition() (doubt, bool) {
	old := c.olds[0]
	if !old.Is("if_statement") || len(c.news) != 1 || !c.news[0].Is("return_statement") || first(c.news[0]) == nil {
		return "", false
	}
	otherwise := slices.Clone(c.olds[1:])
	if alternative := old.Child("alternative"); alternative != nil {
		otherwise = append(otherwise, alternative)
	}
	returns := func(n *syntax.Node, literal string) bool {
		only := onlyStatement(n)
		return only.Is("return_statement") && first(only).Is(literal)
	}
	if len(otherwise) != 1 {
		return "", false
	}
	isSame := returns(old.Child("consequence"), "true") && returns(otherwise[0], "false")
	isNegated := returns(old.Child("consequence"), "false") && returns(otherwise[0], "true")
	value := first(c.news[0])
	was, is := c.before.testOf(old.Child("condition")), c.after.testOf(value)
	if was.isNegated = was.isNegated != isNegated; !isSame && !isNegated || !was.equals(is) {
		return "", false
	}
	return gravest(was.doubt, is.doubt, c.after.staysPrimitive(value)), true
}
