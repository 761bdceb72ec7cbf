package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

const (
	otherType     doubt = "The new expression may have another type; check the code that uses it."
	otherOverload doubt = "Check that the call around it still means the same method."
)

// calls checks that each new call means one method, which takes its arguments.
func (c *change) calls() doubt {
	return firstDoubt(c.added(), func(n *syntax.Node) doubt {
		if !isCall(n) {
			return ""
		}
		s, unsure := c.after, fmt.Sprintf("Check that `%s` exists here, and takes these arguments.", n.Name())
		methods, isComplete := s.Callees(n)
		if _, isListed := s.Candidates(n); isListed && len(methods) == 0 && isPlatform(s.Receiver(n).Name) {
			return wrong
		} else if !isComplete || len(methods) != 1 {
			return unsure
		}
		m := methods[0]
		lacksInstance := s.NamesClass(n.Child("object")) || n.Child("object") == nil && isStatic(memberOf(n))
		if n.Is("method_invocation") && !m.Has(decl.Static) && lacksInstance {
			return wrong
		}
		return unless(s.canSee(m.Header, m.Owner) && s.takes(m, arguments(n)), unsure)
	})
}

// takes reports whether a method is sure to accept some arguments. A lambda is left to the kind of edit that makes it.
func (s side) takes(m types.Method, all []*syntax.Node) bool {
	for i, argument := range all {
		param, t := m.Params[min(i, len(m.Params)-1)], s.Of(argument)
		isSpread := m.Has(decl.Varargs) && i >= len(m.Params)-1 && t.Dims < param.Dims
		if isSpread {
			param.Dims--
		}
		takesAny := param.Is(types.Object) || param.IsVariable && param.Dims == 0 && len(param.Args) == 0
		if !takesAny && !types.IsFunction(bare(argument)) && s.Assignable(t, param) != types.Yes {
			return false
		}
	}
	return true
}

// assignments checks what is assigned to a variable that was not assigned before.
func (c *change) assignments() doubt {
	return firstDoubt(c.added(), func(n *syntax.Node) doubt {
		if !n.Is("identifier", "field_access") || !isValue(n) || !isWritten(n) || c.before.namesSameField(c.old, c.after, n) {
			return ""
		}
		field, value := c.after.FieldOf(n), wrapped(n).Parent.Child("right")
		if field != nil && field.Has(decl.Final) {
			return wrong
		}
		return unless(field != nil && c.after.fits(c.after.Of(value), field.Type), fmt.Sprintf("Check that `%s` can be assigned this value.", n.Name()))
	})
}

// fits reports whether a value of one type is sure to be assignable to another, type arguments included.
func (s side) fits(from, to decl.Type) bool {
	if from.IsKnown() && spelled(from) == spelled(to) {
		return true
	}
	return s.Assignable(from, to) == types.Yes && !to.IsVariable && (len(to.Args) == 0 || spelled(s.As(from, to.Name)) == spelled(to))
}

// result checks that the code around a changed expression can use the new one.
func (c *change) result() doubt {
	if !isValue(c.old) || !isValue(c.new) {
		return ""
	}
	d := c.fitsPlace(c.old, c.new)
	if lambda := c.new.Parent; lambda.Is("lambda_expression") && isStatementExpression(c.old) != isStatementExpression(c.new) {
		// Only a lambda whose body could be a statement fits a method that returns nothing.
		function := c.before.Functional(c.before.Target(c.old.Parent))
		mayBeVoid := isStatementExpression(c.old) && (function == nil || function.Result.Is("void"))
		d = gravest(d, unless(!mayBeVoid && c.before.hasOneTarget(c.old.Parent), otherOverload))
	}
	return d
}

