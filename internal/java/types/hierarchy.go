package types

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
)

// An ancestry is a class's supertypes in terms of its own type variables: the superclasses first, and Object last.
type ancestry struct {
	types []decl.Type
	// isComplete says that the class of each is known.
	isComplete bool
}

func (r *Resolver) ancestryOf(c *decl.Class) ancestry {
	a, isKnown := r.ancestry[c]
	if isKnown {
		return a
	}
	r.ancestry[c] = a // a class that extends itself gets no further
	var in scope
	if c.Unit != nil {
		in = r.withVariables(c.TypeParams, func(simple string) decl.Type { return r.lookupAround(simple, c) })
	}
	a.isComplete = true
	for _, direct := range r.resolveAll(c.Supers, in) {
		above, isComplete := r.Supertypes(direct)
		a.isComplete = a.isComplete && isComplete
		for _, t := range above {
			if !t.Is(Object) && !slices.ContainsFunc(a.types, func(other decl.Type) bool { return other.Name == t.Name }) {
				a.types = append(a.types, t)
			}
		}
	}
	if c.Name != Object {
		a.types = append(a.types, decl.Named(Object))
	}
	r.ancestry[c] = a
	return a
}

// Supertypes returns a type and all that it extends or implements, with their type
// arguments. IsComplete says that there is no other. A type variable stands for its bound.
func (r *Resolver) Supertypes(t decl.Type) (all []decl.Type, isComplete bool) {
	switch t = upperBound(t); {
	case !t.IsKnown():
		return nil, false
	case t.Dims > 0:
		return []decl.Type{t, decl.Named("java.lang.Cloneable"), decl.Named("java.io.Serializable"), decl.Named(Object)}, true
	case t.IsPrimitive():
		return []decl.Type{t}, true
	}
	c := r.Class(t.Name)
	if c == nil {
		return []decl.Type{t, decl.Named(Object)}, false
	}
	a, bound := r.ancestryOf(c), bindingsOf(c, t)
	all = append(make([]decl.Type, 0, 1+len(a.types)), t)
	for _, ancestor := range a.types {
		all = append(all, bound.apply(ancestor))
	}
	return all, a.isComplete
}

// upperBound returns the type that a value of a wildcard's or a type variable's type is sure to have.
func upperBound(t decl.Type) decl.Type {
	switch {
	case t.Variance == decl.Super, t.IsVariable && t.Dims == 0 && len(t.Args) == 0:
		return decl.Named(Object)
	case t.IsVariable && t.Dims == 0:
		return upperBound(t.Args[0])
	}
	t.Variance = decl.Exact
	return t
}

// As returns a type's supertype of some name, with its type arguments, or the unknown type.
func (r *Resolver) As(t decl.Type, name string) decl.Type {
	all, _ := r.Supertypes(t)
	if i := slices.IndexFunc(all, func(other decl.Type) bool { return other.Is(name) }); i >= 0 {
		return all[i]
	}
	return decl.Type{}
}

// IsA says whether a type is one of some classes, or below one.
func (r *Resolver) IsA(t decl.Type, names ...string) Answer {
	all, isComplete := r.Supertypes(t)
	switch {
	case slices.ContainsFunc(all, func(other decl.Type) bool { return other.Is(names...) }):
		return Yes
	case isComplete && !t.IsVariable: // only a variable's first bound is known
		return No
	}
	return Unknown
}

// Argument returns a type's type argument by position, or the unknown type.
func Argument(t decl.Type, i int) decl.Type {
	if t.IsVariable || i >= len(t.Args) {
		return decl.Type{}
	}
	return t.Args[i]
}

// Element returns the type of what a for loop takes from an array or an Iterable.
func (r *Resolver) Element(t decl.Type) decl.Type {
	if t.Dims > 0 {
		t.Dims--
		return t
	}
	return captured(Argument(r.As(t, "java.lang.Iterable"), 0))
}

// captured returns the type of a value that is read where a wildcard may have stood.
func captured(t decl.Type) decl.Type {
	if t.Variance == decl.Super {
		return decl.Named(Object)
	}
	t.Variance = decl.Exact
	return t
}

// bindings give type variables their types, by name.
type bindings map[string]decl.Type

// bindingsOf takes the arguments of a raw type to be unknown.
func bindingsOf(c *decl.Class, t decl.Type) bindings {
	if len(c.TypeParams) == 0 {
		return nil
	}
	bound := bindings{}
	for i, param := range c.TypeParams {
		bound[param.Name] = Argument(t, i)
	}
	return bound
}

func (b bindings) apply(t decl.Type) decl.Type {
	value, isBound := b[t.Name]
	switch {
	case t.IsVariable && isBound && !value.IsKnown():
		return decl.Type{}
	case t.IsVariable && isBound:
		if value.Dims += t.Dims; value.Variance == decl.Exact {
			value.Variance = t.Variance
		}
		return value
	case !t.IsVariable && len(b) > 0:
		t.Args = b.applyAll(t.Args)
	}
	return t
}

func (b bindings) applyAll(types []decl.Type) []decl.Type {
	applied := slices.Clone(types)
	for i, t := range types {
		applied[i] = b.apply(t)
	}
	return applied
}
