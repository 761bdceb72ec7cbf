package mine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/pattern"
	"github.com/ragrev/ragrev-lsp/internal/syntax"
)

const (
	// overlap is the share of a candidate's asks that makes it a retelling of a better one.
	overlap = 0.6
	// A rule needs at least this much of these parts of its score.
	minAgreement, minDefinite = 0.3, 0.3
	// maxEvidence is how many threads a rule shows.
	maxEvidence = 5
)

// conclude turns the candidates that are worth keeping into lessons.
func (m *miner) conclude(candidates []*candidate) *Result {
	for _, c := range candidates {
		m.judge(c)
	}
	candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return len(c.leaves) == 0 })
	retire(candidates)
	candidates = distinct(candidates)
	result := &Result{Lessons: []*lesson.Lesson{}, Calibration: m.calibrate(candidates)}
	for _, c := range candidates {
		for _, l := range c.leaves {
			l.rule.Threads, l.rule.Confidence = evidence(l), result.Calibration.Confidence(odds(l.rule.Score, l.rule.Tally))
			c.Rules = append(c.Rules, l.rule)
		}
		result.Lessons = append(result.Lessons, &c.Lesson)
	}
	slices.SortStableFunc(result.Lessons, func(a, b *lesson.Lesson) int { return cmp.Compare(b.Confidence(), a.Confidence()) })
	return result
}

// judge gives a candidate its fixes and its scores, and drops the leaves that could not say what they want.
func (m *miner) judge(c *candidate) {
	fixes := agreedFixes(c.asks)
	for _, v := range fixes {
		c.Fixes = append(c.Fixes, v.finish())
	}
	if name, ok := strings.CutPrefix(c.Add, "@"); ok {
		c.Import = importFor(name, c.asks)
	}
	c.leaves = slices.DeleteFunc(c.leaves, func(l *leaf) bool {
		r := &l.rule
		// For a modifier, the edit itself is clearer than any comment, which may be the bare word.
		if r.Score = m.score(c, l, fixes); m.Curated || !c.Mark || c.Shape[0].Kind == syntax.LineKind {
			r.Comment = m.clearest(c, l.asks)
		}
		r.Confidence = logistic(odds(r.Score, r.Tally))
		// With no one edit to offer, the place must be particular and a comment must say the rest.
		particular := literals(c.Shape) > 0 || slices.ContainsFunc(r.Guards, func(g lesson.Guard) bool { return !g.Not && g.Subject != facts.Path })
		return r.Score.Agreement < minAgreement || r.Score.Definite < minDefinite && (!particular || r.Comment == "")
	})
}

// retire marks the candidates whose opposite has lately been asked for more,
// unless what they would add is still the custom.
func retire(candidates []*candidate) {
	for _, c := range candidates {
		c.Retired = c.Add+c.Remove != "" && (c.Add == "" || c.leaves[0].rule.Score.Custom < 0.5) && slices.ContainsFunc(candidates, func(other *candidate) bool {
			return other.Add == c.Remove && other.Remove == c.Add && other.Mark == c.Mark && other.Tally.Asked > c.Tally.Asked &&
				sharesSite(c, other)
		})
	}
}

// sharesSite reports whether two opposite requests are about the same places:
// the same declarations, or the same edit in reverse.
func sharesSite(a, b *candidate) bool {
	if a.Mark {
		return a.Key() == b.Key()
	}
	words := func(r pattern.Run) string { return strings.NewReplacer(" ", "", "…", "").Replace(r.String()) }
	return slices.ContainsFunc(a.Fixes, func(x lesson.Fix) bool {
		return slices.ContainsFunc(b.Fixes, func(y lesson.Fix) bool { return words(x.Before) == words(y.After) && words(x.After) == words(y.Before) })
	})
}

// evidence picks threads from different changes: the one quoted, then the newest that show the edit.
func evidence(l *leaf) []int64 {
	rank := func(a *ask) int {
		return slices.Index([]bool{tidy(a.text) == l.rule.Comment && !a.echo, !a.echo, true}, true)
	}
	var ids []int64
	changes := map[string]bool{}
	for _, a := range slices.SortedStableFunc(slices.Values(l.asks), func(a, b *ask) int { return rank(a) - rank(b) }) {
		if !changes[a.change] && len(ids) < maxEvidence {
			changes[a.change], ids = true, append(ids, a.id)
		}
	}
	return ids
}

// worth is about how many recent requests a candidate would have forestalled.
func (c *candidate) worth() (worth float64) {
	for _, l := range c.leaves {
		worth += l.rule.Tally.Asked * l.rule.Confidence
	}
	named := 0.0
	for _, word := range c.ownWords() {
		named = max(named, c.typical[word])
	}
	return worth * (1 + named/2)
}

// distinct keeps the best of the candidates that tell of the same edits.
func distinct(candidates []*candidate) []*candidate {
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(b.worth(), a.worth()) })
	type edit struct {
		*comment
		mark string
	}
	editOf := func(c *candidate, a *ask) edit {
		if c.Mark {
			return edit{a.comment, c.Gist()}
		}
		return edit{a.comment, ""}
	}
	tellers := map[edit]*candidate{}
	var kept []*candidate
	for _, c := range candidates {
		var asks []*ask
		for _, l := range c.leaves {
			asks = append(asks, l.asks...)
		}
		told, by := 0, map[*candidate]int{}
		for _, a := range asks {
			if teller := tellers[editOf(c, a)]; teller != nil {
				told++
				by[teller]++
			}
		}
		if float64(told) >= overlap*float64(len(asks)) {
			for teller, n := range by {
				if 2*n > len(asks) && 2*n > len(teller.asks) && !slices.Contains(teller.Gists, c.Gist()) {
					teller.Gists = append(teller.Gists, c.Gist())
				}
			}
			continue
		}
		for _, a := range asks {
			if tellers[editOf(c, a)] == nil {
				tellers[editOf(c, a)] = c
			}
		}
		c.Gists, kept = []string{c.Gist()}, append(kept, c)
	}
	return kept
}
