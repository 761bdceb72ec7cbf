package verify

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// emptyContainers are the JDK's classes whose constructor without arguments does nothing but allocate.
const emptyContainers = "Object String StringBuilder StringBuffer ArrayList LinkedList ArrayDeque HashMap LinkedHashMap TreeMap HashSet LinkedHashSet TreeSet"

// isInert reports whether evaluating an expression has no effect, and cannot throw.
func (s side) isInert(n *syntax.Node) bool { return s.inert(n, 0) }

func (s side) inert(n *syntax.Node, depth int) bool {
	isInert := func(part *syntax.Node) bool { return s.inert(part, depth) }
	switch n = bare(n); {
	case n == nil, isLiteral(n), n.Is("this", "lambda_expression"), s.IsConstant(n) == types.Yes && !isOperation(n):
		return true
	case n.Is("identifier", "field_access"): // another class's field may set off that class's initialiser
		v := s.file.Variable(n)
		return v != nil && !v.Declaration.Has("volatile")
	case n.Is("array_initializer"):
		return every(n.Items(), isLiteral)
	case n.Is("unary_expression", "binary_expression", "ternary_expression"):
		isDivision := isOneOf(operator(n), "/ %") && strings.Trim(s.Literal(n.Child("right")), "0_xXbBlL") == ""
		return !isDivision && every(n.Items(), func(operand *syntax.Node) bool {
			t := s.Of(operand)
			return (t.IsPrimitive() || t.Is(types.String)) && isInert(operand)
		})
	case n.Is("object_creation_expression"):
		return s.callsPlatform(n) && isOneOf(n.Name(), emptyContainers) && len(arguments(n)) == 0 && !hasClassBody(n)
	case n.Is("method_invocation"):
		isEmpty := strings.HasPrefix(n.Name(), "empty") || n.Name() == "of"
		if isEmpty && len(arguments(n)) == 0 && s.callsPlatform(n) && s.NamesClass(n.Child("object")) {
			return true
		}
		value := s.returnedBy(n)
		isGetter := value != nil && len(arguments(n)) == 0
		return isGetter && depth < maxDepth && s.inert(value, depth+1) && s.keepsBoxing(value)
	}
	return false
}

// keepsBoxing reports whether a value is used without being unboxed, which can throw.
func (s side) keepsBoxing(value *syntax.Node) bool {
	return !s.Target(value).IsPrimitive() || s.Of(value).IsPrimitive()
}

// declarationOf returns the method of this file that a call is sure to run, or nil.
func (s side) declarationOf(call *syntax.Node) *syntax.Node {
	methods := s.file.Callees(call)
	if _, isComplete := s.Callees(call); !call.Is("method_invocation") || !isComplete || len(methods) != 1 {
		return nil
	}
	m, callee := methods[0], s.Callee(call)
	if callee == nil || callee.Owner != s.Declared(m.Class()) || !m.Has("private", "static", "final") || m.Child("body") == nil {
		return nil
	}
	return m
}

// returnedBy returns the expression that is all of the method which a call runs, or nil.
func (s side) returnedBy(call *syntax.Node) *syntax.Node {
	m := s.declarationOf(call)
	if m == nil || m.Has("synchronized") {
		return nil
	}
	if only := onlyStatement(m.Child("body")); only.Is("return_statement") {
		return first(only)
	}
	return nil
}

// isNonNull reports whether an expression is sure not to be null.
func (s side) isNonNull(n *syntax.Node) bool { return s.nonNull(n, 0) }

func (s side) nonNull(n *syntax.Node, depth int) bool {
	switch n = bare(n); {
	case n == nil, n.Is("null_literal"), depth > maxDepth:
		return false
	case isLiteral(n), s.Of(n).IsPrimitive(), s.IsConstant(n) == types.Yes:
		return true
	case n.Is("this", "object_creation_expression", "array_creation_expression", "binary_expression", "class_literal", "lambda_expression"):
		return true
	case n.Is("method_invocation"):
		isFactory := isOneOf(n.Name(), "of valueOf asList requireNonNull") && s.callsPlatform(n)
		return isFactory || s.callsPlatform(n, types.String, "java.lang.StringBuilder") || s.nonNull(s.returnedBy(n), depth+1)
	}
	v := s.file.Variable(n)
	if v == nil {
		return s.isEnumConstant(n)
	} else if v.Kind == syntax.Field {
		return v.Declaration.Has("final") && memberOf(n).Is("method_declaration") && s.nonNull(v.Value, depth+1)
	}
	isCaught := v.Declaration.Is("catch_formal_parameter")
	return len(s.writes(v)) == 0 && (isCaught || s.nonNull(v.Value, depth+1) || s.isTested(n, v))
}

func isStaticFinal(field *types.Field) bool {
	return field != nil && field.Has(decl.Static) && field.Has(decl.Final)
}

