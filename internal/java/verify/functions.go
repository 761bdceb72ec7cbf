package verify

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// expressionOf returns the one expression that a lambda's body is, returns or runs, or nil.
func expressionOf(lambda *syntax.Node) *syntax.Node {
	body := lambda.Child("body")
	if !body.Is("block") {
		return bare(body)
	}
	if only := onlyStatement(body); only.Is("return_statement", "expression_statement") {
		return bare(first(only))
	}
	return nil
}

// lambdaBody recognises a lambda's block that has become its expression.
func (c *change) lambdaBody() (doubt, bool) {
	if !c.old.Is("lambda_expression") || !c.new.Is("lambda_expression") || !c.old.Child("body").Is("block") || c.new.Child("body").Is("block") {
		return "", false
	}
	value := expressionOf(c.old)
	if !sameForm(c.old.Child("parameters"), c.new.Child("parameters")) || !same(value, c.new.Child("body")) {
		return "", false
	}
	c.link(c.old, c.new)
	c.pairForms(c.old.Child("parameters"), c.new.Child("parameters"))
	return unless(!isStatementExpression(value) || c.before.hasOneTarget(c.old), otherOverload), true
}

// methodReference recognises a lambda that only passed its parameters on.
func (c *change) methodReference() (doubt, bool) {
	if !c.old.Is("lambda_expression") || !c.new.Is("method_reference") {
		return "", false
	}
	s, call, qualifier := c.before, expressionOf(c.old), c.new.Children[0]
	if !call.Is("method_invocation", "object_creation_expression") {
		return "", false
	}
	parameters := c.old.Child("parameters").Items()
	if c.old.Child("parameters").Is("identifier") {
		parameters = []*syntax.Node{c.old.Child("parameters")}
	}
	object := call.Child("object")
	isUnbound := object != nil && len(parameters) > 0 && same(object, parameters[0])
	passed := arguments(call)
	if isUnbound {
		passed = append([]*syntax.Node{object}, passed...)
	}
	named := c.after.Qualifier(qualifier)
	spellsOutReceiver := object == nil && (qualifier.Is("this") || c.after.NamesClass(qualifier))
	switch {
	case !slices.EqualFunc(parameters, passed, same):
		return "", false
	case call.Is("object_creation_expression"):
		if !c.new.Children[len(c.new.Children)-1].Is("new") || hasClassBody(call) || erased(named) != erased(s.Of(call)) {
			return "", false
		}
		return unless(s.hasOneTarget(c.old) && len(s.Of(call).Args) == 0, otherOverload), true
	case call.Name() != c.new.Name():
		return "", false
	case !isUnbound && !same(object, qualifier) && !spellsOutReceiver:
		return "", false
	}
	methods, isComplete := s.Candidates(call)
	isStatic := func(m types.Method) bool { return m.Has(decl.Static) }
	var isClear bool
	if c.after.NamesClass(qualifier) { // a static and an instance method could both fit
		isOwner := !isUnbound && object != nil || erased(named) == erased(s.Receiver(call))
		isClear = isOwner && every(methods, func(m types.Method) bool { return isStatic(m) != isUnbound })
	} else {
		own, _ := c.after.Methods(named, call.Name())
		callees, _ := s.Callees(call)
		isClear = !isUnbound && len(own) == len(methods) && !slices.ContainsFunc(callees, isStatic)
	}
	isEarly := object != nil && !isUnbound && !s.NamesClass(object) && !s.isFixed(object, c.old)
	return gravest(
		unless(!isEarly, "The receiver is now evaluated once, at the start, and throws there if it is null."),
		unless(isComplete && len(methods) > 0 && isClear && s.hasOneTarget(c.old), "Check that the reference is not ambiguous."),
	), true
}

// isFixed reports whether a lambda's receiver is the same object, and not null, from when the lambda is made.
func (s side) isFixed(receiver, lambda *syntax.Node) bool {
	receiver = bare(receiver)
	if field := s.FieldOf(receiver); field != nil && field.Owner.Name == "java.lang.System" { // which setOut replaces
		call := callWith(lambda)
		return call != nil && call.Name() == "forEach" && s.callsPlatform(call)
	}
	v := s.file.Variable(receiver)
	if v != nil && lambda.Contains(v.Name.Span) {
		return false
	}
	if v != nil && v.Kind == syntax.Field && v.Declaration.Has("private") && !v.Declaration.Has("final") {
		isSetOnce := len(s.writes(v)) == 0 && !s.isReflected(v.Declaration)
		return isSetOnce && memberOf(receiver).Is("method_declaration") && s.isNonNull(v.Value)
	}
	return receiver.Is("this", "super") || isLiteral(receiver) || v != nil && s.isNonNull(receiver)
}

// lazyDefault recognises an Optional's default that is now worked out only if it is needed.
func (c *change) lazyDefault() (doubt, bool) {
	if !isCallOf(c.old, "orElse", 1) || !isCallOf(c.new, "orElseGet", 1) || !same(c.old.Child("object"), c.new.Child("object")) {
		return "", false
	}
	value, supplier := arguments(c.old)[0], arguments(c.new)[0]
	if !supplier.Is("lambda_expression") || len(supplier.Child("parameters").Items()) > 0 || !same(value, expressionOf(supplier)) {
		return "", false
	}
	return unless(c.before.callsPlatform(c.old) && c.before.isInert(value), "The default is no longer worked out when there is a value, so its effects are skipped."), true
}
