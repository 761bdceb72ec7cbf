package review

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
)

const (
	// Threshold is the confidence below which nothing is said unasked.
	Threshold = rank.Threshold
	// maxRepeats is the most further occurrences that a finding lists. The next starts a new finding.
	maxRepeats = 50
)

// A Scope says which findings are wanted.
type Scope struct {
	// Spans are the parts of the document to review, in order. Nil is all of it.
	Spans []text.Span
	// Dropped has the names of which the change took away a use, each with the offset
	// where that was. What it thereby left unused is reported, whatever the spans.
	Dropped map[string]int
	// MinConfidence is nil for the usual threshold.
	MinConfidence *float64
	// Dismissed brings back what was dismissed.
	Dismissed bool
	// Baselined brings back what is in the baseline.
	Baselined bool
	// Named says that the user asked for this very file, which no exclusion overrules.
	Named bool
	// SkipFixes saves the time of checking fixes. The findings have none, and are otherwise the same but for IsVerified.
	SkipFixes bool
	// EveryPlace lifts the limit on the places of one lesson in a file.
	EveryPlace bool
	// Recall, unless it is nil, saves the work on what is as it was in the last check that was given it.
	Recall *Recall

	isElsewhere  bool // says that Dropped is of another file, which can have used only what is not private
	dropsAll     bool // takes every name to be in Dropped
	skipAllFixes bool // looks for no fix at all, so confidences may be too low
	unlimited    bool // lifts maxRepeats, maxRewrites and maxReparsed

	recalling *recalling // is set for the time of a check
}

func (s Scope) threshold() float64 {
	if s.MinConfidence == nil {
		return Threshold
	}
	return *s.MinConfidence
}

// floor is the least confidence that is looked at. What is below the threshold can still stand for a site.
func (s Scope) floor() float64 { return min(s.threshold(), Threshold) }

func (s Scope) shown(hits []hit) []hit {
	return slices.DeleteFunc(hits, func(h hit) bool { return h.isSilenced || h.confidence < s.threshold() })
}

// Check returns the lessons and near copies that a document has not met, in
// order of position. It uses no model and no index search, and takes milliseconds.
func (e *Engine) Check(ctx context.Context, doc *Document, scope Scope) ([]Finding, error) {
	if !scope.Named && e.LeavesOut(doc.Path, doc.File.Source) {
		return nil, nil
	}
	findings, err := e.checkFile(ctx, doc, scope)
	if err != nil {
		return nil, err
	}
	elsewhere, err := e.leftUnusedElsewhere(ctx, doc, scope)
	findings = append(findings, elsewhere...)
	slices.SortStableFunc(findings, func(a, b Finding) int { return a.Span.Start - b.Span.Start })
	return findings, err
}

func (e *Engine) checkFile(ctx context.Context, doc *Document, scope Scope) ([]Finding, error) {
	rules := e.rules()
	scope.MinConfidence = cmp.Or(scope.MinConfidence, rules.MinConfidence)
	defer e.acquireIndex(ctx)()
	e.warnOfUnknownLessons(rules)
	suppressor := e.suppressor(doc, scope)
	scope.recalling = scope.Recall.start(e.team)
	defer scope.Recall.finish(scope.recalling)
	hits := e.hits(ctx, doc, scope, suppressor)
	copies, err := e.copies(ctx, doc, scope, suppressor, hits)
	if err != nil {
		return nil, err
	}
	var findings []Finding
	evidence := &e.written().evidence
	for _, group := range groupByRequest(scope.shown(hits)) {
		for folded := range slices.Chunk(group, scope.mostFolded(group)) {
			f, err := lessonFinding(ctx, doc, folded, evidence)
			if err != nil {
				return nil, err
			}
			f.Severity = cmp.Or(f.Severity, rules.severityOf(f.Category), Warning)
			findings = append(findings, f)
		}
	}
	for _, f := range copies {
		f.Severity = cmp.Or(rules.severityOf(f.Category), f.Severity)
		findings = append(findings, f)
	}
	return findings, ctx.Err()
}

