package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

const (
	// maxMatches is how many of a rule's matches in one file are looked at.
	maxMatches = 1000
	// maxRewrites is how many of them get a fix that takes a parse of their member to check, and
	// maxReparsed the most bytes that those parses may come to.
	maxRewrites, maxReparsed = 20, 4 << 20
)

// A hit is a match in one of the memories.
type hit struct {
	lesson.Match
	memory     *index.Index
	confidence float64
	offer      lesson.Offer
	category   lesson.Category
	severity   Severity // empty unless the team chose one

	// A hit that is silenced still stands for its site, so that a like lesson or a near copy does not take over.
	isSilenced, isDismissed bool

	id       string
	aliases  []string
	unit     *syntax.Node
	request  suppress.Request
	location suppress.Location
}

// hits returns one match for each thing to say of a site, in order of code, from the scope's floor up.
// Which one that is never depends on the threshold, so a lower threshold only adds.
func (e *Engine) hits(ctx context.Context, doc *Document, scope Scope, suppressor *suppressor) []hit {
	file, world := syntax.New(doc.Path, doc.File), e.worldOf(ctx, doc)
	file.Dropped = scope.hasDropped
	types.Attach(file, world)
	var candidates []*hit
	written, muted := e.written(), e.mutedLessons()
	for _, x := range e.lessonMemories(written) {
		candidates = append(candidates, e.hitsIn(ctx, x, written, file, world, scope, suppressor)...)
	}
	slices.SortStableFunc(candidates, func(a, b *hit) int {
		return cmp.Or(cmp.Compare(a.precedence(muted), b.precedence(muted)), cmp.Compare(b.confidence, a.confidence))
	})

	var kept []*hit
	keptAt, mutedAt := map[*syntax.Node][]*hit{}, map[*syntax.Node][]*hit{}
	for _, h := range candidates {
		h.severity = cmp.Or(suppressor.rules.severityOfLesson(h.Lesson), written.severityOf(h.Lesson))
		switch j := slices.IndexFunc(keptAt[h.unit], h.duplicates); {
		case muted[h.Lesson]:
			mutedAt[h.unit] = append(mutedAt[h.unit], h)
			if scope.Dismissed {
				kept = append(kept, h)
			}
		case slices.ContainsFunc(mutedAt[h.unit], h.repeatsRequestOf): // it is muted too
		case j >= 0:
			keptAt[h.unit][j].absorb(h)
		default:
			keptAt[h.unit], kept = append(keptAt[h.unit], h), append(kept, h)
		}
	}

	slices.SortStableFunc(kept, byPosition)
	hits := make([]hit, len(kept))
	for i, h := range kept {
		hits[i] = *h
	}
	return withoutUsedElsewhere(world, doc, hits)
}

func byPosition(a, b *hit) int { return a.Span.Start - b.Span.Start }

// precedence is lower for the hit that decides what is said of a site: first one that is
// muted, then the team's, then the starter memory's, and last whatever is below the usual threshold.
func (h *hit) precedence(muted map[*lesson.Lesson]bool) int {
	isSure := h.confidence >= Threshold
	return slices.Index([]bool{isSure && muted[h.Lesson], isSure && !h.memory.Starter, isSure, true}, true)
}

// absorb has a hit stand for its duplicate too. What the team set for the duplicate, and what is
// known of it, outlasts the day on which another lesson is learned for the same sites.
func (h *hit) absorb(duplicate *hit) {
	if h.confidence >= Threshold && duplicate.confidence < Threshold {
		return
	}
	h.severity = cmp.Or(h.severity, duplicate.severity)
	h.confidence = max(h.confidence, duplicate.confidence)
	if duplicate.repeatsRequestOf(h) {
		h.category = lesson.Graver(h.category, duplicate.category)
	}
}

