// Package pattern describes edits to syntax trees in general terms. It finds
// the edits between two versions of some code, generalises each into a pattern
// with holes and a template, matches patterns and fills templates. It does not
// judge which edits are worth repeating.
package pattern

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// A Pattern matches one node, or with Many a run of siblings. What it leaves
// unset is not compared.
type Pattern struct {
	Kind     string `json:"kind,omitempty"`
	Text     string `json:"text,omitempty"`
	Children Run    `json:"children,omitempty"`
	// Hole numbers what is matched, from 1. Holes of one number match equal code.
	Hole int  `json:"hole,omitempty"`
	Many bool `json:"many,omitempty"`
	// Gap is what comes before a leaf or a hole when it is written: "", " " or "\n".
	Gap string `json:"gap,omitempty"`
}

// IsName reports whether the pattern is one particular name of a variable, method or type.
func (p *Pattern) IsName() bool {
	return p.Text != "" && (p.Kind == "identifier" || p.Kind == "type_identifier")
}

// IsWildcard reports whether a leaf matches any code of its kind, and does not keep it.
func (p *Pattern) IsWildcard() bool { return p.Text == "" && p.Hole == 0 }

// A Run matches consecutive siblings.
type Run []*Pattern

// Holes holds what each hole matched, the first at 0.
type Holes [][]*syntax.Node

const usualHoles = 3

// Match matches the run against a node and the siblings after it, and returns
// the nodes that it covers, or nil.
func (r Run) Match(n *syntax.Node) (covered []*syntax.Node, holes Holes) {
	if n.Parent == nil || len(r) == 0 {
		return nil, nil
	}
	siblings := n.Parent.Children[n.Index:]
	if count := holes.match(r, siblings, false); count > 0 {
		return siblings[:count], holes
	}
	return nil, nil
}

// match returns how many of the nodes the run covers, or -1. With whole, it must cover all.
func (h *Holes) match(r Run, nodes []*syntax.Node, whole bool) int {
	if len(r) == 0 {
		if whole && len(nodes) > 0 {
			return -1
		}
		return 0
	}
	least, most := 1, min(1, len(nodes))
	if r[0].Many {
		most = slices.IndexFunc(nodes, (*syntax.Node).IsSyntax)
		if most < 0 {
			most = len(nodes)
		}
		if len(r) == 1 {
			least = max(most, 1)
		}
	}
	for count := least; count <= most; count++ {
		saved := *h
		if count < most { // the next count starts afresh
			*h = slices.Clone(saved)
		}
		if h.matchOne(r[0], nodes[:count]) {
			if rest := h.match(r[1:], nodes[count:], whole); rest >= 0 {
				return count + rest
			}
		}
		*h = saved
	}
	return -1
}

func (h *Holes) matchOne(p *Pattern, nodes []*syntax.Node) bool {
	n := nodes[0]
	switch {
	case p.Kind != "" && p.Kind != n.Kind, p.Text != "" && p.Text != n.Text, p.Kind == "" && n.IsSyntax():
		return false
	case p.Children != nil:
		return h.match(p.Children, n.Children, true) >= 0
	case p.Hole == 0:
		return true
	case p.Hole <= len(*h) && (*h)[p.Hole-1] != nil:
		return Equal((*h)[p.Hole-1], nodes)
	}
	if *h == nil {
		*h = make(Holes, 0, usualHoles)
	}
	for len(*h) < p.Hole {
		*h = append(*h, nil)
	}
	(*h)[p.Hole-1] = nodes
	return true
}

// Equal reports whether two runs of nodes are the same code.
func Equal(a, b []*syntax.Node) bool {
	return slices.EqualFunc(a, b, func(x, y *syntax.Node) bool { return x.Hash == y.Hash })
}

// Leaves returns the patterns that have no children, in order.
func (r Run) Leaves() Run { return r.appendLeaves(nil) }

func (r Run) appendLeaves(leaves Run) Run {
	for _, p := range r {
		if p.Children == nil {
			leaves = append(leaves, p)
		}
		leaves = p.Children.appendLeaves(leaves)
	}
	return leaves
}

// String writes the run as code, with "$1" for a hole and "…" for anything.
func (r Run) String() string {
	var out strings.Builder
	for i, leaf := range r.Leaves() {
		if i > 0 && leaf.Gap != "" {
			out.WriteByte(' ')
		}
		out.WriteString(leaf.token())
	}
	return out.String()
}

func (p *Pattern) token() string {
	switch {
	case p.Many:
		return "$" + strconv.Itoa(p.Hole) + "…"
	case p.Hole > 0:
		return "$" + strconv.Itoa(p.Hole)
	case p.Text != "":
		return p.Text
	case p.Kind == "argument_list":
		return "(…)"
	case p.Kind == "string_literal":
		return `"…"`
	case p.Kind == "block":
		return "{…}"
	}
	return "…"
}

// Key is equal for runs that match the same code, however they are spaced.
func (r Run) Key() string {
	var out strings.Builder
	r.writeKey(&out)
	return out.String()
}

func (r Run) writeKey(out *strings.Builder) {
	for _, p := range r {
		if p.Text == "" {
			out.WriteString(p.Kind)
		}
		if p.Children != nil {
			out.WriteByte('[')
			p.Children.writeKey(out)
			out.WriteByte(']')
		} else {
			out.WriteString(p.token())
		}
		out.WriteByte(' ')
	}
}