func (c *change) fitsPlace(old, made *syntax.Node) doubt {
	was, is := c.before.Of(old), c.after.Of(made)
	isSameCode := sameForm(old, made) || c.origin[made] == old && made == c.new
	isSameType := was.IsKnown() && erased(was) == erased(is)
	if isSameCode || types.IsFunction(old) && types.IsFunction(made) || isSameType {
		return ""
	}
	switch parent := made.Parent; {
	case parent.Is("expression_statement"):
		return ""
	case isCondition(made):
		return unless(types.Unboxed(is).Is("boolean"), otherType)
	case parent.Is("parenthesized_expression"):
		return c.fitsPlace(old.Parent, parent)
	case parent.Is("argument_list"):
		return c.keepsCallee(old.Parent.Parent, parent.Parent)
	case made.Field == "object" && parent.Is("method_invocation"):
		if is.IsPrimitive() {
			return wrong
		}
		return c.keepsCallee(old.Parent, parent)
	case operator(parent) == "+":
		return unless(is.IsKnown() && c.after.Of(made.OtherOperand()).Is(types.String), otherType)
	case parent.Is("ternary_expression"), owner(made).Is("lambda_expression") && parent.Is("lambda_expression", "return_statement"):
		return otherType
	}
	target := c.after.Target(made)
	if c.after.Assignable(is, target) == types.No && !is.IsPrimitive() && !made.Parent.Is("cast_expression") {
		return wrong
	}
	return unless(c.after.fits(is, target), otherType)
}

// isCondition reports whether an expression stands where only a primitive boolean can.
func isCondition(n *syntax.Node) bool {
	isSelector := n.Parent.Is("switch_expression")
	return n.Field == "condition" && !isSelector || isOneOf(operator(n.Parent), "&& || !")
}

// keepsCallee checks a call of which an argument or the receiver has changed its type.
func (c *change) keepsCallee(old, made *syntax.Node) doubt {
	was, wasComplete := c.before.Callees(old)
	is, isComplete := c.after.Callees(made)
	areKnown := wasComplete && isComplete && len(was) == 1 && len(is) == 1
	if !areKnown || !c.after.takes(is[0], arguments(made)) {
		return otherOverload
	} else if signature(was[0]) != signature(is[0]) {
		return map[bool]doubt{false: wrong, true: "It calls another overload, which may act differently."}[c.meansOverload]
	}
	if !made.Is("method_invocation") {
		return ""
	}
	return c.fitsPlace(old, made)
}

func signature(m types.Method) string {
	parts := []string{m.Name}
	for _, param := range m.Params {
		parts = append(parts, erased(param))
	}
	return strings.Join(parts, " ")
}

// hasOneTarget reports whether the form of a lambda cannot decide which method it is passed to.
func (s side) hasOneTarget(lambda *syntax.Node) bool {
	n := wrapped(lambda)
	for n.Parent.Is("ternary_expression") {
		n = wrapped(n.Parent)
	}
	if n.Parent.Is("lambda_expression", "return_statement") && owner(n).Is("lambda_expression") {
		return s.hasOneTarget(owner(n))
	}
	call := callWith(n)
	if call == nil {
		return true
	}
	methods, isComplete := s.Candidates(call)
	position := slices.Index(arguments(call), n)
	methods = slices.DeleteFunc(slices.Clone(methods), func(m types.Method) bool {
		if m.Has(decl.Varargs) {
			return false
		} else if len(m.Params) != len(arguments(call)) {
			return true
		}
		class := s.Class(m.Params[position].Name)
		return m.Params[position].IsPrimitive() || class != nil && class.Kind != decl.Interface
	})
	return isComplete && len(methods) == 1
}

// hasOwnType reports whether an expression's type is the same wherever it stands.
func (s side) hasOwnType(n *syntax.Node) bool {
	switch n = bare(n); {
	case n == nil, n.Is("null_literal", "lambda_expression", "method_reference", "array_initializer", "switch_expression"):
		return false
	case n.Is("ternary_expression"):
		return s.Of(n).IsPrimitive() || s.Of(n.Child("consequence")).Is(types.String) && s.Of(n.Child("alternative")).Is(types.String)
	case n.Is("object_creation_expression"):
		return n.Child("type").Find(isDiamond) == nil && !hasClassBody(n)
	case n.Is("method_invocation"):
		methods, isComplete := s.Callees(n)
		return isComplete && every(methods, func(m types.Method) bool { return len(m.TypeParams) == 0 })
	}
	return true
}