// hitsIn returns one memory's matches.
func (e *Engine) hitsIn(ctx context.Context, x *index.Index, written *written, file *syntax.File, world decl.World, scope Scope, suppressor *suppressor) []*hit {
	var found []*hit
	doc := suppressor.doc
	tried, isLeftOut := map[*lesson.Rule]int{}, map[*lesson.Lesson]bool{}
	matches, names := matchesIn(written.toMatch(x), file, scope), namesOf(doc)
	rewrites := min(maxRewrites, maxReparsed/max(len(doc.File.Source), 1))
	for _, m := range matches {
		if ctx.Err() != nil {
			break
		}
		if tried[m.Rule] == maxMatches && !scope.EveryPlace {
			e.warn("%s is past the limit of 1,000 places for one lesson; the rest are left out", doc.Path)
			continue
		}
		if _, known := isLeftOut[m.Lesson]; !known {
			isLeftOut[m.Lesson] = isTooNew(m.MinRelease(), world) || written.leavesOut(m.Lesson, doc.Path) || x.Starter && e.teamOpposes(m.Lesson)
		}
		if isLeftOut[m.Lesson] || isDatedByNewClass(m, scope, matches) {
			continue
		}
		tried[m.Rule]++
		h := &hit{Match: m, memory: x, confidence: m.Rule.UnverifiedConfidence, category: m.Category, unit: unitOf(m.Site.Node), request: requestOf(m.Lesson)}
		h.identify(doc, names)
		suppressor.judge(h)
		isAffordable := m.Kind != lesson.Code || scope.unlimited || tried[m.Rule] <= rewrites
		if isAffordable && !scope.skipAllFixes {
			h.offer = scope.offer(h)
		}
		if h.offer.IsEvidence {
			h.confidence = m.Rule.Confidence
		}
		if h.confidence >= scope.floor() {
			found = append(found, h)
		}
	}
	return found
}

// offer checks no fix that will not be shown.
func (s Scope) offer(h *hit) lesson.Offer {
	m := h.Match
	if !s.SkipFixes && !h.isSilenced {
		return m.Offer()
	}
	return lesson.Offer{IsEvidence: m.Rule.Confidence != m.Rule.UnverifiedConfidence && m.IsEvidence()}
}

// isDatedByNewClass reports whether a match asks a member for @since although its class, which is
// new too, has that tag or is asked for it. No other tag of a class speaks for its members.
func isDatedByNewClass(m lesson.Match, scope Scope, matches []lesson.Match) bool {
	class := m.Site.Node.Class()
	if m.Add != syntax.TagPrefix+"@since" || !class.IsType() || !text.Touches(scope.Spans, class.NameNode().Span) {
		return false
	}
	return slices.Contains(m.Site.File.Labels(class), m.Add) ||
		slices.ContainsFunc(matches, func(other lesson.Match) bool {
			isShownToo := other.Rule.Confidence >= min(Threshold, m.Rule.Confidence)
			return isShownToo && other.Site.Node == class && (other.Add == m.Add || other.Add == syntax.DocLabel)
		})
}

// duplicates reports whether a hit adds nothing to another.
func (h *hit) duplicates(other *hit) bool {
	if h.Origin == lesson.FromRule && other.Origin == lesson.FromRule && h.Lesson != other.Lesson {
		return false // the team wrote both
	}
	if MakeSamePoint(h.Lesson, other.Lesson) && h.Span.Overlaps(other.Span) {
		return true
	}
	if h.Kind != lesson.Code || other.Kind != lesson.Code {
		return h.AsksSameAs(other.Match) || h.Kind == lesson.Line && h.Site.Node == other.Site.Node
	}
	areTwoCustoms := h.Origin == lesson.FromCustom && other.Origin == lesson.FromCustom && h.Point != other.Point // as on a class's access and its name
	return h.Span == other.Span && !areTwoCustoms || h.Lesson != other.Lesson && h.AsksSameAs(other.Match)
}

// repeatsRequestOf is stricter than duplicates: pointing at the same code, or sharing a token with the other's edit, is not enough.
func (h *hit) repeatsRequestOf(other *hit) bool {
	return h.AsksSameAs(other.Match) && (h.Site.Node == other.Site.Node || suppress.Dismissal{Request: other.request}.Silences(h.request))
}

// teamOpposes reports whether the team's reviews, customs or migrations ask for the opposite of a starter lesson.
func (e *Engine) teamOpposes(l *lesson.Lesson) bool {
	return e.team != nil && slices.ContainsFunc(e.team.Lessons.Lessons, func(own *lesson.Lesson) bool {
		isSettled := own.Tally.Changes > 1 || own.Origin == lesson.FromCustom || own.Origin == lesson.FromMigration && own.Confidence() >= Threshold
		return !own.Retired && isSettled && own.Opposes(l)
	})
}

// teamsCopyOf returns a starter lesson as the team's memory has it, with the team's own evidence, or nil.
func (e *Engine) teamsCopyOf(l *lesson.Lesson) *lesson.Lesson {
	if e.team == nil || l.Origin != lesson.FromExamples {
		return nil
	}
	if i := slices.IndexFunc(e.team.Lessons.Lessons, func(own *lesson.Lesson) bool { return own.ID == l.ID && own.Origin == l.Origin }); i >= 0 {
		return e.team.Lessons.Lessons[i]
	}
	return nil
}
