package types

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
)

// numbers are the numeric types, each of which widens to those after it, but for char.
var numbers = []string{"byte", "short", "char", "int", "long", "float", "double"}

var boxes = map[string]string{
	"byte": "java.lang.Byte", "short": "java.lang.Short", "char": "java.lang.Character", "int": "java.lang.Integer",
	"long": "java.lang.Long", "float": "java.lang.Float", "double": "java.lang.Double", "boolean": "java.lang.Boolean",
}

var primitives = func() map[string]string {
	byBox := map[string]string{}
	for primitive, box := range boxes {
		byBox[box] = primitive
	}
	return byBox
}()

// Boxed returns the class of a primitive type, and any other type as it is.
func Boxed(t decl.Type) decl.Type {
	if box, ok := boxes[t.Name]; ok && t.Dims == 0 {
		return decl.Named(box)
	}
	return t
}

// Unboxed undoes Boxed.
func Unboxed(t decl.Type) decl.Type {
	if primitive, isBox := primitives[t.Name]; isBox && t.Dims == 0 {
		return decl.Named(primitive)
	}
	return t
}

// promoted returns the type in which numbers are computed together, or the unknown type.
func promoted(operands ...decl.Type) decl.Type {
	widest := slices.Index(numbers, "int")
	for _, t := range operands {
		if t = Unboxed(t); !t.Is(numbers...) {
			return decl.Type{}
		}
		widest = max(widest, slices.Index(numbers, t.Name))
	}
	return decl.Named(numbers[widest])
}

// Assignable says whether a value of one type can be passed for another, perhaps
// by boxing or unboxing. Type arguments are not compared.
func (r *Resolver) Assignable(from, to decl.Type) Answer {
	switch {
	case from.Is("null"), from.IsPrimitive() == to.IsPrimitive(), !from.IsKnown(), !to.IsKnown():
		return r.isSubtype(from, to)
	case from.IsPrimitive():
		return r.isSubtype(Boxed(from), to)
	}
	return r.isSubtype(Unboxed(upperBound(from)), to)
}

// isSubtype is Assignable without boxing.
func (r *Resolver) isSubtype(from, to decl.Type) Answer {
	switch {
	case !from.IsKnown() || !to.IsKnown():
		return Unknown
	case from.Is("null"):
		return answer(!to.IsPrimitive())
	case from.IsPrimitive() || to.IsPrimitive():
		widens := from.Is(numbers...) && to.Is(numbers...) && !to.Is("char") && slices.Index(numbers, from.Name) < slices.Index(numbers, to.Name)
		return answer(widens || from.Dims == to.Dims && from.Name == to.Name)
	case to.Dims > 0:
		return r.isArraySubtype(from, to)
	}
	to.Variance = decl.Exact
	to = upperBound(to)
	isA := r.IsA(from, to.Name)
	if c := r.Class(to.Name); isA == Unknown && c != nil && c.Has(decl.Final) {
		return No
	}
	return isA
}

func (r *Resolver) isArraySubtype(from, to decl.Type) Answer {
	if from.Dims == 0 {
		return No
	}
	from.Dims--
	to.Dims--
	if from.IsPrimitive() || to.IsPrimitive() {
		return answer(from.Dims == to.Dims && from.Name == to.Name)
	}
	return r.isSubtype(from, to)
}

// Related says whether one value could have both types, as a cast or a lookup in a map needs.
func (r *Resolver) Related(a, b decl.Type) Answer {
	a, b = Boxed(upperBound(a)), Boxed(upperBound(b))
	down, up := r.isSubtype(a, b), r.isSubtype(b, a)
	switch {
	case down == Yes || up == Yes:
		return Yes
	case down == Unknown || up == Unknown:
		return Unknown
	case a.Dims > 0 || b.Dims > 0:
		return No
	}
	first, second := r.Class(a.Name), r.Class(b.Name)
	if first == nil || second == nil {
		return Unknown
	}
	isOpen := func(c *decl.Class) bool { return !c.Has(decl.Final) && c.Kind != decl.Enum }
	return answer(first.Kind == decl.Interface && isOpen(second) || second.Kind == decl.Interface && isOpen(first))
}

// erasure names a type as an override's parameter must repeat it.
func erasure(t decl.Type) string {
	dims := t.Dims
	t.Dims, t.Variance = 0, decl.Exact
	return decl.Type{Name: upperBound(t).Name, Dims: dims}.String()
}
