package mine

import (
	"math"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// tally counts a group's evidence by change, since one author's habit or one
// reviewer's pass over a file is a single observation.
func (m *miner) tally(c *candidate, g group) lesson.Tally {
	var t lesson.Tally
	changes, reviewers := map[string]bool{}, map[string]bool{}
	for _, a := range g.asks { // newest first
		if a.reviewer != "" {
			reviewers[a.reviewer] = true
		}
		t.First = a.date
		if t.Last.IsZero() {
			t.Last = a.date
		}
		if !changes[a.change] {
			changes[a.change] = true
			t.Asked += m.recencyWeight(a.date)
		}
	}
	t.Changes, t.Reviewers = len(changes), len(reviewers)

	t.Unasked = countUnasked(g)
	t.Passed = m.sampleScale * c.passed.weighChanges(g.passed, func(s *sampledSite) bool { return !s.dropped })
	t.Mended = m.sampleScale * c.passed.weighChanges(g.passed, func(s *sampledSite) bool { return s.mended })
	t.Complied = m.sampleScale * c.complied.weighChanges(g.complied, func(*sampledSite) bool { return true })
	return t
}

// countUnasked counts the changes that were seen to make a group's edit, and were not asked to.
func countUnasked(g group) int {
	changes := map[string]bool{}
	for _, site := range g.passed {
		if site.mended {
			changes[site.change.Name] = true
		}
	}
	for _, a := range g.asks {
		delete(changes, a.change)
	}
	return len(changes)
}

// weighChanges returns the weight of the changes that have one of a stream's sites of some sort.
func (s *stream) weighChanges(sites []*sampledSite, counts func(*sampledSite) bool) (sum float64) {
	var last *sampledChange // a change's sites are consecutive
	for _, site := range sites {
		if counts(site) && site.change != last {
			last, sum = site.change, sum+site.change.weight/s.searched
		}
	}
	return sum
}

// weighSites is like weighChanges, but counts each merged site.
func (s *stream) weighSites(sites []*sampledSite) (sum float64) {
	for _, site := range sites {
		if !site.dropped {
			sum += site.change.weight / s.searched
		}
	}
	return sum
}

// trend says whether a request has more or less than its share of the newest comments.
func (m *miner) trend(g group) lesson.Trend {
	cut := m.heldBackFrom()
	newer, _ := partition(g.asks, func(a *ask) bool { return a.date.After(cut) })
	n := float64(countChanges(g.asks))
	// Chance alone moves a count by about its square root.
	excess := (float64(countChanges(newer)) - heldBackShare*n) / math.Sqrt(n*heldBackShare*(1-heldBackShare))
	switch {
	case cut.IsZero(), n == 0:
		return ""
	case excess > 1.5:
		return lesson.Rising
	case excess < -1.5:
		return lesson.Fading
	}
	return lesson.Steady
}
