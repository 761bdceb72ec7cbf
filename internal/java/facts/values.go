package facts

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// What stands in a string's text for a part that the code does not spell out.
const (
	anyText     = "«text»"
	anyValue    = "«value»" // a number, a boolean, or what was escaped
	anyConstant = "«constant»"
)

var escapingMethod = lazy.Regexp(`^(escape|(en)?quote|saniti[sz]e)`)

// stringText returns what a string is put together from, following local variables and builders.
func stringText(f file, n node) string {
	t := &textTracer{file: f, seen: map[*syntax.Variable]string{}}
	return t.of(n)
}

type textTracer struct {
	file
	seen map[*syntax.Variable]string
}

// maxText is how much of a variable's text is kept, since each further variable could double it.
const maxText = 4096

func (t *textTracer) all(nodes ...node) string {
	var out strings.Builder
	for _, n := range nodes {
		out.WriteString(t.of(n))
	}
	return out.String()
}

func (t *textTracer) of(n node) string {
	n = bare(n)
	if n == nil {
		return ""
	}
	r := types.For(t.file)
	if n.Is("string_literal") {
		return unquoted(n.Text)
	} else if literal := r.Literal(n); literal != "" {
		return unquoted(literal)
	}
	typ, object, arguments := r.Of(n), n.Child("object"), n.Child("arguments").Items()
	isBuilder := func(t decl.Type) bool { return t.Is("java.lang.StringBuilder", "java.lang.StringBuffer") }
	switch c := r.Class(typ.Name); {
	case types.Unboxed(typ).IsPrimitive() && !typ.Is("char"), typ.Is("java.util.UUID", "java.math.BigDecimal"), c != nil && c.Kind == decl.Enum:
		return anyValue
	case n.Is("binary_expression") && n.Children[1].Is("+"):
		return t.all(n.Child("left"), n.Child("right"))
	case n.Is("ternary_expression"):
		return t.all(n.Child("consequence"), n.Child("alternative"))
	case n.Is("object_creation_expression") && isBuilder(typ):
		return t.all(arguments...)
	case n.Is("method_invocation") && isOneOf(n.Name(), "format", "valueOf") && object.Name() == "String":
		return t.all(arguments...)
	case n.Is("method_invocation") && object != nil && isOneOf(n.Name(), "toString", "append", "concat", "formatted", "repeat", "name"):
		return t.of(object) + t.all(arguments...)
	case n.Is("method_invocation") && escapingMethod().MatchString(n.Name()):
		return anyValue
	case n.Is("method_invocation") && n.Find(func(part node) bool { return isOneOf(part.Text, `"?"`, `"?,"`, `"?, "`) }) != nil:
		return anyValue // a list of placeholders
	}
	isTraceable := func(v *syntax.Variable) bool {
		return v.Kind != syntax.Field || v.Value != nil && v.Declaration.Has("final")
	}
	if v := t.Variable(n); v != nil && (typ.Is(types.String) || isBuilder(typ)) && isTraceable(v) {
		return t.ofVariable(v, n)
	}
	if n.Is("identifier", "field_access") && style(n.Name()) == "upper" {
		return anyConstant
	}
	return anyText
}

// ofVariable joins all that a variable is given before a use.
func (t *textTracer) ofVariable(v *syntax.Variable, use node) string {
	if text, isSeen := t.seen[v]; isSeen {
		return text
	}
	t.seen[v] = ""
	text := t.of(v.Value)
	if v.Value == nil && !v.Declaration.Is("local_variable_declaration") {
		text = anyText
	}
	if v.Kind != syntax.Field {
		for _, n := range uses(t.file, v) {
			if n.Start < use.Start && n.Field == "left" && n.Parent.Is("assignment_expression") {
				text += t.of(n.Parent.Child("right"))
			}
			for ; n.Start < use.Start && n.Field == "object" && n.Parent.Name() == "append"; n = n.Parent {
				text += t.all(n.Parent.Child("arguments").Items()...)
			}
		}
	}
	t.seen[v] = text[:min(len(text), maxText)]
	return t.seen[v]
}

func unquoted(literal string) string {
	if text, err := strconv.Unquote(literal); err == nil {
		return text
	}
	return strings.Trim(literal, `"`)
}

// number returns the value of a number that the file spells out, or nil.
func number(f file, n node, hops int) *big.Rat {
	n = held(f, n)
	arguments := n.Child("arguments").Items()
	switch {
	case n == nil || hops > maxHops:
		return nil
	case n.Is("unary_expression"):
		return number(f, n.Child("operand"), hops+1) // no question depends on the sign
	case len(arguments) > 0 && isOneOf(n.Name(), "BigDecimal", "valueOf"):
		return number(f, arguments[0], hops+1)
	case n.Name() == "pow":
		return number(f, n.Child("object"), hops+1) // a power has the same prime factors
	case n.Is("field_access") && n.Child("object").Name() == "BigDecimal":
		return map[string]*big.Rat{"ONE": big.NewRat(1, 1), "TWO": big.NewRat(2, 1), "TEN": big.NewRat(10, 1)}[n.Name()]
	}
	digits := strings.TrimRight(strings.ReplaceAll(unquoted(types.For(f).Literal(n)), "_", ""), "lLfFdD")
	if _, err := strconv.ParseFloat(digits, 64); err != nil || len(digits) > 40 {
		return nil
	}
	value, _ := new(big.Rat).SetString(digits)
	return value
}

