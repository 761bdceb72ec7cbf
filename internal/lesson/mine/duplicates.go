package mine

import (
	"cmp"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// duplicateShare is the share of a candidate's asks that better ones must cover for it to be their duplicate.
const duplicateShare = 0.6

// removeDuplicates keeps the best of the candidates that describe the same edits. The others become its aliases.
func (m *miner) removeDuplicates(candidates []*candidate) []*candidate {
	slices.SortStableFunc(candidates, func(a, b *candidate) int {
		// A known point has surer guards and plainer words than a few comments can teach.
		return cmp.Or(cmp.Compare(b.isKnown(), a.isKnown()), cmp.Compare(m.preference(b), m.preference(a)))
	})
	type claim struct {
		*comment
		topic string
	}
	coveredBy := map[claim]*candidate{}
	var kept []*candidate
	for _, c := range candidates {
		var claims []claim
		for _, l := range c.leaves {
			for _, a := range l.asks {
				claims = append(claims, claim{a.comment, m.topic(c)})
			}
		}
		covered, shared, outranksAll := 0, map[*candidate]int{}, true
		for _, claim := range claims {
			if other := coveredBy[claim]; other != nil {
				covered++
				shared[other]++
				outranksAll = outranksAll && m.outranks(c, other)
			}
		}
		if i := slices.IndexFunc(kept, func(other *candidate) bool { return c.addsFixTo(other, shared[other]) }); i >= 0 {
			c.Actions = []string{c.Action()}
			c.succeed(kept[i], true)
			kept[i] = c
			continue
		}
		if c.point == nil && float64(covered) >= duplicateShare*float64(len(claims)) && !outranksAll {
			for other, n := range shared {
				if 2*n > len(claims) {
					other.succeed(c, 2*n > len(other.asks))
				}
			}
			continue
		}
		for _, claim := range claims {
			if coveredBy[claim] == nil || outranksAll {
				coveredBy[claim] = c
			}
		}
		if c.point == nil {
			c.Actions = []string{c.Action()}
		}
		kept = append(kept, c)
	}
	return kept
}

// addsFixTo reports whether a learned candidate has the team's own fix for a point of the catalogue
// that has none, and about the same asks, of which they share some number.
func (c *candidate) addsFixTo(known *candidate, shared int) bool {
	lacksFix := known.point != nil && !known.point.isStarter() && known.Kind == lesson.Code && len(known.Fixes) == 0
	return lacksFix && c.point == nil && len(c.Fixes) > 0 && float64(shared) >= duplicateShare*float64(max(len(c.asks), len(known.asks)))
}

func (c *candidate) isKnown() int {
	if c.point != nil {
		return 1
	}
	return 0
}

// succeed has a candidate answer to the ID of one that it mostly covers, which an earlier
// memory may have kept. If that one mostly covers it too, they are two ways to tell one request.
func (c *candidate) succeed(duplicate *candidate, isMutual bool) {
	c.Aliases = append(c.Aliases, duplicate.ID)
	if c.point != nil && duplicate.Kind == lesson.Code && !slices.Contains(c.FormerAsks, duplicate.Ask()) {
		c.FormerAsks = append(c.FormerAsks, duplicate.Ask())
	}
	if isMutual && !slices.Contains(c.Actions, duplicate.Action()) {
		c.Actions = append(c.Actions, duplicate.Action())
	}
}
