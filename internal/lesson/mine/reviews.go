package mine

import (
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
)

// In a history of fewer than smallHistory comments, two changes are enough: chance
// makes far fewer pairs there, and the ranking still discounts them.
const smallHistory = 1000

// requiredChanges is how many changes make a lesson.
func (m *miner) requiredChanges() int {
	if len(m.comments) < smallHistory {
		return minEdited
	}
	return minChanges
}

// silentChangeWeight is how much a change counts that drew no comment. It is low, since such a change may have had no real review.
const silentChangeWeight = 0.2

// describeRule gives a leaf's rule its comment, and the features that need no other candidate.
func (m *miner) describeRule(c *candidate, l *leaf) {
	r := &l.rule
	r.Features.AskRate = rank.AskRate(r.Tally)
	r.Features.MendRate, r.Features.Searched = rank.MendRate(r.Tally), rank.Searched(r.Guards)
	r.Features.ComplianceRate = rank.Neutral
	if c.Kind != lesson.Code || len(c.complied.sites) > 0 { // most rewritten code no longer matches its target
		r.Features.ComplianceRate = rank.ComplianceRate(&c.Lesson, c.complied.weighSites(l.complied), c.passed.weighSites(l.passed))
	}
	if c.point != nil { // its comments were chosen by their words
		r.Features.Agreement = 1
		return
	}
	r.Features.Agreement = m.agreement(c, l.asks)
	// For a modifier, the edit itself is clearer than any comment, which may be the bare word.
	if c.Kind != lesson.Declaration {
		r.Comment = m.clearestComment(c, l.asks)
	}
}

// compare sets what depends on the other candidates, and removes duplicates.
func (m *miner) compare(candidates []*candidate) []*candidate {
	shareExemptions(candidates)
	retireOpposed(candidates)
	m.setConfidences(candidates, rank.Uncalibrated)
	return m.removeDuplicates(candidates)
}
