package verify

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// identityWords name the API that tells equal objects apart.
var identityWords = []string{
	"IdentityHashMap", "identityHashCode", "WeakHashMap", "WeakReference", "SoftReference", "PhantomReference", "Cleaner",
	"compareAndSet", "assertSame", "assertNotSame", "isSameAs", "isNotSameAs", "isSameInstanceAs", "isNotSameInstanceAs",
}

func isValueClass(t decl.Type) bool {
	return t.Is(types.String) || !t.IsPrimitive() && types.Unboxed(t).IsPrimitive()
}

// sharedInstance recognises a new box or string that has become one which may be shared.
func (c *change) sharedInstance() (doubt, bool) {
	s := c.before
	if !c.old.Is("object_creation_expression") || !isValueClass(s.Of(c.old)) || !isValue(c.new) {
		return "", false
	}
	t, given := s.Of(c.old), arguments(c.old)
	switch {
	case t.Is(types.String) && len(given) == 0 && c.new.Text == `""`:
	case len(given) != 1:
		return "", false
	case t.Is(types.String):
		if !same(given[0], c.new) || !s.Of(given[0]).Is(types.String) {
			return "", false
		} else if !s.isNonNull(given[0]) {
			return "A null is now passed on, where it threw.", true
		}
	case !isCallOf(c.new, "valueOf", 1) || !same(given[0], arguments(c.new)[0]) || !c.after.Receiver(c.new).Is(t.Name):
		return "", false
	}
	return unless(!s.identityMayShow(c.old), "The object may now be shared, so code that relies on its identity changes."), true
}

// identityMayShow reports whether any code could tell a new box or string from an equal one.
func (s side) identityMayShow(n *syntax.Node) bool {
	class := s.Of(n).Name
	isOnlyRead := func(use *syntax.Node) bool {
		if call := callOn(use); call != nil {
			return s.Of(call).IsPrimitive() && !s.Of(call).Is("void") || class != types.String && call.Name() == "toString"
		}
		isComputed := use.Parent.Is("binary_expression", "unary_expression") && !isOneOf(operator(use.Parent), "== !=")
		return isComputed || s.Target(use).IsPrimitive()
	}
	if s.everyUse(n, isOnlyRead) {
		return false
	}
	member := n.Member()
	if member.Is("field_declaration", "constant_declaration") && !member.Has("private") {
		return true // such a constant is made new in order to be told apart
	}
	return s.mindsIdentity(class) || !member.Has("private") && s.anyUser(member.Name(), "minds the identity of "+class, func(other side) bool { return other.mindsIdentity(class) })
}

// mindsIdentity reports whether the file compares or locks, by identity, what may be an object of some class.
func (s side) mindsIdentity(class string) bool {
	type key struct{ class string }
	mayBeOne := func(n *syntax.Node) bool {
		t := s.Of(n)
		isOther := bare(n).Is("null_literal", "this") || t.IsPrimitive()
		return !isOther && (!t.IsKnown() || t.IsVariable || s.Assignable(decl.Named(class), t) != types.No)
	}
	minds := func(n *syntax.Node) bool {
		isCompared := isOneOf(operator(n), "== !=") && every(n.Items(), mayBeOne)
		return isCompared || n.Is("synchronized_statement") && mayBeOne(first(n))
	}
	return syntax.Remember(s.file, key{class}, func() bool {
		return s.namesIdentity() || s.file.HasOfKind(s.file.Root, minds, "binary_expression", "synchronized_statement")
	})
}

func (s side) namesIdentity() bool {
	return slices.ContainsFunc(identityWords, func(word string) bool { return s.file.Count(word) > 0 })
}

// meansIdentity reports whether a comparison of two objects may be meant to tell equal ones apart.
func (s side) meansIdentity(operands ...*syntax.Node) bool {
	isMarker := func(n *syntax.Node) bool {
		n = bare(n)
		field := s.FieldOf(n)
		isUnknownConstant := field == nil && s.file.Variable(n) == nil && n.Is("identifier", "field_access") && syntax.Capitalised(n.Name())
		return isUnknownConstant || isStaticFinal(field) && !field.IsConstant
	}
	member := memberOf(operands[0])
	return slices.ContainsFunc(operands, isMarker) || s.controlsIdentity() || s.alsoCallsEquals(member, operands) ||
		s.anyUser(member.Name(), "controls identity", side.controlsIdentity)
}

// alsoCallsEquals reports whether other code of a member calls equals on two operands, and so knows the difference.
func (s side) alsoCallsEquals(member *syntax.Node, operands []*syntax.Node) bool {
	type key struct{ member *syntax.Node }
	byOperands := syntax.Remember(s.file, key{member}, func() map[[2]uint64][]*syntax.Node {
		calls := map[[2]uint64][]*syntax.Node{}
		for _, call := range s.file.OfKind(member, "method_invocation") {
			if call.Name() != "equals" {
				continue
			}
			parts := slices.DeleteFunc(append(arguments(call), call.Child("object")), func(n *syntax.Node) bool { return n == nil })
			for _, a := range parts {
				for _, b := range parts {
					pair := [2]uint64{bare(a).Hash, bare(b).Hash}
					calls[pair] = append(calls[pair], call)
				}
			}
		}
		return calls
	})
	calls := byOperands[[2]uint64{bare(operands[0]).Hash, bare(operands[len(operands)-1]).Hash}]
	return slices.ContainsFunc(calls, func(call *syntax.Node) bool { return !call.Contains(operands[0].Span) })
}

// controlsIdentity reports whether the file copies or interns a value, which serves only to decide what it is identical to.
func (s side) controlsIdentity() bool {
	isWhole := func(argument *syntax.Node) bool { return s.Of(argument).Dims == 0 }
	controls := func(n *syntax.Node) bool {
		isCopy := n.Is("object_creation_expression") && isValueClass(s.Of(n)) && every(arguments(n), isWhole)
		return isCopy && callOn(n) == nil || isCallOf(n, "intern", 0)
	}
	type key struct{}
	return syntax.Remember(s.file, key{}, func() bool {
		return s.file.HasOfKind(s.file.Root, controls, "object_creation_expression", "method_invocation")
	})
}
