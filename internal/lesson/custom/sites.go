package custom

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// A siteFinder finds the code of every side of some choices. It may be used from several goroutines.
type siteFinder struct {
	targets lesson.TargetIndex[*sideMatcher]
	sides   int
}

type sideMatcher struct {
	choice *choice
	side   *side
	// number is the side's among all.
	number  int
	matchAt lesson.Matcher
	// names, unless there are none, has the name of every node that matches. Most calls are ruled out by that, at far less cost.
	names []string
}

func namesOf(finder *lesson.Lesson) (names []string) {
	for _, g := range finder.Guards {
		isName := g.Question == "spelled" || g.Question == "callee" || g.Question == "code" && finder.Shape[0].Kind == "identifier"
		if isName && g.Subject == facts.Self && !g.Not && g.Regexp == "" {
			for _, value := range g.Values {
				names = append(names, value[strings.LastIndexByte(value, '.')+1:])
			}
			break
		}
	}
	return names
}

// A site is code that takes a side, on a line that is counted from 0.
type site struct {
	side string
	line int
}

func newSiteFinder(all []*choice) *siteFinder {
	s := &siteFinder{}
	for _, c := range all {
		for _, side := range c.sides {
			for _, finder := range side.finders {
				s.targets.Add(finder.Target, &sideMatcher{c, side, s.sides, finder.Matcher(), namesOf(finder)})
			}
			s.sides++
		}
	}
	return s
}

// find returns the sites that start in some spans, or with nil anywhere. It stops at a limit for each side that has a name.
func (s *siteFinder) find(f *syntax.File, lines *text.Lines, spans []text.Span, limit int) map[*choice][]site {
	found, counts := map[*choice][]site{}, make([]int, s.sides)
	s.targets.Visit(f, spans, func(n *syntax.Node, m *sideMatcher) {
		if counts[m.number] == limit || m.names != nil && !slices.Contains(m.names, n.Name()) {
			return
		}
		match, ok := m.matchAt(f, n)
		if !ok || !text.Touches(spans, text.Span{Start: match.Span.Start, End: match.Span.Start + 1}) {
			return
		}
		name := m.side.name
		if m.choice.each == nil {
			counts[m.number]++
		} else if name = match.Site.Answer(*m.choice.each); name == "" {
			return
		}
		found[m.choice] = append(found[m.choice], site{name, lines.Line(match.Span.Start)})
	})
	return found
}