func (s side) isEnumConstant(n *syntax.Node) bool {
	field := s.FieldOf(n)
	return isStaticFinal(field) && field.Owner.Kind == decl.Enum && field.Type.Is(field.Owner.Name)
}

// isTested reports whether a use of a variable is reached only after a comparison has shown that it is not null.
func (s side) isTested(use *syntax.Node, v *syntax.Variable) bool {
	// shows reports whether a condition with some outcome excludes null.
	var shows func(condition *syntax.Node, outcome bool) bool
	shows = func(condition *syntax.Node, outcome bool) bool {
		condition = bare(condition)
		left, right := condition.Child("left"), condition.Child("right")
		switch op := operator(condition); {
		case op == "&&" && outcome, op == "||" && !outcome:
			return shows(left, outcome) || shows(right, outcome)
		case op == "!=" && outcome, op == "==" && !outcome:
			return right.Is("null_literal") && s.file.Variable(left) == v || left.Is("null_literal") && s.file.Variable(right) == v
		}
		return false
	}
	return use.Enclosing(func(n *syntax.Node) bool {
		switch parent := n.Parent; {
		case n.Field == "right" && isOneOf(operator(parent), "&& ||"):
			return shows(parent.Child("left"), operator(parent) == "&&")
		case n.Field == "consequence", n.Field == "alternative":
			return shows(parent.Child("condition"), n.Field == "consequence")
		case parent.Is("block", "constructor_body"):
			type key struct {
				block *syntax.Node
				v     *syntax.Variable
			}
			guard := syntax.Remember(s.file, key{parent, v}, func() *syntax.Node {
				for _, name := range s.file.IdentifiersIn(parent.Span, v.Name.Text) {
					guard := name.Enclosing(func(a *syntax.Node) bool { return a.Parent == parent })
					if guard.Is("if_statement") && guard.Child("consequence").Exits() && shows(guard.Child("condition"), false) {
						return guard
					}
				}
				return nil
			})
			return guard != nil && guard.Index < n.Index
		}
		return false
	}) != nil
}

// mayExpectNull reports whether the file gives any reason to think that an expression is
// null at times, or that a NullPointerException from it is wanted.
func (s side) mayExpectNull(n *syntax.Node) bool {
	if s.isNonNull(n) {
		return false
	}
	v := s.file.Variable(bare(n))
	if v == nil || !v.Declaration.Is("formal_parameter") || len(s.writes(v)) > 0 || s.file.Count("NullPointerException") > 0 {
		return true
	}
	method := v.Declaration.Parent.Parent
	position := slices.Index(method.Child("parameters").Items(), v.Declaration)
	passesNull := func(call *syntax.Node) bool {
		return call.Is("method_reference") || position < len(arguments(call)) && !s.isNonNull(arguments(call)[position])
	}
	type key struct{ parameter *syntax.Variable }
	isPassedNull := syntax.Remember(s.file, key{v}, func() bool { return slices.ContainsFunc(s.invocationsOf(method.Name()), passesNull) })
	return isPassedNull || s.anyUser(method.Name(), "passes null", func(other side) bool {
		return other.file.Count("NullPointerException") > 0 || slices.ContainsFunc(other.invocationsOf(method.Name()), func(call *syntax.Node) bool {
			return slices.ContainsFunc(arguments(call), ofKind("null_literal"))
		})
	})
}

// everyUse follows a value through the file's own variables and private methods,
// and reports whether each place where it ends up passes a test.
func (s side) everyUse(value *syntax.Node, test func(use *syntax.Node) bool) bool {
	var follow func(n *syntax.Node, depth int) bool
	follow = func(n *syntax.Node, depth int) bool {
		n = wrapped(n)
		next, isFollowed := s.nextUses(n)
		if !isFollowed {
			return test(n)
		}
		return depth < maxDepth && every(next, func(use *syntax.Node) bool { return follow(use, depth+1) })
	}
	return follow(value, 0)
}

// nextUses returns where a value that is stored or returned is read, if all those places are in the file.
func (s side) nextUses(n *syntax.Node) (uses []*syntax.Node, isKnown bool) {
	parent := n.Parent
	if m := owner(n); parent.Is("return_statement") && m.Is("method_declaration") && m.Has("private") {
		uses = s.callsOf(m.Name())
		return uses, !slices.ContainsFunc(uses, ofKind("method_reference")) && !s.isReflected(m)
	}
	var v *syntax.Variable
	if parent.Is("variable_declarator", "resource") && n.Field == "value" {
		v = s.file.Variable(parent)
	} else if operator(parent) == "=" && n.Field == "right" && parent.Parent.Is("expression_statement") {
		v = s.file.Variable(parent.Child("left"))
	}
	if v == nil || v.Kind == syntax.Field && (!v.Declaration.Has("private") || s.isReflected(v.Declaration)) {
		return nil, false
	}
	return slices.DeleteFunc(s.uses(v), func(use *syntax.Node) bool { return use.Index == 0 && operator(use.Parent) == "=" }), true
}
