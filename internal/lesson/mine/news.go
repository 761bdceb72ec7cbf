package mine

import (
	"context"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
)

// AskAnew reports whether a few of a history's threads, newest first, agree among themselves on a request that
// is not among those learned: two changes that were asked for the same thing. It costs as much as those threads do.
func AskAnew(ctx context.Context, history History, threads []*thread.Thread, known []*lesson.Lesson, learned *lesson.Collection) (bool, error) {
	m := newMiner(history, Options{Known: known})
	if err := m.readComments(ctx, threads); err != nil {
		return false, err
	}
	candidates := m.findCandidates()
	if err := m.describeAsks(ctx, candidates); err != nil {
		return false, err
	}
	isLearned := map[string]bool{}
	for _, l := range learned.Lessons {
		// A known point that is quiet may be just short of the requests that it needs.
		if l.Origin == lesson.FromReviews || l.Confidence() >= rank.Threshold {
			for _, id := range append([]string{l.ID}, l.Aliases...) {
				isLearned[id] = true
			}
		}
	}
	// The same comments are read in several ways, of which one is enough to have been learned.
	candidates, isExplained := m.stillPossible(candidates), map[*comment]bool{}
	for _, c := range candidates {
		for _, a := range c.asks {
			isExplained[a.comment] = isExplained[a.comment] || isLearned[c.ID]
		}
	}
	return slices.ContainsFunc(candidates, func(c *candidate) bool {
		unexplained, _ := partition(c.asks, func(a *ask) bool { return !isExplained[a.comment] })
		return countChanges(unexplained) >= minEdited
	}), nil
}
