package mine

import (
	"slices"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
)

const (
	// heldBackShare is the newest share of the comments, which the older ones are asked to predict.
	heldBackShare = 0.25
	// maxTrialWeight keeps one common rule from deciding the calibration of all.
	maxTrialWeight = 20
)

func (m *miner) heldBackFrom() time.Time {
	if len(m.comments) == 0 {
		return time.Time{}
	}
	return m.comments[int(heldBackShare*float64(len(m.comments)))].date
}

// earlier returns a miner that knows only the comments that were settled before the held-back ones, or nil without dates.
func (m *miner) earlier() *miner {
	cut := m.heldBackFrom()
	if cut.IsZero() || m.NoCounterEvidence {
		return nil
	}
	then := *m
	then.now, then.sampleScale = cut, 1/m.recencyWeight(cut)
	then.comments = slices.DeleteFunc(slices.Clone(m.comments), func(c *comment) bool { return c.settled.After(cut) })
	then.words = newVocabulary(then.comments)
	return &then
}

// holdBack moves what came after a day out of a candidate's evidence, and into what it has to predict.
// twin is the same candidate as the whole history has it, or nil.
func (c *candidate) holdBack(cut time.Time, twin *candidate) {
	isLater := func(s *sampledSite) bool { return s.change.Last.After(cut) || s.change.Date.After(cut) }
	c.later.sites, c.passed.sites = partition(c.passed.sites, isLater)
	c.complied.sites = slices.DeleteFunc(c.complied.sites, isLater)
	if twin != nil {
		c.later.asks, _ = partition(twin.asks, func(a *ask) bool { return a.date.After(cut) })
	}
}

// calibrate fits the scores of an earlier miner's rules to what became of such code in the later changes that drew comments.
func (m *miner) calibrate(candidates []*candidate) lesson.Calibration {
	var trials []rank.Trial
	for _, c := range candidates {
		for _, l := range c.leaves {
			outcomes := map[string]float64{} // by change
			for _, s := range l.later.sites {
				if s.change.isCommented {
					outcomes[s.change.Name] = max(outcomes[s.change.Name], s.outcome())
				}
			}
			trial := rank.Trial{LogOdds: m.Ranker.LogOdds(&c.Lesson, &l.rule, true)}
			for _, a := range l.later.asks {
				if _, isSampled := outcomes[a.change]; isSampled {
					outcomes[a.change] = rank.Asked
				}
			}
			for _, change := range keysByFallingValue(outcomes) {
				scale := min(1, maxTrialWeight/float64(len(outcomes)))
				trial.Asked, trial.Passed = trial.Asked+scale*outcomes[change], trial.Passed+scale*(1-outcomes[change])
			}
			if !c.Retired {
				trials = append(trials, trial)
			}
		}
	}
	return rank.Calibrate(trials)
}

func (s *sampledSite) outcome() float64 {
	if s.mended {
		return rank.Mended
	} else if s.dropped {
		return rank.Revised
	}
	return 0
}
