package verify

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
)

// A change is one member of a file before and after an edit, with their nodes paired.
type change struct {
	// The file after is only the excerpt, of which only the member is parsed in full.
	excerpt              *Excerpt
	before, after        side
	oldMember, newMember *syntax.Node
	// olds and news are the least expression, declarator or run of statements that differs. If each is one node, that is old and new.
	olds, news []*syntax.Node
	old, new   *syntax.Node
	// origin leads from a node of the new member to the one that it was, and kept leads back.
	origin, kept  map[*syntax.Node]*syntax.Node
	fitsRelease   bool
	meansOverload bool
}

// compare makes an edit and reads the result. It returns no change for an edit that is not within one member.
func compare(f *syntax.File, edit text.Edit, imports []text.Edit) (*change, doubt) {
	member := memberAround(f, edit.Span)
	if member == nil {
		return nil, ""
	} else if f.HasProblemIn(member.Span) {
		return nil, "The code around it has a syntax error, so this was not checked."
	}
	if !f.IsCompact {
		var more []*syntax.Node
		for range 2 {
			c, _ := compareIn(newExcerpt(sideOf(f), member, edit, more), f, member, edit, imports)
			if c == nil {
				break
			}
			isEnough, lacking := c.isEnough(edit.Span)
			if more = lacking; isEnough {
				return c, ""
			} else if lacking == nil {
				break
			}
		}
	}
	return compareIn(nil, f, member, edit, imports)
}

func compareIn(e *Excerpt, f *syntax.File, member *syntax.Node, edit text.Edit, imports []text.Edit) (*change, doubt) {
	oldCode := e.Text(f.Source, text.Span{Start: member.Start, End: max(member.End, edit.Span.End)})
	span := text.Span{Start: member.Start}
	for _, earlier := range slices.Concat(imports, e.cutsIn(text.Span{End: member.Start})) {
		span.Start += lengthAdded(earlier)
	}
	span.End = span.Start + len(oldCode) + lengthAdded(edit)
	fixed, err := syntax.Parse(f.Path, text.Apply(f.Source, byStart(slices.Concat(imports, []text.Edit{edit}, e.cutsIn(f.Root.Span)))), span)
	if err != nil {
		return nil, wrong
	}
	if e != nil {
		types.AttachExcerpt(fixed, f)
	} else {
		types.Attach(fixed, types.For(f).World())
	}
	c := &change{excerpt: e, before: sideOf(f), after: sideOf(fixed), oldMember: member, origin: map[*syntax.Node]*syntax.Node{}, kept: map[*syntax.Node]*syntax.Node{}}
	c.newMember = memberAround(fixed, text.Span{Start: span.Start, End: span.Start + 1})
	switch {
	case c.newMember == nil || fixed.HasProblemIn(span):
		return nil, wrong
	case !slices.Equal(comments(oldCode), comments(span.Of(fixed.Source))):
		return nil, wrong
	case len(lex.Code(fixed.Source[min(c.newMember.End, span.End):max(c.newMember.End, span.End)])) > 0:
		return nil, "" // it has become several
	}
	c.findDifference()
	c.pairMoved()
	return c, ""
}

// InOrder returns an edit and those of its imports in the order of the file.
func InOrder(edit text.Edit, imports []text.Edit) []text.Edit {
	return byStart(append(slices.Clone(imports), edit))
}

func lengthAdded(e text.Edit) int { return len(e.Text) - (e.Span.End - e.Span.Start) }

func byStart(edits []text.Edit) []text.Edit {
	slices.SortStableFunc(edits, func(a, b text.Edit) int { return a.Span.Start - b.Span.Start })
	return edits
}

func comments(code string) (all []string) {
	for _, t := range lex.All(code) {
		if t.Kind == lex.Comment {
			all = append(all, strings.Join(strings.Fields(t.Text), " "))
		}
	}
	return slices.Sorted(slices.Values(all))
}

// memberAround returns the outermost method, field or initialiser in which a span starts, if no other code is in the span.
func memberAround(f *syntax.File, span text.Span) *syntax.Node {
	var member *syntax.Node
	for n := f.Root.Innermost(span.Start); n != nil; n = n.Parent {
		if isMember := n.IsMember() && !n.IsType() || isInitialiserBlock(n); isMember && n.Class() != nil {
			member = n
		}
	}
	if member == nil || span.End > member.End && len(lex.Code(f.Source[member.End:span.End])) > 0 {
		return nil
	}
	return member
}

// deletedBy returns the one statement or member that an edit does nothing but delete, or nil.
func deletedBy(f *syntax.File, edit text.Edit) *syntax.Node {
	tokens := lex.Code(edit.Span.Of(f.Source))
	if strings.TrimSpace(edit.Text) != "" || len(tokens) == 0 {
		return nil
	}
	for _, n := range f.At(edit.Span.Start + tokens[0].Start) {
		if n.End == edit.Span.Start+tokens[len(tokens)-1].End() && n.Parent.IsBlock() {
			return n
		}
	}
	return nil
}

