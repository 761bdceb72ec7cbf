package mine

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

const (
	// reasonShare is the share of the changes that were asked to delete something that must have the same reason to.
	reasonShare = 0.7
	// minReasonSurprise is how unlikely by chance, in nats, a reason must be that the comments do not give.
	minReasonSurprise = 6
	// minUnwantedRate is the share of the changes with some code that must be asked to delete it, for it to be its own reason.
	minUnwantedRate = 0.2
)

// isDeletion reports whether most of a candidate's edits only deleted the site.
func (c *candidate) isDeletion() bool {
	edited := c.editedAsks()
	deleted, _ := partition(edited, func(a *ask) bool { return a.reading.deletes })
	return c.Kind == lesson.Code && 2*len(deleted) > len(edited)
}

// restrictToReason confines a deletion to the surroundings that nearly all its asks had, if
// their comments name those or code that passed seldom has them. It reports whether there are any.
func restrictToReason(c *candidate, g group) (in group, hasReason bool) {
	for _, fact := range lesson.Reasons {
		column := slices.Index(c.table.columns, fact)
		if column < 0 {
			continue
		}
		for code, answer := range c.table.values[column] {
			s := c.table.newSplit(column)
			s.accepts[code] = true
			if in, _ = s.divide(g); lesson.DescribeReason(fact, answer) != "" && isReason(in, g, answer) {
				c.Guards = append(c.Guards, c.table.guard(s))
				return in, true
			}
		}
	}
	return g, false
}

func isReason(in, all group, answer string) bool {
	asked := float64(countChanges(all.asks))
	share := float64(countChanges(in.asks)) / asked
	if share < reasonShare {
		return false
	}
	name, _, _ := strings.Cut(answer, "_") // "catch" of "catch_clause"
	naming, _ := partition(in.asks, func(a *ask) bool {
		return slices.ContainsFunc(a.words, func(word string) bool { return strings.TrimPrefix(word, "re") == stem(name) || word == stem(name) })
	})
	merged := func(g group) float64 {
		sites, _ := partition(g.passed, func(site *sampledSite) bool { return !site.dropped })
		return float64(len(sites))
	}
	usual := (merged(in) + 1) / (merged(all) + 2)
	isRare := usual < share/2 && asked*divergence(share, usual) >= minReasonSurprise
	if answer == "return" { // most of any method is before one
		isRare = false
	}
	return isRare || 3*countChanges(naming) >= countChanges(in.asks) && countChanges(naming) >= minEdited
}

// dropUnexplained drops the rules of a deletion whose surroundings give no reason, unless
// the code is its own: nothing uses it, or it is particular code that is seldom let pass.
func (c *candidate) dropUnexplained() {
	c.leaves = slices.DeleteFunc(c.leaves, func(l *leaf) bool {
		guards, t := slices.Concat(c.Guards, l.rule.Guards), l.rule.Tally
		isUnused := slices.ContainsFunc(guards, func(g lesson.Guard) bool {
			return g.Fact == facts.Used && !g.Not && slices.Equal(g.Values, []string{"no"})
		})
		isParticular := c.Shape.Particularity() > 0 || c.Shape[0].Kind == ";" || slices.ContainsFunc(guards, func(g lesson.Guard) bool {
			return !g.Not && g.IsAboutOwnCode() && slices.Contains([]string{"name", "callee"}, g.Question)
		})
		return !isUnused && (!isParticular || t.Asked < minUnwantedRate*(t.Asked+t.Passed))
	})
}
