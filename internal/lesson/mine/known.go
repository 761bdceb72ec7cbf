package mine

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
)

const (
	// maxKnownLines is the most commented lines among which a known point is looked for. In more, it is there by chance.
	maxKnownLines = 12
	// minTolerated is the weight of the changes that must merge a starter point's nit, with no comment on it, to quieten it.
	minTolerated = 8
	// A known point has few guards to learn, and so needs fewer of the sample's sites.
	maxKnownSites = 600
)

// knownFacts are all that a team's history may add to the guards of a known point.
var knownFacts = []facts.Fact{facts.Test, facts.Access}

// A knownPoint is a lesson that a team need not teach, only ask for.
type knownPoint struct {
	*lesson.Lesson
	matchAt lesson.Matcher
	target  lesson.TargetIndex[*knownPoint]
	askedAs wording
	// reading is that of all its asks.
	reading *reading
	// names are in any code that it matches.
	names []string
}

func knownPoints(lessons []*lesson.Lesson, wordings *wordings) (points []*knownPoint) {
	for _, l := range lessons {
		if l.AskedAs == "" {
			continue
		}
		askedAs, err := wordings.add(l.AskedAs)
		if err != nil {
			continue
		}
		p := &knownPoint{Lesson: l, matchAt: l.Matcher(), askedAs: askedAs, reading: &reading{Request: l.Request}}
		p.target.AddLesson(l, p)
		for _, leaf := range l.Shape.Leaves() {
			if leaf.IsName() && !syntax.Capitalised(leaf.Text) { // a static import leaves out the class
				p.names = append(p.names, leaf.Text)
			}
		}
		points = append(points, p)
	}
	return points
}

// pointsNamedBy returns the known points whose words a thread uses, on code that may have them.
func (m *miner) pointsNamedBy(t *thread.Thread, readings []reading) (named []*knownPoint) {
	if t.Outcome() == thread.Declined || t.EndLine-t.Line >= maxKnownLines {
		return nil
	}
	prose, _ := thread.CutSuggestion(t.Comment)
	if prose == "" {
		prose = t.Comment
	}
	isAskedAs := m.wordings.matcher(prose)
	for _, p := range m.points {
		// Nearly any line has some trait of its layout, so where the edit is known it must be that very one.
		isLayout := p.Kind == lesson.Line && !syntax.IsCommentLabel(p.Remove)
		if isLayout && t.Revision != nil && !slices.ContainsFunc(readings, func(r reading) bool { return r.Kind == lesson.Line && r.Remove == p.Remove }) {
			continue
		}
		hasNames := !slices.ContainsFunc(p.names, func(name string) bool { return !strings.Contains(t.Code, name) })
		if hasNames && isAskedAs(p.askedAs) {
			named = append(named, p)
		}
	}
	return named
}

// knownCandidates returns a candidate for each known point, with the comments that may ask for it.
func (m *miner) knownCandidates() (candidates []*candidate) {
	byPoint := map[*knownPoint]*candidate{}
	for _, p := range m.points {
		c := &candidate{Lesson: *p.Lesson, point: p}
		// What is appended to must not be shared with the point, which outlives this history.
		c.Rules, c.Fixes, c.Guards, c.Aliases, c.Actions = nil, nil, slices.Clip(p.Guards), slices.Clip(p.Aliases), slices.Clip(p.Actions)
		byPoint[p], candidates = c, append(candidates, c)
	}
	for _, comment := range m.comments {
		for _, p := range comment.points {
			byPoint[p].asks = append(byPoint[p].asks, &ask{comment: comment, reading: p.reading, point: p})
		}
	}
	return candidates
}

// locate finds a site of the point on some commented lines. A statement counts as commented on any of its lines.
func (p *knownPoint) locate(f *syntax.File, near text.Span) (site facts.Site, ok bool) {
	// The span reaches the next line, since a comment is often on the annotation or the Javadoc above a declaration.
	reach := text.Span{Start: near.Start, End: near.End + 1}
	if rest := f.Source[min(reach.End, len(f.Source)):]; p.Kind != lesson.Line {
		nextLine, _, _ := strings.Cut(rest, "\n")
		reach.End += len(nextLine)
	}
	p.target.Visit(f, []text.Span{reach}, func(n *syntax.Node, _ *knownPoint) {
		if ok {
			return
		}
		if m, matches := p.matchAt(f, n); matches {
			isAbove := n.IsMember() && f.Doc(n).Start <= near.End && near.End <= m.Span.Start
			startsOn := near.Start <= n.Start && n.Start <= near.End // a body without braces is pointed at by the line before
			if isOn := m.Span.Start <= near.End && near.Start <= m.Span.End; isOn || isAbove || startsOn {
				site, ok = m.Site, true
			}
		}
	})
	return site, ok
}

// isWeighed reports whether a history says enough of a known point to be worth keeping:
// that someone asked or mended, or that the team lives with what the starter memory would flag.
func (c *candidate) isWeighed() bool {
	return c.Tally.Changes > 0 || c.Tally.Unasked > 0 && !c.point.isStarter() || c.isTolerated()
}

func (c *candidate) isTolerated() bool {
	return c.point.isStarter() && c.Category.IsNit() && c.Tally.Changes == 0 && c.Tally.Passed >= minTolerated+c.Tally.Mended
}

// isStarter reports whether a point is shown before anyone asks.
func (p *knownPoint) isStarter() bool { return len(p.Rules[0].Threads) > 0 }

// boundKnown limits the confidences of known points. One of the catalogue stays quiet until it has been asked for
// twice, or once and mended twice more, in any of its lessons. A starter point stays shown unless it is tolerated.
func boundKnown(candidates []*candidate) {
	byPoint := map[string]group{}
	for _, c := range candidates {
		if c.point != nil {
			byPoint[c.Point] = group{asks: append(byPoint[c.Point].asks, c.asks...), passed: append(byPoint[c.Point].passed, c.passed.sites...)}
		}
	}
	for _, c := range candidates {
		if c.point == nil {
			continue
		}
		asked := countChanges(byPoint[c.Point].asks)
		isOn := asked > 0 && asked+countUnasked(byPoint[c.Point])/2 >= minEdited
		for _, l := range c.leaves {
			for _, confidence := range []*float64{&l.rule.Confidence, &l.rule.UnverifiedConfidence} {
				if c.point.isStarter() && !c.isTolerated() {
					*confidence = max(*confidence, rank.Starter)
				} else if !isOn || len(l.asks) == 0 {
					*confidence = rank.Quietened(*confidence)
				}
			}
		}
	}
}

// knownRules gives a candidate a copy of its point's rules, and of their fixes, for each of its leaves.
func (c *candidate) knownRules() {
	c.Fixes = nil
	for _, l := range c.leaves {
		c.AddFixesOfCases(c.point.Fixes)
		for _, known := range c.point.Rules {
			r := l.rule
			r.Guards, r.Comment, r.NeedsFix = slices.Concat(r.Guards, known.Guards), known.Comment, known.NeedsFix
			c.Rules = append(c.Rules, r)
		}
	}
}
