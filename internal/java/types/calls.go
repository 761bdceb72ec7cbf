package types

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// overloads are the methods that a call could mean.
type overloads struct {
	methods []Method
	// isComplete says that it could mean no other.
	isComplete bool
}

// Callees returns the methods or constructors that a call could mean, given what is known of its arguments.
// IsComplete says that it means one of them. Their own type variables are not inferred.
func (r *Resolver) Callees(call *syntax.Node) (methods []Method, isComplete bool) {
	o, isKnown := r.overloads[call]
	if !isKnown {
		r.overloads[call] = o
		o.methods, o.isComplete = r.Candidates(call)
		o.methods = r.choose(o.methods, call.Child("arguments").Items())
		o.isComplete = o.isComplete && len(o.methods) > 0
		r.overloads[call] = o
	}
	return o.methods, o.isComplete
}

// Callee returns the one known method or constructor that a call means, with its type variables inferred, or nil.
func (r *Resolver) Callee(call *syntax.Node) *Method {
	methods, _ := r.Callees(call)
	if len(methods) != 1 {
		return nil
	}
	m := r.infer(methods[0], call, true)
	return &m
}

// Candidates returns every method of a call's name where it is looked for, whatever the arguments.
func (r *Resolver) Candidates(call *syntax.Node) (methods []Method, isComplete bool) {
	switch {
	case call.Is("object_creation_expression"):
		t := r.Of(call)
		if c := r.Class(t.Name); c != nil && c.Kind == decl.Interface {
			t = decl.Named(Object)
		}
		return r.Methods(t, decl.Constructor)
	case call.Is("explicit_constructor_invocation"):
		return r.Methods(r.Of(call.Child("constructor")), decl.Constructor)
	case !call.Is("method_invocation"):
		return nil, false
	case call.Child("object") != nil:
		return r.Methods(r.Receiver(call), call.Name())
	}
	isComplete = true
	for class := call.Class(); class != nil; class = class.Class() {
		methods, isListed := r.Methods(r.self(r.Declared(class)), call.Name())
		if isComplete = isComplete && isListed; len(methods) > 0 {
			return methods, isComplete
		}
	}
	if r.file.IsCompact {
		for _, declaration := range r.file.Methods(r.file.Root, call.Name()) {
			methods = append(methods, r.MethodOf(declaration))
		}
		if len(methods) > 0 {
			return methods, isComplete
		}
	}
	for _, owner := range r.staticOwners(r.unit, call.Name()) {
		imported, isListed := r.Methods(decl.Named(owner), call.Name())
		methods = append(methods, slices.DeleteFunc(imported, func(m Method) bool { return !m.Has(decl.Static) })...)
		isComplete = isComplete && isListed
	}
	return methods, isComplete
}

// Receiver returns the type or the class on which a method is called. For a call
// with no qualifier, that is the class that declares it or from which it is imported by name.
func (r *Resolver) Receiver(call *syntax.Node) decl.Type {
	if object := call.Child("object"); object != nil {
		return r.Qualifier(object)
	}
	if methods, _ := r.Callees(call); len(methods) > 0 {
		return decl.Named(methods[0].Owner.Name)
	}
	if owners := r.importsOf(r.unit).owners[call.Name()]; len(owners) > 0 {
		return decl.Named(owners[0])
	}
	return decl.Type{}
}

// A phase is one of the language's three tries at finding a method for some arguments.
type phase int

const (
	bySubtyping phase = iota
	byBoxing
	byVarargs
)

// choose keeps the methods of the first phase in which one is sure to fit, and those that may fit in an earlier one.
func (r *Resolver) choose(methods []Method, arguments []*syntax.Node) []Method {
	isTaken := make([]bool, len(methods))
	var chosen []Method
	for p := range byVarargs + 1 {
		var sure []Method
		for i, m := range methods {
			switch fits := r.fits(m, arguments, p); {
			case fits == Yes && !isTaken[i]:
				sure = append(sure, m)
			case fits == Unknown && !isTaken[i]:
				chosen, isTaken[i] = append(chosen, m), true
			}
		}
		if len(sure) > 0 {
			return append(chosen, r.mostSpecific(sure, len(arguments), p)...)
		}
	}
	return chosen
}

// paramAt returns the type of the parameter that takes an argument.
func (m Method) paramAt(i int, p phase) decl.Type {
	last := len(m.Params) - 1
	if p != byVarargs || i < last {
		return m.Params[i]
	}
	t := m.Params[last]
	t.Dims = max(t.Dims-1, 0)
	return t
}

func (r *Resolver) fits(m Method, arguments []*syntax.Node, p phase) Answer {
	takesSoMany := len(arguments) == len(m.Params)
	if p == byVarargs {
		takesSoMany = m.Has(decl.Varargs) && len(m.Params) > 0 && len(arguments) >= len(m.Params)-1
	}
	if !takesSoMany {
		return No
	}
	all := Yes
	for i, argument := range arguments {
		var one Answer
		switch param := m.paramAt(i, p); {
		case IsFunction(argument):
			one = r.takesFunction(param, argument)
		case p == bySubtyping:
			one = r.isSubtype(r.Of(argument), param)
		default:
			one = r.Assignable(r.Of(argument), param)
		}
		if all = both(all, one); all == No {
			break
		}
	}
	return all
}

func (r *Resolver) mostSpecific(methods []Method, arguments int, p phase) []Method {
	for _, m := range methods {
		isBeaten := func(other Method) bool {
			count := arguments
			if p == byVarargs {
				count = max(count, len(m.Params), len(other.Params))
			}
			for i := range count {
				if r.isSubtype(m.paramAt(i, p), other.paramAt(i, p)) != Yes {
					return true
				}
			}
			return false
		}
		if len(methods) == 1 || !slices.ContainsFunc(methods, isBeaten) {
			return []Method{m}
		}
	}
	return methods
}

// phaseOf tells whether a call that means a method spreads its last arguments.
func (r *Resolver) phaseOf(m Method, arguments []*syntax.Node) phase {
	if !m.Has(decl.Varargs) || len(m.Params) == 0 {
		return byBoxing
	}
	if len(arguments) != len(m.Params) || r.fits(m, arguments, byBoxing) == No {
		return byVarargs
	}
	return byBoxing
}

// resultOf returns the type on which all that a call could mean agree.
func (r *Resolver) resultOf(call *syntax.Node) (result decl.Type) {
	if receiver := r.Of(call.Child("object")); receiver.Dims > 0 && call.Name() == "clone" {
		return receiver
	}
	methods, _ := r.Callees(call)
	for i, m := range methods {
		switch t := captured(r.infer(m, call, len(methods) == 1).Result); {
		case i == 0:
			result = t
		case t.Name != result.Name || t.Dims != result.Dims:
			return decl.Type{}
		case t.String() != result.String():
			result.Args = nil
		}
	}
	return result
}