// EveryOccurrence is Check without its limits on repeats and on fixes. Each finding is one occurrence.
func (e *Engine) EveryOccurrence(ctx context.Context, doc *Document, scope Scope) ([]Finding, error) {
	scope.unlimited = true
	findings, err := e.Check(ctx, doc, scope)
	var occurrences []Finding
	for _, f := range findings {
		occurrences = append(occurrences, f.Occurrences()...)
	}
	return occurrences, err
}

// groupByRequest groups the hits that ask for the same thing of the same kind of code, each group in
// order of position. The surest start the groups, so that a less sure one never parts or joins two.
func groupByRequest(hits []hit) [][]*hit {
	surestFirst := make([]*hit, len(hits))
	for i := range hits {
		surestFirst[i] = &hits[i]
	}
	slices.SortStableFunc(surestFirst, func(a, b *hit) int { return cmp.Compare(b.confidence, a.confidence) })
	var groups [][]*hit
	for _, h := range surestFirst {
		i := slices.IndexFunc(groups, func(group []*hit) bool { return h.joins(group[0]) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], h)
	}
	for _, group := range groups {
		slices.SortStableFunc(group, byPosition)
	}
	return groups
}

func (h *hit) joins(first *hit) bool {
	if h.category != first.category || h.Lesson == first.Lesson {
		return h.category == first.category
	}
	isWritten := h.Origin == lesson.FromRule || first.Origin == lesson.FromRule
	return !h.memory.Starter && !isWritten && h.request.Same(first.request) && h.Action() == first.Action()
}

// mostFolded returns how many of a group's hits one finding may stand for. A second bug must be as visible as the first.
func (s Scope) mostFolded(group []*hit) int {
	switch {
	case !group[0].category.IsNit():
		return 1
	case s.unlimited:
		return len(group)
	}
	return 1 + maxRepeats
}

// lessonFinding reports a group at the first of its most confident hits. It has
// a severity only if the team gave one to a lesson of the group. Each rule's evidence is read once.
func lessonFinding(ctx context.Context, doc *Document, group []*hit, evidence *sync.Map) (f Finding, err error) {
	lead := 0
	for i, h := range group {
		if h.confidence > group[lead].confidence {
			lead = i
		}
	}
	h := group[lead]
	f = Finding{
		ID: h.id, Aliases: h.aliases, Kind: Lesson, Category: h.category, Severity: h.severity, Confidence: h.confidence, Span: doc.firstLine(h.Span), Method: h.location.Member,
		Message: text.OneLine(h.Message(), maxMessage), Fix: h.offer.Edits, Caution: h.offer.Caution, Footprint: h.offer.Footprint,
		Starter: h.memory.Starter, Lesson: h.ID, Changes: h.Tally.Changes, Support: text.OneLine(h.Support(), maxMessage), Learned: h.Lesson, Rule: h.Rule, IsVerified: h.offer.IsEvidence,
		Dismissed: h.isDismissed, request: h.request, location: h.location,
	}
	for i, other := range group {
		f.Severity = cmp.Or(f.Severity, other.severity)
		if i != lead {
			f.Repeats = append(f.Repeats, Repeat{
				ID: other.id, Aliases: other.aliases, Span: doc.firstLine(other.Span), Message: text.OneLine(other.Message(), maxMessage),
				Fix: other.offer.Edits, Caution: other.offer.Caution, Footprint: other.offer.Footprint, dismissed: other.isDismissed, location: other.location,
			})
		}
	}
	if known, isKnown := evidence.Load(h.Rule); isKnown {
		f.Evidence, _ = known.([]Evidence)
	} else if f.Evidence, err = evidenceOf(ctx, h.memory, h.Rule); err == nil {
		evidence.Store(h.Rule, slices.Clip(f.Evidence))
	}
	return f, err
}
