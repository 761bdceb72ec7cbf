package learn

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/mine"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// Learning lessons costs as much after one more day as it did the first time, and a day hardly moves what years have taught.
// So a large memory or repository keeps its lessons until enough is new, or has waited long enough.
const (
	// Of the threads or the files, at most one in waitingRatio may be new or changed.
	waitingRatio = 50
	maxWait      = 7 * 24 * time.Hour
)

// large is a number of threads or of files. Tests lower it.
var large = 1000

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
		if b.Threads < large || len(b.Waiting)*waitingRatio > b.Threads || b.Age >= maxWait {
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

// commitsThatMayWait returns how many commits a tip has beyond a reading, or 0 if it is to be read now.
// That is so too if git cannot tell, or if the branch was rewritten.
func commitsThatMayWait(ctx context.Context, old *store.Reading, tip repo.Tip, until time.Time) int {
	if old.Files < large || index.AsOf(until).Sub(old.Date) >= maxWait {
		return 0
	}
	counts, err := tip.Git.Run(ctx, "", "rev-list", "--count", "--left-right", old.Commit+"..."+tip.Commit, "--")
	dropped, added, _ := strings.Cut(strings.TrimSpace(string(counts)), "\t")
	if err != nil || dropped != "0" {
		return 0
	}
	changed, err := tip.Git.Run(ctx, "", "diff-tree", "-r", "-z", "--name-only", old.Commit, tip.Commit, "--", source.JavaFiles)
	if err != nil || strings.Count(string(changed), "\x00")*waitingRatio > old.Files {
		return 0
	}
	commits, _ := strconv.Atoi(added)
	return commits
}
