package pattern

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// maxLeaves is the size of the largest pattern or template that could recur.
const maxLeaves = 40

// A Level says how much of an edit's code a pattern keeps. At every level, code
// that the edit moved or left alone becomes a hole, and so do variables' names.
type Level int

// The levels.
const (
	// Exact keeps the names of the methods and classes that are called.
	Exact Level = iota
	// Unnamed makes holes of those too, if the edit kept them.
	Unnamed
	// AnyString is like Exact, but any string will do for one that the edit dropped.
	AnyString
	// Loose is like that for the first node alone, and for arguments and bodies too.
	Loose
	// Values is like Exact, but makes no hole of an argument list or of a member's name, so that each hole has a type.
	Values
)

type generaliser struct {
	level  Level
	source string
	// kept has the hash of every node of the new code.
	kept map[uint64]bool
	// holes are the old code's, in order.
	holes Holes
	// broken is set if the new code uses a run of statements other than whole.
	broken bool
}

// Generalise returns what an edit applies to, and what it makes of that. Either
// is nil if it is too large to recur; a deletion's template is empty, but not nil.
func Generalise(e Rewrite, level Level, oldSource, newSource string) (before, after Run) {
	g := &generaliser{level: level, source: oldSource, kept: map[uint64]bool{}}
	for _, n := range e.After {
		n.Walk(func(below *syntax.Node) bool {
			g.kept[below.Hash] = true
			return true
		})
	}
	if level == Loose {
		e.Before = e.Before[:1]
	}
	before = g.before(e.Before, true)
	if len(before.Leaves()) > maxLeaves {
		return nil, nil
	}
	g.source = newSource
	after = g.after(e.After)
	if g.broken || len(after.Leaves()) > maxLeaves {
		return before, nil
	}
	return before, after
}

func (g *generaliser) before(nodes []*syntax.Node, top bool) Run {
	var run Run
	for i := 0; i < len(nodes); i++ {
		n := nodes[i]
		p := &Pattern{Kind: n.Kind, Gap: g.gap(n)}
		switch {
		case g.isHole(n) && n.Parent.IsBlock() && (i > 0 || !top):
			start := i
			for i+1 < len(nodes) && g.isHole(nodes[i+1]) {
				i++
			}
			p.Kind, p.Many, p.Hole = "", true, g.number(nodes[start:i+1])
		case g.isHole(n):
			p.Kind, p.Hole = "", g.number(nodes[i:i+1])
		case n.IsVariableName():
			p.Hole = g.number(nodes[i : i+1])
		case !top && g.level == Loose && isDetail(n), !top && g.level == AnyString && n.Is("string_literal"):
		case n.Children == nil:
			p.Text = n.Text
		default:
			p.Gap, p.Children = "", g.before(n.Children, false)
		}
		run = append(run, p)
	}
	return run
}

func (g *generaliser) isHole(n *syntax.Node) bool {
	isKeyword := n.Is("null_literal") || n.IsModifier && n.Text != ""
	if !g.kept[n.Hash] || isKeyword || isOnlySyntax(n) {
		return false
	}
	if g.level == Values && (n.Is("argument_list") || n.Field == "field" || n.Parent.Is("method_reference") && n.Index > 0) {
		return false
	}
	return g.level == Unnamed || !namesCallee(n)
}

func isOnlySyntax(n *syntax.Node) bool {
	return n.Find(func(below *syntax.Node) bool { return below.IsStatement() || below.Text != "" && !below.IsSyntax() }) == nil
}

// namesCallee reports whether a node names a method that is called, a class that is created, or one whose static member is used.
func namesCallee(n *syntax.Node) bool {
	switch n.Field {
	case "name":
		return n.Parent.Is("method_invocation")
	case "type":
		return n.Parent.Is("object_creation_expression")
	case "object":
		return n.Is("identifier") && syntax.Capitalised(n.Text) && n.Text != strings.ToUpper(n.Text)
	}
	return false
}

