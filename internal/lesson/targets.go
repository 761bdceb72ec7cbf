package lesson

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// A TargetIndex finds, for a node, the few of many targets that it could be.
type TargetIndex[T any] struct {
	// A target that has no kind is filed by its parent's. With neither, it is any declaration that has modifiers.
	byKind, byParent map[string][]filed[T]
	modified         []filed[T]
}

// A filed value has what rules out most nodes at little cost.
type filed[T any] struct {
	// words are all in a node that matches. Of names, unless there are none, one is its callName or, for a line, one of its traits.
	words syntax.Words
	names []string
	value T
}

// Add files a value under a target.
func (s *TargetIndex[T]) Add(target Target, value T) { s.add(target, nil, value) }

// AddLesson files a value under a lesson's target. It need not be visited where the lesson cannot match.
func (s *TargetIndex[T]) AddLesson(l *Lesson, value T) { s.add(l.Target, l.names(), value) }

func (s *TargetIndex[T]) add(target Target, names []string, value T) {
	if s.byKind == nil {
		s.byKind, s.byParent = map[string][]filed[T]{}, map[string][]filed[T]{}
	}
	entry := filed[T]{target.Shape[0].Words(), names, value}
	switch parent, _, _ := strings.Cut(target.Role, "."); {
	case target.Shape[0].Kind != "":
		s.byKind[target.Shape[0].Kind] = append(s.byKind[target.Shape[0].Kind], entry)
	case parent != "":
		s.byParent[parent] = append(s.byParent[parent], entry)
	default:
		s.modified = append(s.modified, entry)
	}
}

// Visit calls visit for each node that touches one of the spans, which are in
// order, with each value that is filed under a target that it could be. Nil spans are the whole file.
func (s *TargetIndex[T]) Visit(f *syntax.File, spans []text.Span, visit func(*syntax.Node, T)) {
	for _, n := range f.Root.Children {
		s.visitNodes(n, spans, visit)
	}
	s.visitLines(f, spans, visit)
}

func (s *TargetIndex[T]) visitNodes(n *syntax.Node, spans []text.Span, visit func(*syntax.Node, T)) {
	if s.visitNode(n, spans, visit) {
		for _, child := range n.Children {
			s.visitNodes(child, spans, visit)
		}
	}
}

// visitNode reports whether what is below the node is to be visited too.
func (s *TargetIndex[T]) visitNode(n *syntax.Node, spans []text.Span, visit func(*syntax.Node, T)) bool {
	isNoCode := n.IsSyntax() && !n.IsEmptyStatement() || n.Kind == "ERROR"
	if isNoCode || spans != nil && !text.Touches(spans, n.Span) {
		return false
	}
	visitEach(s.byKind[n.Kind], n, visit)
	if len(s.byParent) > 0 && !n.IsSyntax() {
		visitEach(s.byParent[n.Parent.Kind], n, visit)
	}
	if len(s.modified) > 0 && len(n.Modifiers()) > 0 {
		visitEach(s.modified, n, visit)
	}
	return true
}

func (s *TargetIndex[T]) visitLines(f *syntax.File, spans []text.Span, visit func(*syntax.Node, T)) {
	entries := s.byKind[syntax.LineKind]
	if entries == nil {
		return
	}
	for _, line := range f.Lines() {
		if !text.Touches(spans, text.Span{Start: line.Start, End: line.End + 1}) {
			continue
		}
		for i := range entries {
			if names := entries[i].names; names == nil || findTrait(f, line, names[0]) != nil {
				visit(line, entries[i].value)
			}
		}
	}
}

func visitEach[T any](entries []filed[T], n *syntax.Node, visit func(*syntax.Node, T)) {
	name := ""
	for i := range entries {
		entry := &entries[i]
		if !n.Words.MayHave(entry.words) {
			continue
		}
		if entry.names != nil && name == "" {
			name = callName(n)
		}
		if entry.names == nil || slices.Contains(entry.names, name) {
			visit(n, entry.value)
		}
	}
}

// callName returns a node's name, or that of a statement's expression.
func callName(n *syntax.Node) string {
	if n.Kind == "expression_statement" && len(n.Children) > 0 {
		for n = n.Children[0]; n.Is("parenthesized_expression") && len(n.Children) == 3; {
			n = n.Children[1]
		}
	}
	return n.Name()
}

// names returns the trait that the lesson removes from a line, or the callNames to which a guard confines it, or nil.
func (l *Lesson) names() []string {
	top, parts := l.Shape[0], l.Shape[0].Children
	holeAt := func(i int) string { return "$" + strconv.Itoa(parts[i].Hole) }
	var naming []facts.Fact
	switch {
	case l.Kind == Line && l.Remove != "":
		return []string{l.Remove}
	case top.Kind == "" || top.Kind == syntax.LineKind || slices.ContainsFunc(parts, func(p *pattern.Pattern) bool { return p.Many }):
	case top.Kind == "expression_statement":
		if len(parts) > 0 {
			naming = []facts.Fact{{Subject: holeAt(0), Question: "spelled"}}
		}
	case top.Kind == "method_invocation" && len(parts) >= 2:
		naming = []facts.Fact{{Subject: facts.Self, Question: "spelled"}, {Subject: holeAt(len(parts) - 2), Question: "code"}}
	default:
		naming = []facts.Fact{{Subject: facts.Self, Question: "spelled"}}
	}
	for _, g := range l.Guards {
		if !g.Not && g.Regexp == "" && !slices.Contains(g.Values, "") && slices.Contains(naming, g.Fact) {
			return g.Values
		}
	}
	return nil
}