// hasOnlyFactors reports whether a whole number is a product of some primes.
func hasOnlyFactors(n *big.Int, primes ...int64) bool {
	rest, remainder := new(big.Int).Abs(n), new(big.Int)
	for _, prime := range primes {
		for rest.Sign() > 0 && remainder.Mod(rest, big.NewInt(prime)).Sign() == 0 {
			rest.Div(rest, big.NewInt(prime))
		}
	}
	return rest.IsInt64() && rest.Int64() == 1
}

// terminates says whether dividing by a number always gives a finite decimal.
func terminates(f file, n node) string {
	if value := number(f, n, 0); value != nil {
		return yesOrNo(hasOnlyFactors(value.Num(), 2, 5))
	}
	return ""
}

// binaryExact says whether a double holds a number exactly.
func binaryExact(f file, n node) string {
	if value := number(f, n, 0); value != nil {
		return yesOrNo(hasOnlyFactors(value.Denom(), 2))
	}
	return ""
}

// constant says whether an expression is a literal, a constant or a class literal. Its name is enough to tell a constant.
func constant(f file, n node) string {
	isNamedSo := n.Is("identifier", "field_access") && style(n.Name()) == "upper" && len(n.Name()) > 1
	isVariable := f.Variable(n) != nil && !isNamedSo
	return yesOrNo(isNamedSo || n.Is("class_literal") || !isVariable && types.For(f).IsConstant(n) == types.Yes)
}

// grows says whether an assignment adds to what its variable holds.
func grows(_ file, n node) string {
	left := n.Child("left")
	var builds func(node) bool
	builds = func(value node) bool {
		switch value = bare(value); {
		case value.Is("binary_expression") && value.Children[1].Is("+"):
			return builds(value.Child("left")) || builds(value.Child("right"))
		case value.Is("method_invocation") && value.Name() == "concat":
			return builds(value.Child("object"))
		}
		return isSameCode(value, left)
	}
	return yesOrNo(n.Child("operator").Is("+=") || !isSameCode(left, n.Child("right")) && builds(n.Child("right")))
}

// sameSides says whether both sides of an assignment or a comparison are one variable or element.
func sameSides(f file, n node) string {
	left, right := bare(n.Child("left")), bare(n.Child("right"))
	if v := f.Variable(left); v != nil {
		return yesOrNo(v == f.Variable(right))
	}
	return yesOrNo(isSameCode(left, right) && !left.HasDescendant("argument_list", "update_expression", "assignment_expression"))
}

// confirmed says whether a comparison is only a short cut: its operands are also compared by a
// method, or it returns early from code that goes on to look at both.
func confirmed(f file, n node) string {
	left, right := bare(n.Child("left")), bare(n.Child("right"))
	if left == nil || right == nil {
		return "no"
	}
	if statement := outer(n); statement.Is("if_statement") && n.Child("operator").Is("==") {
		exit := statement.Child("consequence")
		returnsEqual := isOneOf(strings.Trim(syntax.Joined(exit), "{;}"), "returntrue", "return0")
		isUsedLater := func(operand node) bool {
			return !operand.Is("string_literal") && lastStarts(f, function(n))[operand.Hash] > exit.End
		}
		if returnsEqual && isUsedLater(left) && isUsedLater(right) {
			return "yes"
		}
	}
	compared := comparingCalls(f, function(n))
	return yesOrNo(slices.ContainsFunc(compared[left.Hash], func(call node) bool {
		_, hasBoth := slices.BinarySearchFunc(compared[right.Hash], call, inSourceOrder)
		return hasBoth
	}))
}

// inSourceOrder puts a node before those in it.
func inSourceOrder(a, b node) int { return cmp.Or(a.Start-b.Start, b.End-a.End) }

// lastStarts returns where each piece of code last starts in a function, by its hash.
func lastStarts(f file, function node) map[uint64]int {
	type key struct{ function node }
	return syntax.Remember(f, key{function}, func() map[uint64]int {
		starts := map[uint64]int{}
		function.Walk(func(n node) bool {
			starts[n.Hash] = n.Start
			return true
		})
		return starts
	})
}

// comparingCalls returns a function's calls of methods that compare, in order, by the hash of each operand.
func comparingCalls(f file, function node) map[uint64][]node {
	type key struct{ function node }
	return syntax.Remember(f, key{function}, func() map[uint64][]node {
		calls := map[uint64][]node{}
		for _, call := range f.OfKind(function, "method_invocation") {
			if !strings.HasPrefix(call.Name(), "equals") && !strings.HasPrefix(call.Name(), "compare") {
				continue
			}
			for _, operand := range append(call.Child("arguments").Items(), call.Child("object")) {
				if operand != nil {
					calls[bare(operand).Hash] = append(calls[bare(operand).Hash], call)
				}
			}
		}
		return calls
	})
}
