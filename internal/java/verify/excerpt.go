package verify

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// smallMember is the most bytes of a member that keeps all its statements in an excerpt. Tests lower it.
var smallMember = 2000

// An Excerpt is as much of a file as must be read again after an edit, so that many edits do not each cost the whole file.
// It has the imports, the code around the edit, and what declares a name in that. Nil is the whole file.
//
// Only what the edit makes is judged in an excerpt. Whatever is asked of the old code is asked of all of it.
type Excerpt struct {
	side
	// kept has, for each list of members or statements that may lose some, those that stay.
	kept map[*syntax.Node][]*syntax.Node
	// isResolved says of each of those whether its names mean what they do in the whole file.
	isResolved map[*syntax.Node]bool
	// cuts delete the others, and are in order.
	cuts []text.Edit
	// abridgesCode is false if the edited member is whole.
	abridgesCode bool
}

// ExcerptFor returns the excerpt that is enough for an edit, of a member if that is large, and else nil.
func ExcerptFor(f *syntax.File, edit text.Edit) *Excerpt {
	if member := memberAround(f, edit.Span); member == nil || member.End-member.Start <= smallMember {
		return nil
	}
	if c, _ := compare(f, edit, nil); c != nil {
		return c.excerpt
	}
	return nil
}

// Children returns those of a node's children that the excerpt has.
func (e *Excerpt) Children(n *syntax.Node) []*syntax.Node {
	if e != nil && e.kept[n] != nil {
		return e.kept[n]
	}
	return n.Children
}

// Lacks reports whether some of a span is left out.
func (e *Excerpt) Lacks(span text.Span) bool { return len(e.cutsIn(span)) > 0 }

// Text returns what the excerpt has of a span of the file, which must not start or end in what is left out.
func (e *Excerpt) Text(source string, span text.Span) string {
	cuts := slices.Clone(e.cutsIn(span))
	for i := range cuts {
		cuts[i].Span = text.Span{Start: cuts[i].Span.Start - span.Start, End: cuts[i].Span.End - span.Start}
	}
	return text.Apply(span.Of(source), cuts)
}

func (e *Excerpt) cutsIn(span text.Span) []text.Edit {
	if e == nil {
		return nil
	}
	first, _ := slices.BinarySearchFunc(e.cuts, span.Start+1, func(cut text.Edit, at int) int { return cut.Span.End - at })
	end, _ := slices.BinarySearchFunc(e.cuts, span.End, func(cut text.Edit, at int) int { return cut.Span.Start - at })
	return e.cuts[first:max(first, end)]
}

// isBackdrop reports whether a member or a statement stays only for what it declares, or for its form.
func (e *Excerpt) isBackdrop(n *syntax.Node) bool {
	if e == nil {
		return false
	}
	isResolved, isKept := e.isResolved[n]
	return isKept && !isResolved
}

// newExcerpt returns the excerpt for an edit of a member. It also has the code of some further nodes.
func newExcerpt(s side, member *syntax.Node, edit text.Edit, more []*syntax.Node) *Excerpt {
	e := &Excerpt{side: s, kept: map[*syntax.Node][]*syntax.Node{}, isResolved: map[*syntax.Node]bool{}}
	for n := member; n.Parent != nil; n = n.Parent {
		if list := n.Parent; list.IsClassBody() || list.IsBlock() {
			e.abridge(list)
			e.keep(n)
			e.isResolved[n] = true
		}
	}
	code := []*syntax.Node{member}
	if e.abridgesCode = member.End-member.Start > smallMember && !s.hasLocalType(member); e.abridgesCode {
		code = append(code, e.abridgeCode(member, edit.Span)...)
	}
	for _, n := range code {
		e.resolve(n)
	}
	for _, t := range slices.Concat(lex.Code(edit.Text), lex.Code(edit.Span.Of(s.file.Source))) {
		if t.Kind == lex.Word {
			e.declareWord(t.Text, member, edit.Span)
		}
	}
	for _, n := range more {
		if unit := e.unitOf(n); unit != nil {
			e.keepResolved(unit)
		}
	}
	e.cut()
	return e
}

func (s side) hasLocalType(member *syntax.Node) bool {
	type key struct{ member *syntax.Node }
	return syntax.Remember(s.file, key{member}, func() bool { return member.Find((*syntax.Node).IsType) != nil })
}

// abridge has a list lose all its items but those that are kept. Braces, a case's labels and imports stay.
func (e *Excerpt) abridge(list *syntax.Node) {
	e.kept[list] = []*syntax.Node{}
	for i, n := range list.Children {
		isOpening := i == 0 && n.Is("{", ";") || n.Is("switch_label", ":")
		if isOpening || list.Parent == nil && !n.IsType() {
			e.keep(n)
		} else if list.Parent != nil {
			break
		}
	}
	if last := list.Children[len(list.Children)-1]; last.Is("}") {
		e.keep(last)
	}
}