// findDifference narrows the members down to where they differ, and pairs all that is around that.
func (c *change) findDifference() {
	a, b := c.oldMember, c.newMember
	c.olds, c.news = []*syntax.Node{a}, []*syntax.Node{b}
	for a.Kind == b.Kind && a.Children != nil && b.Children != nil {
		x, y := withoutEqualEnds(c.excerpt.Children(a), b.Children, c.isUnchanged)
		if len(x) != 1 || len(y) != 1 {
			if a.IsBlock() && len(x) > 0 && len(y) > 0 {
				c.olds, c.news = x, y
			}
			break
		}
		if a, b = x[0], y[0]; areAlike(a, b) {
			c.olds, c.news = x, y
		}
	}
	if len(c.olds) == 1 && len(c.news) == 1 {
		c.old, c.new = c.olds[0], c.news[0]
	}
	olds, news := c.olds, c.news
	for olds[0] != c.oldMember {
		a, b = olds[0].Parent, news[0].Parent
		c.link(a, b)
		children := c.excerpt.Children(a)
		for i, child := range children {
			if child.Index < olds[0].Index {
				c.pair(child, b.Children[i])
			} else if child.Index > olds[len(olds)-1].Index {
				c.pair(child, b.Children[i+len(b.Children)-len(children)])
			}
		}
		olds, news = []*syntax.Node{a}, []*syntax.Node{b}
	}
}

// isUnchanged reports whether a node is the same as an old one is in the excerpt.
func (c *change) isUnchanged(old, made *syntax.Node) bool {
	if !c.excerpt.Lacks(old.Span) {
		return old.Hash == made.Hash
	}
	return old.Kind == made.Kind && slices.EqualFunc(c.excerpt.Children(old), made.Children, c.isUnchanged)
}

func withoutCommonEnds(x, y []*syntax.Node) (_, _ []*syntax.Node) {
	return withoutEqualEnds(x, y, func(a, b *syntax.Node) bool { return a.Hash == b.Hash })
}

func withoutEqualEnds(x, y []*syntax.Node, equal func(a, b *syntax.Node) bool) (_, _ []*syntax.Node) {
	for len(x) > 0 && len(y) > 0 && equal(x[0], y[0]) {
		x, y = x[1:], y[1:]
	}
	for len(x) > 0 && len(y) > 0 && equal(x[len(x)-1], y[len(y)-1]) {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	return x, y
}

// areAlike reports whether two nodes are both expressions, both statements, or both declare a variable.
func areAlike(a, b *syntax.Node) bool {
	isStatement := func(n *syntax.Node) bool {
		return n.IsStatement() || n.Is("block") && !n.Parent.Is("lambda_expression")
	}
	bothDeclare := a.Is("variable_declarator", "resource") && a.Kind == b.Kind
	return isValue(a) && isValue(b) || isStatement(a) && isStatement(b) || bothDeclare
}

func (c *change) link(old, made *syntax.Node) { c.origin[made], c.kept[old] = old, made }

// pair links two equal trees.
func (c *change) pair(old, made *syntax.Node) {
	c.link(old, made)
	children := c.excerpt.Children(old)
	for i := range min(len(children), len(made.Children)) {
		c.pair(children[i], made.Children[i])
	}
}

// pairMoved pairs the largest equal trees within the difference, in order.
func (c *change) pairMoved() {
	byHash := map[uint64][]*syntax.Node{}
	walk(c.olds, func(n *syntax.Node) { byHash[n.Hash] = append(byHash[n.Hash], n) })
	for _, root := range c.news {
		root.Walk(func(n *syntax.Node) bool {
			i := slices.IndexFunc(byHash[n.Hash], func(old *syntax.Node) bool { return c.kept[old] == nil && isValue(old) == isValue(n) })
			if i >= 0 {
				c.pair(byHash[n.Hash][i], n)
			}
			return i < 0
		})
	}
}

// added returns the new nodes that were not there before.
func (c *change) added() []*syntax.Node {
	return collect(c.news, func(n *syntax.Node) bool { return c.origin[n] == nil })
}

// dropped returns the old nodes that are gone.
func (c *change) dropped() []*syntax.Node {
	return collect(c.olds, func(n *syntax.Node) bool { return c.kept[n] == nil })
}

// firstDoubt asks about each node, and returns the gravest answer.
func firstDoubt(nodes []*syntax.Node, ask func(*syntax.Node) doubt) (d doubt) {
	for _, n := range nodes {
		d = gravest(d, ask(n))
	}
	return d
}
