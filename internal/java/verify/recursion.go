package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// A dispatch is a call that runs whichever method of its name the object has.
type dispatch struct{ class, name string }

// builtOn names what the JDK's abstract collections and their views call to answer a question.
var builtOn = map[string]string{"contains": "iterator containsKey containsValue", "indexOf": "listIterator"}

// askedOfElements names what the static methods of Arrays and Objects call on the objects that they are given.
var askedOfElements = map[string]string{
	"toString": "toString", "deepToString": "toString", "equals": "equals", "deepEquals": "equals",
	"hashCode": "hashCode", "deepHashCode": "hashCode", "hash": "hashCode",
}

// recursion checks that no method which the edit comes to call is itself implemented by the edited code.
func (c *change) recursion() doubt {
	return firstDoubt(c.added(), func(n *syntax.Node) doubt {
		call, isDispatched := c.newDispatch(n)
		return unless(!isDispatched || !c.before.mayRun(call, c.olds[0]),
			fmt.Sprintf("Check that no `%s` of this project is built on this code, which would then call itself.", call.name))
	})
}

// newDispatch returns the call that a new node makes and the old code did not, if the project could implement it.
func (c *change) newDispatch(n *syntax.Node) (_ dispatch, isDispatched bool) {
	s := c.after
	isSameCall := func(old *syntax.Node) bool {
		return old.Is("method_invocation") && old.Name() == n.Name() && len(arguments(old)) == len(arguments(n))
	}
	switch {
	case !n.Is("method_invocation") || slices.ContainsFunc(c.dropped(), isSameCall):
		return dispatch{}, false
	case s.callsPlatform(n, "java.util.Arrays", "java.util.Objects"):
		name, isAsked := askedOfElements[n.Name()]
		isPlain := func(argument *syntax.Node) bool {
			element := decl.Named(s.Of(argument).Name)
			return element.IsPrimitive() || isValueClass(element)
		}
		return dispatch{types.Object, name}, isAsked && !every(arguments(n), isPlain)
	}
	m := s.Callee(n)
	if m == nil || !isOverridable(*m) {
		return dispatch{}, false
	}
	object := c.origin[bare(n.Child("object"))]
	return dispatch{m.Owner.Name, n.Name()}, object == nil || !c.before.isPlainContainer(object)
}

func isOverridable(m types.Method) bool {
	return m.Name != decl.Constructor && !m.Has(decl.Static|decl.Private|decl.Final) && !m.Owner.Has(decl.Final)
}

// isPlainContainer reports whether an expression is sure to be one of the JDK's own containers, and no subclass or view.
func (s side) isPlainContainer(n *syntax.Node) bool {
	if v := s.file.Variable(bare(n)); v != nil {
		if len(s.writes(v)) > 0 || v.Kind == syntax.Field && !v.Declaration.Has("final") {
			return false
		}
		n = v.Value
	}
	n = bare(n)
	return n.Is("object_creation_expression") && isOneOf(n.Name(), emptyContainers) && !hasClassBody(n) && isPlatform(s.Of(n).Name)
}

// mayRun reports whether a call could lead to some code of the file.
func (s side) mayRun(call dispatch, code *syntax.Node) bool {
	t := syntax.Remember(s.file, call, func() *trace { return s.trace(call) })
	if t.isLost || code.Enclosing(func(n *syntax.Node) bool { return t.reached[n] }) != nil {
		return true
	}
	name := memberOf(code).Name()
	return t.callsFunction && s.anySourceHas(name, "::"+name)
}

// trace follows a call. A collection, a map or a text may answer for a view of it, whose type is another.
func (s side) trace(call dispatch) *trace {
	t := newTracer(s)
	classes := []string{call.class}
	if containers := []string{"java.util.Collection", "java.util.Map", "java.lang.CharSequence"}; s.IsA(decl.Named(call.class), containers...) == types.Yes {
		classes = containers
	}
	var ownClasses []string
	for _, class := range s.file.Types() {
		ownClasses = append(ownClasses, class.Name())
	}
	for name := range strings.FieldsSeq(call.name + " " + builtOn[call.name]) {
		t.implementations(name, classes, t.declarers(name, ownClasses))
	}
	return t.finish()
}
