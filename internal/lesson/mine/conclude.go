package mine

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

const (
	// minAgreement is the share of a rule's comments that must use one distinctive word.
	minAgreement = 0.3
	// maxEvidence is how many threads a rule shows.
	maxEvidence = 5
)

// conclude turns candidates into lessons.
func (m *miner) conclude(candidates []*candidate, calibration lesson.Calibration) *lesson.Collection {
	learned := &lesson.Collection{Lessons: []*lesson.Lesson{}, Calibration: calibration}
	m.setConfidences(candidates, calibration)
	boundKnown(candidates)
	for _, c := range candidates {
		for _, l := range c.leaves {
			l.rule.Threads = m.chooseEvidence(c, l)
		}
		c.Trend = m.trend(group{asks: c.asks})
		if c.point != nil {
			c.knownRules()
		} else {
			twin := c.knownTwin()
			for _, l := range c.leaves {
				l.rule.Why = c.why(&l.rule, twin)
				c.Rules = append(c.Rules, l.rule)
			}
			if twin != nil {
				c.Point, c.Opposite = twin.Point, twin.Opposite
				c.borrowFrom(twin)
			}
		}
		learned.Lessons = append(learned.Lessons, &c.Lesson)
	}
	slices.SortStableFunc(learned.Lessons, func(a, b *lesson.Lesson) int { return cmp.Compare(b.Confidence(), a.Confidence()) })
	return learned
}

// finishRules gives a candidate its fixes and its features, and drops the leaves that could not say what they want.
func (m *miner) finishRules(c *candidate) {
	if c.point != nil {
		if !c.isWeighed() {
			c.leaves = nil
		}
		c.Fixes = c.point.Fixes
		for _, l := range c.leaves {
			m.describeRule(c, l)
		}
		return
	}
	c.Category = categorise(c)
	for _, v := range agreedFixes(c.asks) {
		c.Fixes = append(c.Fixes, v.finish())
	}
	if name, ok := strings.CutPrefix(c.Add, "@"); ok {
		c.Import = importFor(name, c.asks)
	}
	hasConcreteFix := slices.ContainsFunc(c.Fixes, func(f lesson.Fix) bool { return countLiterals(f.Before)+len(f.After) > 0 })
	c.leaves = slices.DeleteFunc(c.leaves, func(l *leaf) bool {
		m.describeRule(c, l)
		r := &l.rule
		r.NeedsFix = c.Kind == lesson.Code && !isClearWithoutFix(c, r)
		return r.Features.Agreement < minAgreement || r.NeedsFix && !hasConcreteFix
	})
}

// isClearWithoutFix reports whether a rule can be understood with no edit to show:
// it must be about particular code, and a comment must say the rest.
func isClearWithoutFix(c *candidate, r *lesson.Rule) bool {
	isParticular := countLiterals(c.Shape) > 0 || slices.ContainsFunc(r.Guards, func(g lesson.Guard) bool {
		return !g.Not && g.Subject != facts.Path
	})
	// Deleting what nothing refers to needs no comment to explain it.
	deletesUnused := c.Becomes == lesson.Nothing && slices.ContainsFunc(r.Guards, func(g lesson.Guard) bool {
		return g.Question == "used" && !g.Not && slices.Equal(g.Values, []string{"no"})
	})
	return isParticular && (r.Comment != "" || deletesUnused)
}

func (m *miner) setConfidences(candidates []*candidate, calibration lesson.Calibration) {
	for _, c := range candidates {
		for _, l := range c.leaves {
			m.Ranker.SetConfidence(calibration, &c.Lesson, &l.rule)
		}
	}
}

// chooseEvidence picks threads from different changes: the one quoted, then those that
// show the edit and are most to the point, the newer the better.
func (m *miner) chooseEvidence(c *candidate, l *leaf) []int64 {
	merit := func(a *ask) float64 {
		typical := 0.0
		for _, word := range a.words {
			typical += c.typical[word]
		}
		merit := typical / math.Sqrt(float64(len(a.words)+2)) * m.mildRecencyWeight(a.date)
		if a.unedited {
			return merit - 10
		} else if toSentence(a.text) == l.rule.Comment {
			return merit + 10
		}
		return merit
	}
	var ids []int64
	changes := map[string]bool{}
	for _, a := range slices.SortedStableFunc(slices.Values(l.asks), func(a, b *ask) int { return cmp.Compare(merit(b), merit(a)) }) {
		if !changes[a.change] && len(ids) < maxEvidence {
			changes[a.change], ids = true, append(ids, a.id)
		}
	}
	return ids
}
