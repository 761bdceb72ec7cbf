package review

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/index"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/syntax"
	"github.com/ragrev/ragrev-lsp/internal/text"
)

const (
	// Threshold is the confidence below which nothing is said unasked.
	Threshold = 0.06
	// warnFrom is the confidence from which a lesson is a warning.
	warnFrom = 0.2
	// maxRepeats is the most further places that a finding lists.
	maxRepeats = 20
)

// A Scope says which findings are wanted.
type Scope struct {
	// Spans are the parts of the document to review, in order. Nil is all of it.
	Spans []text.Span
	// MinConfidence is nil for the usual threshold.
	MinConfidence *float64
}

// A hit is a match in one of the memories.
type hit struct {
	lesson.Match
	memory     *index.Index
	confidence float64
}

// Check returns the lessons and near copies that a document has not met, in
// order of position. It uses no model and no search, and takes milliseconds.
func (e *Engine) Check(ctx context.Context, doc *Document, scope Scope) ([]Finding, error) {
	defer e.use(ctx)()
	least := Threshold
	if scope.MinConfidence != nil {
		least = *scope.MinConfidence
	}
	file := syntax.New(doc.Path, doc.File)
	var findings []Finding
	for _, group := range byPoint(e.hits(file, scope.Spans, least)) {
		f, err := e.lessonFinding(ctx, doc, group)
		if err != nil {
			return nil, err
		}
		findings = append(findings, f)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return a.Span.Start - b.Span.Start })
	return findings, ctx.Err()
}

// hits returns the matches worth showing: of several that say the same of one
// place, the team's most confident.
func (e *Engine) hits(file *syntax.File, spans []text.Span, least float64) []hit {
	var all []hit
	for _, x := range e.memories() {
		var found []hit
		for _, m := range x.Lessons.Find(file, spans, least) {
			found = append(found, hit{m, x, m.Rule.Confidence})
		}
		slices.SortStableFunc(found, func(a, b hit) int { return cmp.Compare(b.confidence, a.confidence) })
		all = append(all, found...)
	}
	var kept []hit
	byUnit := map[*syntax.Node][]hit{}
	for _, h := range all {
		unit := h.Place.Site.Around(func(n *syntax.Node) bool { return n.Parent.IsBlock() || n.Kind == syntax.LineKind })
		if !slices.ContainsFunc(byUnit[unit], h.repeats) {
			kept, byUnit[unit] = append(kept, h), append(byUnit[unit], h)
		}
	}
	slices.SortStableFunc(kept, func(a, b hit) int { return a.Span.Start - b.Span.Start })
	return kept
}

// repeats reports whether a hit adds nothing to another.
func (h hit) repeats(other hit) bool {
	a, b := h.Place.Site, other.Place.Site
	if h.Mark || other.Mark {
		return a == b && (h.Add != "" && h.Add == other.Add || h.Remove != "" && h.Remove == other.Remove || a.Kind == syntax.LineKind)
	}
	return h.Span == other.Span || a.Overlaps(b.Span) && h.Lesson != other.Lesson && slices.ContainsFunc(h.Gists, func(gist string) bool { return slices.Contains(other.Gists, gist) })
}

// byPoint groups the hits that ask for the same thing of the same kind of place.
func byPoint(hits []hit) [][]hit {
	var groups [][]hit
	place := map[string]int{}
	for _, h := range hits {
		point := h.Gist()
		if h.Mark {
			point += " " + h.Place.Site.Kind
		} else if h.Add == "" || h.memory.Starter {
			point = h.ID
		}
		i, ok := place[point]
		if !ok {
			i, place[point], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], h)
	}
	return groups
}

// lessonFinding reports a group at the first of its most confident places.
func (e *Engine) lessonFinding(ctx context.Context, doc *Document, group []hit) (Finding, error) {
	lead := 0
	for i, h := range group {
		if h.confidence > group[lead].confidence {
			lead = i
		}
	}
	h := group[lead]
	f := Finding{
		Kind: Lesson, Severity: Info, Confidence: h.confidence, Span: doc.firstLine(h.Span),
		Message: text.OneLine(h.Message(), maxMessage), Fix: h.Fix(),
		Starter: h.memory.Starter, Lesson: h.ID, Changes: h.Rule.Tally.Changes,
	}
	if m := doc.File.MemberAt(h.Span.Start); m != nil {
		f.Method = m.Name
	}
	f.ID = findingID(Lesson, h.Gist(), f.Method, strings.Join(strings.Fields(doc.Lines.Text(doc.Lines.Line(h.Span.Start))), ""), strconv.Itoa(0))
	if h.confidence >= warnFrom {
		f.Severity = Warning
	}
	for i, other := range group {
		if i != lead && len(f.Repeats) < maxRepeats {
			f.Repeats = append(f.Repeats, Repeat{doc.firstLine(other.Span), other.Fix()})
		}
	}
	for _, id := range h.Rule.Threads {
		t, err := h.memory.Thread(ctx, id)
		if err != nil {
			return f, err
		} else if t != nil {
			f.Evidence = append(f.Evidence, NewEvidence(t))
		}
	}
	return f, nil
}
