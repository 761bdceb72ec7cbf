package mine

import (
	"math"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

const (
	// selected is how many of a rule's changes are put down to its having been picked from many.
	selected = 1.2
	// unseen is the weight of passed changes that every rule is assumed to have.
	unseen = 2
)

// rate is a cautious share of the changes with some code that were asked about it.
func rate(t lesson.Tally, guards int) float64 {
	credit := max(1-(selected+0.5*float64(guards))/float64(t.Changes), 0.1)
	if t.Reviewers == 1 {
		credit *= 0.7
	}
	return t.Asked * credit / (t.Asked + t.Passed + unseen)
}

// score works out the parts of a leaf's confidence.
func (m *miner) score(c *candidate, l *leaf, fixes []*variant) lesson.Score {
	s := lesson.Score{Rate: rate(l.rule.Tally, len(l.rule.Guards)), Definite: 1}
	if complied := c.complied.volume(l.complied); complied > 0 && (c.Add != "" || c.Mark) {
		s.Custom = complied / (complied + c.passed.volume(l.passed) + 1)
	}
	for _, share := range m.words.typical(l.asks, c.ownWords()) {
		s.Agreement = max(s.Agreement, share)
	}
	edited := slices.DeleteFunc(slices.Clone(l.asks), func(a *ask) bool { return a.echo })
	if suggested := slices.DeleteFunc(slices.Clone(edited), func(a *ask) bool { return !a.request.suggested }); len(edited) > 0 {
		s.Agreement = max(s.Agreement, float64(len(suggested))/float64(len(edited)))
	}
	if c.Mark && !c.IsCheckable() {
		s.Definite = minDefinite
	} else if !c.Mark {
		alike := slices.DeleteFunc(slices.Clone(edited), func(a *ask) bool {
			return !slices.ContainsFunc(fixes, func(v *variant) bool { return len(v.After) > 0 && slices.Contains(v.asks, a) })
		})
		s.Definite = float64(changesOf(alike)) / math.Max(float64(changesOf(edited)), 1)
	}
	return s
}

// odds combines the parts of a score into log-odds, before calibration. A
// request with no one edit may not apply to all code of its shape, unless such code hardly ever passes.
func odds(s lesson.Score, t lesson.Tally) float64 {
	vague := (1 - min(2*s.Definite, 1)) * t.Passed / (t.Passed + 5)
	return math.Log(s.Rate/(1-s.Rate)) - 1.2*vague + 1.5*(min(s.Agreement, 0.8)-0.8) + 0.6*(s.Custom-0.5)
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
