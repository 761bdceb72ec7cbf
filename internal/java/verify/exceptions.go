package verify

import (
	"fmt"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

var isTry = ofKind("try_statement", "try_with_resources_statement")

// exceptions checks that what the new code throws is handled, and that each catch still has something to catch.
func (c *change) exceptions() doubt {
	throwers := collect(c.news, func(n *syntax.Node) bool {
		old := c.origin[n]
		isMoved := old != nil && owner(n).Is("lambda_expression") && c.origin[owner(n)] == nil && !owner(old).Is("lambda_expression")
		return mayThrow(n) && (old == nil || isMoved)
	})
	return gravest(firstDoubt(throwers, c.handled), c.stillCaught())
}

func mayThrow(n *syntax.Node) bool { return isCall(n) || n.Is("throw_statement", "resource") }

// thrownBy returns the checked exceptions of one call, throw or resource, without those of its operands.
func (s side) thrownBy(n *syntax.Node) (checked []decl.Type, isKnown bool) {
	var all []decl.Type
	switch {
	case n.Is("throw_statement"):
		all, isKnown = []decl.Type{s.Of(first(n))}, true
	case n.Is("resource"):
		methods, _ := s.Methods(s.Of(n), "close")
		if i := slices.IndexFunc(methods, func(m types.Method) bool { return len(m.Params) == 0 }); i >= 0 {
			all, isKnown = methods[i].Throws, true
		}
	default:
		var methods []types.Method
		methods, isKnown = s.Callees(n)
		for _, m := range methods {
			all = append(all, m.Throws...)
		}
	}
	for _, t := range all {
		if isChecked := s.IsChecked(t); isChecked == types.Yes {
			checked = append(checked, t)
		} else if isChecked == types.Unknown {
			isKnown = false
		}
	}
	return checked, isKnown
}

func (c *change) handled(n *syntax.Node) doubt {
	checked, isKnown := c.after.thrownBy(n)
	for _, t := range checked {
		if !c.after.IsHandled(t, n) {
			return wrong
		}
		if isRethrown(n) && !c.threw(t) {
			return fmt.Sprintf("A catch around it throws again what it caught, which can now be %s.", t.Simple())
		}
	}
	return unless(isKnown, "Check that no checked exception is left unhandled.")
}

// threw reports whether the old code could throw an exception too.
func (c *change) threw(t decl.Type) bool {
	before, _ := c.before.Thrown(c.olds...)
	return slices.ContainsFunc(before, func(old decl.Type) bool { return c.before.IsA(t, old.Name) == types.Yes })
}

// isRethrown reports whether a catch around a node throws its own parameter, whose type then depends on what the try throws.
func isRethrown(n *syntax.Node) bool {
	rethrows := func(clause *syntax.Node) bool {
		return clause.Is("catch_clause") && clause.Find(func(t *syntax.Node) bool { return t.Is("throw_statement") && first(t).Is("identifier") }) != nil
	}
	return n.Enclosing(func(a *syntax.Node) bool { return isTry(a) && slices.ContainsFunc(a.Children, rethrows) }) != nil
}

// losesException reports whether a call is gone that may have thrown a checked exception.
func (c *change) losesException() bool {
	return slices.ContainsFunc(c.dropped(), func(n *syntax.Node) bool {
		if !mayThrow(n) {
			return false
		}
		checked, isKnown := c.before.thrownBy(n)
		return len(checked) > 0 || !isKnown
	})
}

// triesAround returns the tries of a member that would catch what a node throws, innermost first.
func triesAround(n, member *syntax.Node) (tries []*syntax.Node) {
	for part := n; part != member; part = part.Parent {
		if isTry(part.Parent) && !part.Is("catch_clause", "finally_clause") {
			tries = append(tries, part.Parent)
		}
	}
	return tries
}

// caughtOnlyIfThrown returns what a try may catch only as long as its code can throw it.
func (s side) caughtOnlyIfThrown(try *syntax.Node) []decl.Type {
	return slices.DeleteFunc(s.Caught(try), func(t decl.Type) bool {
		return t.Is("java.lang.Exception", "java.lang.Throwable") || s.IsChecked(t) == types.No
	})
}

// tryAtStake returns the outermost try of the old code that the edit may leave with nothing to catch, or nil.
func (c *change) tryAtStake() *syntax.Node {
	for _, try := range slices.Backward(triesAround(c.olds[0], c.oldMember)) {
		if len(c.before.caughtOnlyIfThrown(try)) > 0 && c.losesException() {
			return try
		}
	}
	return nil
}

func (c *change) stillCaught() doubt {
	if !c.losesException() {
		return ""
	}
	s := c.after
	for _, try := range triesAround(c.news[0], c.newMember) {
		thrown, _ := s.Thrown(try.Child("resources"), try.Child("body"))
		for _, caught := range s.caughtOnlyIfThrown(try) {
			isRelated := func(t decl.Type) bool {
				return s.IsA(t, caught.Name) == types.Yes || s.IsA(caught, t.Name) == types.Yes
			}
			if !slices.ContainsFunc(thrown, isRelated) {
				return fmt.Sprintf("The catch of %s may be left with nothing to catch.", caught.Simple())
			}
		}
	}
	return ""
}
