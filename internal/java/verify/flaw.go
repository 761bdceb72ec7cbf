package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// beyondFlaw looks for what an edit that is meant to change behaviour would change besides.
func (c *change) beyondFlaw() doubt {
	if !isValue(c.old) || !isValue(c.new) {
		return unknownKind
	}
	return gravest(c.keepsOperands(), c.comparesContent(), firstDoubt(c.added(), c.addedPart), firstDoubt(c.dropped(), c.droppedPart))
}

// keepsOperands checks that the operands which stay are evaluated in their order.
func (c *change) keepsOperands() doubt {
	var moved []*syntax.Node
	c.new.Walk(func(n *syntax.Node) bool {
		if old := c.origin[n]; isValue(old) && c.before.IsConstant(old) != types.Yes && !c.before.NamesClass(old) {
			moved = append(moved, old)
		}
		return c.origin[n] == nil || !isValue(n)
	})
	isInOrder := slices.IsSortedFunc(moved, func(a, b *syntax.Node) int { return a.Start - b.Start })
	return unless(isInOrder || every(moved, c.before.isInert), "The operands are evaluated in another order.")
}

// comparesContent checks a comparison of identity that has become one of content.
func (c *change) comparesContent() doubt {
	s, old := c.before, c.old.Find(func(n *syntax.Node) bool {
		isIdentity := isOneOf(operator(n), "== !=") || isCallOf(n, "equals", 1) && c.before.Of(n.Child("object")).Dims > 0
		return c.kept[n] == nil && isIdentity
	})
	if old == nil || !slices.ContainsFunc(c.added(), func(n *syntax.Node) bool { return n.Is("method_invocation") && n.Name() == "equals" }) {
		return ""
	}
	operands := old.Items()
	if old.Is("method_invocation") {
		operands = append(arguments(old), old.Child("object"))
		isField := func(n *syntax.Node) bool { return s.FieldOf(bare(n)) != nil }
		if slices.ContainsFunc(operands, isField) || slices.ContainsFunc(operands, func(n *syntax.Node) bool { return s.Of(n).Dims > 1 }) {
			return "Check that content is meant, and that any hashCode agrees."
		}
	}
	isPrimitive := func(n *syntax.Node) bool { return s.Of(n).IsPrimitive() }
	return gravest(
		unless(!slices.ContainsFunc(operands, isPrimitive), "Boxes of different types are never equal, though their numbers may be."),
		unless(!s.meansIdentity(operands...), "The code may mean to tell equal objects apart."),
	)
}

func (c *change) addedPart(n *syntax.Node) doubt {
	s := c.after
	switch v := s.file.Variable(n); {
	case isCall(n):
		if callee := s.Callee(n); callee != nil && callee.Owner.Unit != nil {
			return fmt.Sprintf("Check what this form of `%s` does.", n.Name())
		}
		receiver := c.origin[bare(n.Child("object"))]
		isNewReceiver := receiver != nil && callOn(receiver) == nil && !s.NamesClass(n.Child("object"))
		return unless(!isNewReceiver || c.before.isNonNull(receiver), "This throws on a null, which it did not before.")
	case n.Is("field_access") && isWritten(n):
		isOther := func(other *syntax.Node) bool { return other != n && other.Hash == n.Hash }
		isUsed := c.new.Find(isOther) != nil || slices.ContainsFunc(c.before.file.IdentifiersIn(memberOf(c.old).Span, n.Name()), func(name *syntax.Node) bool {
			return isOther(name.Parent) && !c.old.Contains(name.Span)
		})
		return unless(!isUsed, fmt.Sprintf("The method uses the field `%s` already, and may not mean to set it here.", n.Name()))
	case n.Is("identifier") && isValue(n) && v != nil:
		// A name that comes from other code means the same here only by chance, unless it is the exception that was caught.
		clause := n.Enclosing(ofKind("catch_clause"))
		return unless(clause != nil && v.Declaration.Parent == clause && wrapped(c.new).Parent.Is("throw_statement"), fmt.Sprintf("Check that `%s` is the variable that is meant.", n.Text))
	case n.Is("field_access") && s.Of(n).Is("java.util.Locale"):
		minds := func(call *syntax.Node) bool {
			return call.Is("method_invocation") && c.before.callsPlatform(call, "java.util.Locale")
		}
		return unless(!slices.ContainsFunc(slices.Concat(c.before.callsOf("setDefault"), c.before.callsOf("getDefault")), minds), "This file uses the default locale on purpose.")
	case n.Is("string_literal"):
		return unless(s.isPatternArgument(n), "Check that this text is read as a pattern.")
	}
	return ""
}

// isPatternArgument reports whether a string is given to the JDK as a regular expression or a format.
func (s side) isPatternArgument(n *syntax.Node) bool {
	call := callWith(n)
	if call == nil || arguments(call)[0] != n || !s.callsPlatform(call) {
		return false
	}
	methods, _ := s.Callees(call)
	home := methods[0].Owner.Package
	return isOneOf(home, "java.text java.time.format java.util.regex") || methods[0].Owner.Name == types.String && isOneOf(call.Name(), "split matches replaceAll replaceFirst")
}

func (c *change) droppedPart(n *syntax.Node) doubt {
	isReplaced := slices.ContainsFunc(c.added(), ofKind("object_creation_expression"))
	switch {
	case n.Is("object_creation_expression") && !isReplaced:
		// What stands in for a new object may be shared, so it must be used at once, and not be set up.
		call := callOn(n)
		isUsedUp := call != nil && c.before.Of(call).IsPrimitive() && !strings.HasPrefix(call.Name(), "set")
		return unless(isUsedUp && len(arguments(n)) == 0 && !hasClassBody(n), "The object is no longer a new one of its own.")
	case n.Is("assignment_expression", "update_expression"):
		return unknownKind
	}
	return ""
}
