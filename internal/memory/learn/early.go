package learn

import (
	"context"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

const (
	// firstEarlySize is how many changes and threads together are worth an index before the reading ends.
	firstEarlySize = 200
	// earlyGrowth is how many times larger the memory must be than at its last
	// index. All early indexes together then cost about as much as the last one, at most.
	earlyGrowth = 8
	// earlyPause is the least time between two early indexes. A history on this machine is read before it has passed.
	earlyPause = 2 * time.Minute
)

// An earlyPublisher makes the memory usable while a long history is still being read.
type earlyPublisher struct {
	// size counts the threads that the store had, and the changes and threads read since.
	size, dueAt   int
	hasNewThreads bool
	notBefore     time.Time
	publishIndex  func() error
}

func newEarlyPublisher(ctx context.Context, s *store.Store, opts Options) (*earlyPublisher, error) {
	threads, err := s.Count(ctx)
	quiet := opts
	quiet.Reporter = progress.Discard // the reading's own bar is showing
	publishIndex := func() error {
		if err := s.SetUntil(ctx, opts.Until); err != nil {
			return err
		}
		threads, _, err := publish(ctx, s, quiet)
		if err == nil {
			opts.Reporter.Notef("The memory is ready to use, with %s so far.", english.Plural(threads, "thread", ""))
		}
		return err
	}
	return &earlyPublisher{size: threads, dueAt: max(threads*earlyGrowth, firstEarlySize), publishIndex: publishIndex}, err
}

// count takes note of a record that was stored.
func (p *earlyPublisher) count(tally store.Tally) {
	p.size += 1 + tally.Added
	p.hasNewThreads = p.hasNewThreads || tally.Added > 0
}

func (p *earlyPublisher) isDue() bool {
	return p.hasNewThreads && p.size >= p.dueAt && time.Now().After(p.notBefore)
}

func (p *earlyPublisher) publish() error {
	p.dueAt, p.hasNewThreads = p.size*earlyGrowth, false
	err := p.publishIndex()
	p.notBefore = time.Now().Add(earlyPause)
	return err
}
