package verify

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// isEnough reports whether a change can be judged in its excerpt. It returns any code that is left out
// and has the name of a variable whose declaration the edit touches.
func (c *change) isEnough(edit text.Span) (isEnough bool, lacking []*syntax.Node) {
	e, last := c.excerpt, c.olds[len(c.olds)-1]
	isWhole := !e.Lacks(text.Span{Start: c.olds[0].Start, End: last.End}) && !slices.ContainsFunc(c.olds, e.isBackdrop)
	if !isWhole || len(c.after.file.Problems) > 0 || !c.keepsHeader(edit) {
		return false, nil
	} else if !e.abridgesCode {
		return true, nil
	}
	try := c.tryAtStake()
	if try != nil && e.Lacks(try.Span) || len(collect(c.news, (*syntax.Node).IsType)) > 0 || c.movesScope() {
		return false, nil
	}
	block := last.Parent.Enclosing(ofKind("block", "constructor_body", "switch_block"))
	if block == nil {
		return true, nil
	}
	for _, name := range slices.Concat(c.before.outliving(c.olds), c.after.outliving(c.news)) {
		for _, use := range c.before.file.IdentifiersIn(text.Span{Start: last.End, End: block.End}, name) {
			if !e.isResolved[e.unitOf(use)] {
				lacking = append(lacking, use)
			}
		}
	}
	return len(lacking) == 0, lacking
}

// keepsHeader reports whether the member declares what it did, so that its class is the same to other code.
func (c *change) keepsHeader(edit text.Span) bool {
	member := c.oldMember
	switch {
	case member.IsMethod():
		return member.Child("body") != nil && member.Child("body").Start <= edit.Start
	case member.Is("static_initializer", "block"):
		return c.newMember.Kind == member.Kind
	case c.old.Is("variable_declarator") && c.old.Parent == member:
		return c.new.Is("variable_declarator") && c.old.Name() == c.new.Name() && c.old.Child("dimensions") == nil && c.new.Child("dimensions") == nil
	}
	return c.olds[0] != member
}

// outliving returns the names of the variables that some nodes declare for the code after them.
func (s side) outliving(nodes []*syntax.Node) (names []string) {
	walk(nodes, func(n *syntax.Node) {
		if v := s.declaredBy(n); v != nil && v.Scope.End > nodes[len(nodes)-1].End {
			names = append(names, n.Text)
		}
	})
	return names
}

func (s side) declaredBy(n *syntax.Node) *syntax.Variable {
	if v := s.file.Variable(n); n.Is("identifier") && v != nil && v.Name == n {
		return v
	}
	return nil
}

// movesScope reports whether a pattern's variable in a condition around the difference reaches other code than it did.
func (c *change) movesScope() bool {
	reach := func(v *syntax.Variable, statement *syntax.Node) (ends []bool) {
		for _, part := range statement.Children {
			ends = append(ends, v.Scope.End >= part.End)
		}
		return append(ends, v.Scope.End > statement.End)
	}
	for old := c.olds[0].Parent; old != nil && c.oldMember.Contains(old.Span); old = old.Parent {
		if !old.IsStatement() {
			continue
		}
		for _, name := range below(old.Child("condition"), ofKind("identifier")) {
			if was := c.before.declaredBy(name); was != nil && c.kept[name] != nil {
				if is := c.after.declaredBy(c.kept[name]); is == nil || !slices.Equal(reach(was, old), reach(is, c.kept[old])) {
					return true
				}
			} else if was != nil {
				return true
			}
		}
	}
	return false
}
