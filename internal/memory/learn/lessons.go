package learn

import (
	"context"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/mine"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// Mining costs as much after one more day as it did the first time, and a day hardly moves what years have taught.
// So in a large memory, new threads are indexed at once, and are mined when there are enough or they have waited long enough.
const (
	// The threads that wait are at most one in waitingRatio.
	waitingRatio = 50
	maxWait      = 7 * 24 * time.Hour
)

// largeMemory is a number of threads. Tests lower it.
var largeMemory = 1000

func minerOf(ctx context.Context, s *store.Store, reporter progress.Reporter) index.Miner {
	return func() (*lesson.Collection, error) {
		return mine.Learn(ctx, s, mine.Options{Known: starter.Known(), Reporter: reporter})
	}
}

// updateIndex publishes the store's index with the lessons of all its threads. The caller holds the store's lock.
func updateIndex(ctx context.Context, s *store.Store, reporter progress.Reporter) error {
	return index.Update(ctx, s, reporter, minerOf(ctx, s, reporter))
}

// refreshIndex is like updateIndex, but may keep the lessons. It returns how many threads they then lack.
func refreshIndex(ctx context.Context, s *store.Store, reporter progress.Reporter) (waiting int, _ error) {
	err := index.Refresh(ctx, s, reporter, minerOf(ctx, s, reporter), func(b *index.Backlog) (bool, error) {
		if b.Threads < largeMemory || len(b.Waiting)*waitingRatio > b.Threads || b.Age >= maxWait {
			return false, nil
		}
		if isNews, err := mine.AskAnew(ctx, s, b.Waiting, starter.Known(), b.Lessons); isNews || err != nil {
			return false, err
		}
		waiting = len(b.Waiting)
		return true, nil
	})
	return waiting, err
}
