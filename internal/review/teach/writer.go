package teach

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// A writer spells a pattern and its template as a rule's file does. A pattern's hole may be any node, but
// a file's only one that Java could have a name in place of, so the others are opened up into their parts.
type writer struct {
	// matched is what the pattern's holes hold, and holes what those that were written do.
	matched, holes pattern.Holes
	// whole is a call that the pattern has for a hole although it is all that there is to look for, or nil.
	whole *syntax.Node

	out   strings.Builder
	depth int
}

func (w *writer) write(run pattern.Run) string {
	w.out.Reset()
	for _, leaf := range run.Leaves() {
		if leaf.Hole == 0 {
			w.token(leaf.Gap, strings.ReplaceAll(pattern.Run{leaf}.String(), "…", "..."), leaf.Text)
		} else {
			w.hole(leaf.Gap, w.matched[leaf.Hole-1])
		}
	}
	return w.out.String()
}

// token writes a token's own text, or else its stand-in.
func (w *writer) token(gap, standIn, own string) {
	if own == "}" {
		w.depth--
	}
	if w.out.Len() > 0 && own != ")" && own != "," && own != ";" { // before which a space is only a slip
		w.out.WriteString(strings.Replace(gap, "\n", "\n"+strings.Repeat("    ", max(w.depth, 0)), 1))
	}
	if own == "{" {
		w.depth++
	}
	if own == "" {
		own = standIn
	}
	w.out.WriteString(own)
}

func (w *writer) hole(gap string, nodes []*syntax.Node) {
	n, form := nodes[0], ""
	switch {
	case n == w.whole, n.Is("parenthesized_expression"):
	case n.Is("block"):
		w.token(gap, "", "{")
		if len(n.Children) > 2 {
			w.numbered("\n", "$%d...", n.Children[1:len(n.Children)-1])
		}
		w.token("\n", "", "}")
		return
	case n.IsStatement() && n.Parent.IsBlock():
		form = "$%d..."
	case n.IsStatement():
		form = "$%d;"
	case n.Is("argument_list") && len(n.Children) > 3: // one argument stays one, since with more it is often another overload
		form = "($%d...)"
	case n.Is("type_arguments") && len(n.Children) > 2:
		form = "<$%d...>"
	case n.Is("identifier") && !n.IsVariableName() && n.Field == "name" && !n.Parent.Is("variable_declarator"):
	case w.isCallee(n):
	case isExpression(n), n.Is("type_identifier", "generic_type", "array_type", "integral_type", "floating_point_type", "boolean_type", "scoped_type_identifier"):
		form = "$%d"
	}
	if form != "" {
		w.numbered(gap, form, nodes)
		return
	}
	for _, n := range nodes {
		if n.Children == nil {
			w.token(gap, "", n.Text)
		}
		for i, child := range n.Children {
			if i > 0 {
				gap = map[bool]string{true: " "}[child.Start > n.Children[i-1].End]
			}
			w.hole(gap, []*syntax.Node{child})
		}
	}
}

// isCallee reports whether a node is the class that the whole call creates or is made on.
func (w *writer) isCallee(n *syntax.Node) bool {
	namesClass := n.Field == "type" || n.Field == "object" && syntax.Capitalised(n.Text)
	isRawType := n.Parent.Is("generic_type") && n.Index == 0
	return n.Parent == w.whole && namesClass || isRawType && w.isCallee(n.Parent)
}

func (w *writer) numbered(gap, form string, nodes []*syntax.Node) {
	i := slices.IndexFunc(w.holes, func(hole []*syntax.Node) bool { return pattern.Equal(hole, nodes) })
	if i < 0 {
		i, w.holes = len(w.holes), append(w.holes, nodes)
	}
	w.token(gap, fmt.Sprintf(form, i+1), "")
}
