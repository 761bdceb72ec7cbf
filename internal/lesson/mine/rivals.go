package mine

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
)

// retireOpposed discounts a request whose opposite is also made. It retires it once
// the opposite is asked for more, and the merged code has gone that way too.
func retireOpposed(candidates []*candidate) {
	for _, c := range candidates {
		against, followed := 0.0, 0.0
		for _, other := range candidates {
			if other != c && other.Tally.Asked > 0 && c.Opposes(&other.Lesson) {
				// What passed the opposite request is in the form that this one asks for.
				against, followed = max(against, other.Tally.Asked), max(followed, leastPassed(other, candidates))
			}
		}
		isSettled := against > 0 && followed > leastPassed(c, candidates)
		for _, l := range c.leaves {
			if l.rule.Features.ComplianceRate > rank.FirmCompliance {
				isSettled = true
			} else if against > 0 {
				l.rule.Features.DisputeRate = against / max(against, c.Tally.Asked)
			}
		}
		c.Retired = against > c.Tally.Asked && !isSettled
	}
	retireDuplicates(candidates)
}

// leastPassed returns what passed the narrowest description of a candidate's requests. A wide one, such
// as "any block" for the braces of an `if`, also counts code that nobody would ask about.
func leastPassed(c *candidate, candidates []*candidate) float64 {
	least, comments := c.Tally.Passed, map[*comment]bool{}
	if c.Kind != lesson.Code || c.point != nil {
		return least
	}
	for _, a := range c.asks {
		comments[a.comment] = true
	}
	for _, other := range candidates {
		shared := 0
		for _, a := range other.asks {
			if comments[a.comment] {
				shared++
			}
		}
		if other.Kind == lesson.Code && float64(shared) >= (1-noiseShare)*float64(len(c.asks)) {
			least = min(least, other.Tally.Passed)
		}
	}
	return least
}

// retireDuplicates retires the other descriptions of a retired rewrite.
func retireDuplicates(candidates []*candidate) {
	rewrites := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.Kind != lesson.Code || c.point != nil })
	retired := map[*comment]bool{}
	for _, c := range rewrites {
		for _, a := range c.asks {
			retired[a.comment] = retired[a.comment] || c.Retired
		}
	}
	for _, c := range rewrites {
		current := slices.DeleteFunc(slices.Clone(c.asks), func(a *ask) bool { return retired[a.comment] })
		c.Retired = c.Retired || float64(len(current)) < (1-duplicateShare)*float64(len(c.asks))
	}
}

// shareExemptions passes a guard on the path from one kind of declaration to the
// others that are asked for the same label, unless their own evidence speaks against it.
func shareExemptions(candidates []*candidate) {
	labelled := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.Kind == lesson.Code || len(c.asks) == 0 })
	exemptions := map[string][]lesson.Guard{} // by action
	for _, c := range labelled {
		for _, l := range c.leaves {
			for _, g := range l.rule.Guards {
				isKnown := slices.ContainsFunc(exemptions[c.Action()], func(other lesson.Guard) bool { return other.Fact == g.Fact })
				if g.Subject == facts.Path && !g.Not && !isKnown {
					exemptions[c.Action()] = append(exemptions[c.Action()], g)
				}
			}
		}
	}
	for _, c := range labelled {
		for _, g := range exemptions[c.Action()] {
			column := slices.Index(c.table.columns, g.Fact)
			if column < 0 {
				continue
			}
			askedInFolder := slices.DeleteFunc(slices.Clone(c.asks), func(a *ask) bool { return slices.Contains(g.Values, c.table.answer(column, a.row)) })
			if float64(len(askedInFolder)) <= noiseShare*float64(len(c.asks)) {
				c.Guards = append(c.Guards, g)
			}
		}
	}
}

// preference is about how many recent requests a candidate would have forestalled.
// Of equal ones, that which its comments name is the better description.
func (*miner) preference(c *candidate) (score float64) {
	for _, l := range c.leaves {
		score += l.rule.Tally.Asked * l.rule.Features.AskRate
	}
	named := 0.0
	for _, word := range c.ownWords() {
		named = max(named, c.typical[word])
	}
	if c.isUnified() { // it takes the place of a plainer description only if it is much better
		score *= 0.7
	}
	if len(c.Fixes) > 0 {
		score *= 1.2
	}
	// All else being equal, the least code that still shows a shape applies most widely.
	if c.Shape[0].Children != nil {
		score *= 1.15 - 0.01*float64(min(len(c.Shape.Leaves()), 14))
		if slices.ContainsFunc(c.Shape.Leaves(), (*pattern.Pattern).IsWildcard) {
			score *= 0.9
		}
	}
	return score * (1 + named/2)
}

// topic lets one comment ask for several labels, and for one rewrite besides.
func (*miner) topic(c *candidate) string {
	if c.Kind == lesson.Code || c.Kind.IsDetail() {
		return ""
	}
	return c.Action()
}

// outranks keeps a narrower description beside a wider one if it is much surer.
func (*miner) outranks(c, other *candidate) bool {
	return c.bestConfidence() > 2*other.bestConfidence()
}

func (c *candidate) bestConfidence() (best float64) {
	for _, l := range c.leaves {
		best = max(best, l.rule.Confidence)
	}
	return best
}
