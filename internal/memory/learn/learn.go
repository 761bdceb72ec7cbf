// Package learn takes review histories into the store, mines their lessons and builds the index.
// Whenever it is stopped, what it has read is kept, and the next run goes on
// from there.
package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/mine"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// Options says where and how to learn.
type Options struct {
	// Store is the store's folder, which is made if need be.
	Store string
	// Until is the day from which nothing is used, or the zero time.
	Until time.Time
	// Since is the day before which a forge's changes are left to a later run, going by their last update, or the zero time.
	Since time.Time
	// Checkout is where the team may name its reviewers. It is nil where there is none.
	Checkout *config.Checkout
	// Embedder is nil to do without vectors.
	Embedder Embedder
	Reporter progress.Reporter
	// Verbose names every comment that is skipped.
	Verbose bool
	// Published, if set, is called each time a usable index has been published,
	// with the number of its threads. Calls never overlap.
	Published func(threads int)
}

// A Summary says what a run did. Its JSON form is printed by `learn`.
type Summary struct {
	// Threads is the store's total.
	Threads int `json:"threads"`
	Added   int `json:"added"`
	// Skipped counts the comments of this run that were left out.
	Skipped  map[source.Reason]int `json:"skipped"`
	Embedded int                   `json:"embedded"`
}

// Run reads the sources, publishes the lexical index, and then adds vectors.
func Run(ctx context.Context, sources []source.Source, opts Options) (*Summary, error) {
	summary := &Summary{Skipped: map[source.Reason]int{}}
	teamNames, err := opts.teamNames()
	if err != nil {
		return summary, err
	}
	err = withStore(ctx, opts.Store, opts.Reporter, store.Create, func(s *store.Store) (err error) {
		// One source that fails does not keep what the others gave out of the index.
		var failures []error
		early, err := newEarlyPublisher(ctx, s, opts)
		if err != nil {
			return err
		}
		for _, src := range sources {
			err := read(ctx, s, src, opts, summary, early)
			if err == nil {
				src, err = upstreamToRead(ctx, s, src, opts.Reporter)
				if src != nil {
					err = read(ctx, s, src, opts, summary, early)
				}
			}
			if ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil {
				failures = append(failures, err)
			}
		}
		if err := nameReviewers(ctx, s, sources, teamNames, opts.Reporter); err != nil {
			return errors.Join(append(failures, err)...)
		}
		if len(failures) > 0 && summary.Added == 0 {
			return errors.Join(append(failures, updateIndex(ctx, s, opts.Reporter))...)
		}
		if err := s.SetUntil(ctx, opts.Until); err != nil {
			return err
		}
		summary.Threads, err = publish(ctx, s, opts)
		if err != nil || len(failures) > 0 || opts.Embedder == nil {
			return errors.Join(append(failures, err)...)
		}
		if summary.Embedded, err = embed(ctx, s, opts.Embedder, opts.Reporter); err != nil {
			return err
		}
		_, err = publish(ctx, s, opts)
		return err
	})
	return summary, err
}

// publish updates the index, tells the caller, and returns the number of threads.
func publish(ctx context.Context, s *store.Store, opts Options) (threads int, err error) {
	if err := updateIndex(ctx, s, opts.Reporter); err != nil {
		return 0, err
	}
	threads, err = s.Count(ctx)
	if err == nil && opts.Published != nil {
		opts.Published(threads)
	}
	return threads, err
}

// withStore runs a job as the store's one writer.
func withStore(ctx context.Context, dir string, reporter progress.Reporter,
	open func(context.Context, string) (*store.Store, error), job func(*store.Store) error) error {
	unlock, err := store.Lock(ctx, dir, func() error {
		reporter.Notef("Waiting for another ragrev-lsp to finish writing to %s", dir)
		return nil
	})
	if err != nil {
		return err
	}
	defer unlock()
	s, err := open(ctx, dir)
	if err != nil {
		return err
	}
	return errors.Join(job(s), s.Close())
}

func read(ctx context.Context, s *store.Store, src source.Source, opts Options, summary *Summary, early *earlyPublisher) error {
	if forgotten, err := s.Forgotten(ctx, store.KindSource, src.Name()); err != nil {
		return err
	} else if forgotten {
		opts.Reporter.Notef("%s was forgotten and is not read; `ragrev-lsp forget --undo source` with its name allows it again.", src.Name())
		return nil
	}
	writer, err := s.NewWriter(ctx, src.Name())
	if err != nil {
		return err
	}
	destination := &sink{Reporter: opts.Reporter, Writer: writer, opts: opts, summary: summary, early: early}
	if err = src.Read(ctx, destination); err == nil {
		err = writer.Finish(time.Now())
	}
	if err = cmp.Or(err, writer.Close()); err != nil {
		return fmt.Errorf("%s: %w", src.Name(), err)
	}
	return nil
}

// updateIndex mines the store's lessons, if its threads have changed, and publishes
// them with its index. The caller holds the store's lock.
func updateIndex(ctx context.Context, s *store.Store, reporter progress.Reporter) error {
	return index.Update(ctx, s, reporter, func() (*lesson.Collection, error) {
		return mine.Learn(ctx, s, mine.Options{Known: starter.Known(), Reporter: reporter})
	})
}

// RebuildIndex replaces an index that is missing, damaged or of another version.
// It does not wait for another writer.
func RebuildIndex(ctx context.Context, s *store.Store) error {
	unlock, err := store.Lock(ctx, s.Dir(), func() error { return errors.New("`ragrev-lsp learn` is still building it") })
	if err != nil {
		return err
	}
	defer unlock()
	return updateIndex(ctx, s, progress.Discard)
}
