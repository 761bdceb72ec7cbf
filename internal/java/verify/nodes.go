package verify

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

func walk(roots []*syntax.Node, visit func(*syntax.Node)) {
	for _, root := range roots {
		root.Walk(func(n *syntax.Node) bool {
			visit(n)
			return true
		})
	}
}

func collect(roots []*syntax.Node, test func(*syntax.Node) bool) (found []*syntax.Node) {
	walk(roots, func(n *syntax.Node) {
		if test(n) {
			found = append(found, n)
		}
	})
	return found
}

func below(root *syntax.Node, test func(*syntax.Node) bool) []*syntax.Node {
	return collect([]*syntax.Node{root}, test)
}

func every[T any](all []T, test func(T) bool) bool {
	return !slices.ContainsFunc(all, func(one T) bool { return !test(one) })
}

func ofKind(kinds ...string) func(*syntax.Node) bool {
	return func(n *syntax.Node) bool { return n.Is(kinds...) }
}

// isOneOf reports whether a word is in a list of words with spaces between them.
func isOneOf(word, list string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}

// isValue reports whether a node is an expression, or a name that stands where one could.
func isValue(n *syntax.Node) bool {
	switch {
	case n == nil:
		return false
	case n.Is("identifier"):
		isLabel := n.Parent.Is("scoped_identifier", "labeled_statement", "break_statement", "continue_statement")
		isDeclared := n.Parent.Is("inferred_parameters", "type_pattern", "record_pattern_component")
		isReferenced := n.Parent.Is("method_reference") && n.Index > 0
		return !isLabel && !isDeclared && !isReferenced && !slices.Contains([]string{"name", "field", "key", "parameters"}, n.Field)
	case n.Is("switch_expression"):
		return !n.Parent.IsBlock() && !n.Parent.Is("labeled_statement") && !slices.Contains([]string{"body", "consequence", "alternative"}, n.Field)
	}
	return strings.HasSuffix(n.Kind, "_expression") || isLiteral(n) ||
		n.Is("method_invocation", "method_reference", "field_access", "array_access", "class_literal", "this")
}

func isLiteral(n *syntax.Node) bool {
	return n.Is("true", "false") || n != nil && strings.HasSuffix(n.Kind, "_literal") && n.Text != ""
}

func isCall(n *syntax.Node) bool {
	return n.Is("method_invocation", "object_creation_expression", "explicit_constructor_invocation")
}

// isCallOf reports whether a node calls a method of one of some names on something, with so many arguments.
func isCallOf(n *syntax.Node, names string, count int) bool {
	return n.Is("method_invocation") && isOneOf(n.Name(), names) && n.Child("object") != nil && len(arguments(n)) == count
}

func isStatementExpression(n *syntax.Node) bool {
	return isCall(n) || n.Is("assignment_expression", "update_expression")
}

func isInitialiserBlock(n *syntax.Node) bool {
	return n.Is("block") && n.Parent.Is("class_body", "enum_body_declarations")
}

// isDeferred reports whether the code in a node runs at another time than the code around it.
func isDeferred(n *syntax.Node) bool { return n.Is("lambda_expression", "class_body") }

// owner returns the lambda, member or initialiser whose code a node is.
func owner(n *syntax.Node) *syntax.Node {
	return n.Parent.Enclosing(func(a *syntax.Node) bool { return a.Is("lambda_expression") || a.IsMember() || isInitialiserBlock(a) })
}

func memberOf(n *syntax.Node) *syntax.Node {
	return n.Enclosing(func(a *syntax.Node) bool { return a.IsMember() || isInitialiserBlock(a) })
}

func isStatic(member *syntax.Node) bool {
	return member.Has("static") || member.Is("static_initializer", "constant_declaration", "enum_constant")
}

func arguments(call *syntax.Node) []*syntax.Node { return call.Child("arguments").Items() }

func first(n *syntax.Node) *syntax.Node {
	if items := n.Items(); len(items) > 0 {
		return items[0]
	}
	return nil
}

// bare takes the parentheses off an expression.
func bare(n *syntax.Node) *syntax.Node {
	for n.Is("parenthesized_expression") {
		n = first(n)
	}
	return n
}

// wrapped returns an expression with the parentheses around it.
func wrapped(n *syntax.Node) *syntax.Node {
	for n.Parent.Is("parenthesized_expression") {
		n = n.Parent
	}
	return n
}

func same(a, b *syntax.Node) bool { return a != nil && b != nil && bare(a).Hash == bare(b).Hash }

func operator(n *syntax.Node) string {
	switch {
	case n.Is("binary_expression", "assignment_expression"):
		return n.Children[1].Text
	case n.Is("unary_expression"):
		return n.Children[0].Text
	}
	return ""
}

// callOn returns the call of which an expression is the receiver, or nil.
func callOn(n *syntax.Node) *syntax.Node {
	if n = wrapped(n); n.Field == "object" && n.Parent.Is("method_invocation") {
		return n.Parent
	}
	return nil
}

// callWith returns the call of which an expression is an argument, or nil.
func callWith(n *syntax.Node) *syntax.Node {
	if n = wrapped(n); n.Parent.Is("argument_list") {
		return n.Parent.Parent
	}
	return nil
}

// statementsOf returns what is in a block, or else the statement itself.
func statementsOf(n *syntax.Node) []*syntax.Node {
	if n.Is("block") {
		return n.Items()
	}
	return []*syntax.Node{n}
}

// onlyStatement returns a statement without the braces around it, or nil if those hold several.
func onlyStatement(n *syntax.Node) *syntax.Node {
	if all := statementsOf(n); len(all) == 1 {
		return all[0]
	}
	return nil
}

func declarators(declaration *syntax.Node) []*syntax.Node {
	return slices.DeleteFunc(declaration.Items(), func(n *syntax.Node) bool { return !n.Is("variable_declarator") })
}

func hasClassBody(creation *syntax.Node) bool {
	return slices.ContainsFunc(creation.Children, ofKind("class_body"))
}

func isDiamond(n *syntax.Node) bool { return n.Is("type_arguments") && len(n.Items()) == 0 }

// isPlatform reports whether a class's full name is one of the JDK's.
func isPlatform(name string) bool {
	return strings.HasPrefix(name, "java.") || strings.HasPrefix(name, "javax.")
}

// callsPlatform reports whether a call is sure to mean a method of the JDK, in one of some classes if any are named.
func (s side) callsPlatform(call *syntax.Node, classes ...string) bool {
	methods, isComplete := s.Callees(call)
	for _, m := range methods {
		isComplete = isComplete && isPlatform(m.Owner.Name) && (classes == nil || slices.Contains(classes, m.Owner.Name))
	}
	return isComplete
}

// spelled writes a type so that it is the same on both sides of a change: a local class's name has its offset.
func spelled(t decl.Type) string {
	parts := strings.Split(t.String(), ".")
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return strings.Trim(part, "0123456789") == "" }), ".")
}

// erased is spelled without type arguments.
func erased(t decl.Type) string { return spelled(decl.Type{Name: t.Name, Dims: t.Dims}) }

// isComplete reports whether a type is known with all its arguments.
func isComplete(t decl.Type) bool { return t.IsKnown() && every(t.Args, isComplete) }

func hasWildcard(t decl.Type) bool {
	return slices.ContainsFunc(t.Args, func(arg decl.Type) bool { return arg.Variance != decl.Exact })
}
