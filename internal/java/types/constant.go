package types

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// IsConstant says whether an expression is made of literals and constants alone, so that the compiler works it out.
// Another file's final field counts if its value is made of names and literals, whatever those names are.
func (r *Resolver) IsConstant(n *syntax.Node) Answer {
	switch {
	case n == nil, n.Is("null_literal"):
		return No
	case literalType(n).IsKnown():
		return Yes
	case n.Is("identifier", "field_access"):
		return r.namesConstant(n)
	case n.Is("cast_expression"):
		if t := r.Of(n); !t.IsPrimitive() && !t.Is(String) {
			return No
		}
		return r.IsConstant(n.Child("value"))
	case !n.Is("parenthesized_expression", "unary_expression", "binary_expression", "ternary_expression"):
		return No
	}
	all := Yes
	for _, operand := range n.Items() {
		all = both(all, r.IsConstant(operand))
	}
	return all
}

func (r *Resolver) namesConstant(n *syntax.Node) Answer {
	if object := n.Child("object"); object != nil && r.Of(object).IsKnown() {
		return No
	}
	if field := r.FieldOf(n); field != nil {
		return answer(field.IsConstant)
	}
	v := r.file.Variable(n)
	if v == nil {
		return Unknown
	}
	isFinalByNow := v.Value != nil && v.Value.End <= n.Start && v.Declaration.Has("final")
	if t := r.Of(n); !isFinalByNow || !t.IsPrimitive() && !t.Is(String) {
		return No
	}
	isConstant, isKnown := r.constants[v]
	if !isKnown {
		isConstant = r.IsConstant(v.Value)
		r.constants[v] = isConstant
	}
	return isConstant
}

// Literal returns the literal, as Java source, that an expression is or that a name is sure to hold, or "".
func (r *Resolver) Literal(n *syntax.Node) string {
	for n.Is("parenthesized_expression") {
		n = firstItem(n)
	}
	if !n.Is("identifier", "field_access") {
		if n == nil || !literalType(n).IsKnown() || strings.HasPrefix(n.Text, `"""`) {
			return ""
		}
		return n.Text
	}
	if field := r.FieldOf(n); field != nil {
		return field.Value
	}
	if v := r.file.Variable(n); v != nil && v.Value != nil && v.Value.End <= n.Start && r.file.Usage(v).Assigned == syntax.Once {
		return r.Literal(v.Value)
	}
	return ""
}