func (e *Excerpt) keep(n *syntax.Node) {
	if _, isKept := e.isResolved[n]; !isKept {
		e.kept[n.Parent], e.isResolved[n] = append(e.kept[n.Parent], n), false
	}
}

func (e *Excerpt) keepResolved(n *syntax.Node) {
	if e.keep(n); !e.isResolved[n] {
		e.isResolved[n] = true
		e.resolve(n)
	}
}

// abridgeCode abridges the blocks around a span, and the other branches of the ifs. It returns the statements that touch the span.
func (e *Excerpt) abridgeCode(member *syntax.Node, span text.Span) (touched []*syntax.Node) {
	var beside []*syntax.Node
	hasPattern := false // whose variable's scope depends on how the branches end
	for n := member; n != nil; {
		around := n.ChildrenAround(span)
		switch isInside := n.Start < span.Start && span.End < n.End; {
		case n.Is("if_statement"):
			hasPattern = hasPattern || n.Child("condition").HasDescendant("instanceof_expression")
			for _, branch := range n.Children {
				if branch.Is("block") && !hasPattern && !slices.Contains(around, branch) {
					e.abridge(branch)
				}
			}
		case n.IsBlock() && !n.IsClassBody() && isInside && len(around) > 0:
			e.abridge(n)
			for _, statement := range n.Children {
				if !statement.Is("switch_label", ":") {
					break
				}
				touched = append(touched, statement)
			}
			touched = append(touched, around...)
			first, last := around[0].Index, around[len(around)-1].Index
			beside = []*syntax.Node{n.Children[max(first-1, 0)], n.Children[min(last+1, len(n.Children)-1)]}
			if hasPattern {
				e.keep(n.Children[max(len(n.Children)-2, 0)])
			}
		}
		i := slices.IndexFunc(around, func(child *syntax.Node) bool { return child.Contains(span) })
		if n = nil; i >= 0 {
			n = around[i]
		}
	}
	for _, n := range beside { // the edit may join them to its own statement
		e.keep(n)
	}
	for _, n := range touched {
		e.keep(n)
		e.isResolved[n] = true
	}
	return touched
}

// resolve keeps what declares the names in some code. The items of an abridged list see to their own.
func (e *Excerpt) resolve(code *syntax.Node) {
	code.Walk(func(n *syntax.Node) bool {
		if n.Is("identifier") {
			e.declare(e.file.Lookup(n.Text, n.Start))
			e.declare(e.file.Variable(n))
		}
		return e.kept[n] == nil
	})
}

// declareWord keeps each variable that a word could come to mean in place of a span.
func (e *Excerpt) declareWord(word string, member *syntax.Node, span text.Span) {
	e.declare(e.file.Lookup(word, span.Start-1))
	e.declare(e.file.Lookup(word, span.End))
	for class := member.Class(); class != nil; class = class.Class() {
		e.declare(e.file.Lookup(word, class.End-1))
	}
}

// declare keeps a variable's declaration. The names in its value matter only to an inferred type and to a constant.
func (e *Excerpt) declare(v *syntax.Variable) {
	if v == nil {
		return
	}
	switch unit := e.unitOf(v.Name); {
	case unit == nil:
	case unit != v.Declaration, v.Type == nil, v.Type.Text == "var":
		e.keepResolved(unit)
	case (unit.Has("final") || unit.Is("constant_declaration")) && e.canHoldConstant(v):
		e.keepResolved(unit)
	default:
		e.keep(unit)
	}
}

// unitOf returns the item of an abridged list that has a node.
func (e *Excerpt) unitOf(n *syntax.Node) *syntax.Node {
	return n.Enclosing(func(a *syntax.Node) bool { return e.kept[a.Parent] != nil })
}

func (e *Excerpt) cut() {
	for list, kept := range e.kept {
		slices.SortFunc(kept, func(a, b *syntax.Node) int { return a.Index - b.Index })
		next := 0
		cutUpTo := func(end int) {
			if next < end {
				e.cuts = append(e.cuts, text.Edit{Span: text.Span{Start: e.file.Doc(list.Children[next]).Start, End: list.Children[end-1].End}})
			}
			next = end + 1
		}
		for _, n := range kept {
			cutUpTo(n.Index)
		}
		cutUpTo(len(list.Children))
	}
	slices.SortFunc(e.cuts, func(a, b text.Edit) int { return a.Span.Start - b.Span.Start })
}