// isDetail reports whether a node that an edit dropped is likely to differ each time.
func isDetail(n *syntax.Node) bool {
	isFilledList := n.Is("argument_list", "block", "class_body", "switch_block") && len(n.Children) > 2
	return !n.IsSyntax() && (isFilledList || n.Is("string_literal") || n.Parent.Is("type_arguments"))
}

func (g *generaliser) number(nodes []*syntax.Node) int {
	i := slices.IndexFunc(g.holes, func(hole []*syntax.Node) bool { return Equal(hole, nodes) })
	if i < 0 {
		i, g.holes = len(g.holes), append(g.holes, nodes)
	}
	return i + 1
}

func (g *generaliser) after(nodes []*syntax.Node) Run {
	run := Run{}
	for i := 0; i < len(nodes); i++ {
		n := nodes[i]
		p := &Pattern{Kind: n.Kind, Text: n.Text, Gap: g.gap(n)}
		if at := slices.IndexFunc(g.holes, func(hole []*syntax.Node) bool { return hole[0].Hash == n.Hash }); at >= 0 {
			hole := g.holes[at]
			g.broken = g.broken || !Equal(hole, nodes[i:min(i+len(hole), len(nodes))])
			p.Kind, p.Text, p.Hole, p.Many = "", "", at+1, hole[0].Parent.IsBlock() && n.Parent.IsBlock()
			i += len(hole) - 1
		} else if n.Children != nil {
			p.Gap, p.Children = "", g.after(n.Children)
		}
		run = append(run, p)
	}
	return run
}

// gap keeps a line break only where it is part of the layout of statements;
// one that merely wrapped a long line would not suit other code.
func (g *generaliser) gap(n *syntax.Node) string {
	head := strings.TrimRight(g.source[:n.Start], " \t\r\n")
	space := g.source[len(head):n.Start]
	switch {
	case space == "" || head == "":
		return ""
	case !strings.Contains(space, "\n"):
		return " "
	case n.Parent.IsBlock() || n.IsBlock() || n.Is("else", "catch_clause", "finally_clause"):
		return "\n"
	case n.Is(".") || strings.HasSuffix(head, "(") || strings.HasSuffix(head, "."):
		return ""
	}
	return " "
}

// Template returns a node of source as a template, with a hole wherever it repeats what one of some holes holds.
// It is nil if the node is too large to recur.
func Template(n *syntax.Node, holes Holes, source string) Run {
	if len(syntax.Leaves(n)) > maxLeaves {
		return nil
	}
	g := &generaliser{source: source}
	var write func(n *syntax.Node) *Pattern
	write = func(n *syntax.Node) *Pattern {
		at := slices.IndexFunc(holes, func(hole []*syntax.Node) bool { return hole != nil && hole[0].Hash == n.Hash })
		if at >= 0 && !namesCallee(n) {
			return &Pattern{Hole: at + 1, Gap: g.gap(n)}
		} else if n.Children == nil {
			return &Pattern{Kind: n.Kind, Text: n.Text, Gap: g.gap(n)}
		}
		p := node(n.Kind)
		for _, child := range n.Children {
			p.Children = append(p.Children, write(child))
		}
		if n.IsMember() && n.Children[0].IsModifier && n.Children[0].Text == "" { // an annotation has a line of its own
			p.Children[1] = p.Children[1].after("\n")
		}
		return p
	}
	return Run{write(n)}
}

// Callee returns the pattern of any call of the same method as a call, or of any creation of the same class.
func Callee(call *syntax.Node) Run {
	p := node(call.Kind)
	for _, child := range call.Children {
		part := &Pattern{Kind: child.Kind}
		switch {
		case child.IsSyntax(), namesCallee(child) && child.Children == nil:
			part.Text = child.Text
		case child.Is("generic_type"):
			part.Children = Run{{Kind: child.Children[0].Kind, Text: child.Children[0].Text}, {Kind: "type_arguments"}}
		case child.Field == "object":
			part = &Pattern{Hole: 1}
		}
		if child.Field == "type" {
			part = part.after(" ")
		}
		p.Children = append(p.Children, part)
	}
	return Run{p}
}
