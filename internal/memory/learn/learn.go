// Package learn takes review histories and a repository into the store, learns their lessons and builds the index.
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
	// Full has the lessons learned again from everything, however little is new.
	Full bool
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
	// Waiting counts the threads that can be searched, but do not yet count towards the lessons.
	Waiting int `json:"waiting,omitempty"`
	// Repository is nil if none was read.
	Repository *RepositorySummary `json:"repository,omitempty"`
	// Unread is why reviews that nobody named were not read, or not all. Problem is its message.
	Unread  error  `json:"-"`
	Problem string `json:"reviews_not_read,omitempty"`
}

// A writeError is a failure of the store, and not of what was being read.
type writeError struct{ error }

func (e writeError) Unwrap() error { return e.error }

// Run reads some sources of reviews, and no repository.
func Run(ctx context.Context, sources []source.Source, opts Options) (*Summary, error) {
	return (&Plan{sources: sources}).Run(ctx, opts)
}

// Run reads the repository and the sources, publishes the lexical index, and then adds vectors.
func (p *Plan) Run(ctx context.Context, opts Options) (*Summary, error) {
	summary := &Summary{Skipped: map[source.Reason]int{}, Unread: p.unopened}
	teamNames, err := opts.teamNames()
	if err != nil {
		return summary, err
	}
	err = withStore(ctx, opts.Store, opts.Reporter, store.Create, func(s *store.Store) (err error) {
		if err := p.learnCode(ctx, s, opts, summary); err != nil {
			return err
		}
		// One source that fails does not keep what the others gave out of the index.
		failures, err := p.readReviews(ctx, s, opts, summary)
		if err != nil {
			return err
		}
		if err := nameReviewers(ctx, s, p.sources, teamNames, opts.Reporter); err != nil {
			return errors.Join(append(failures, err)...)
		}
		if len(failures) > 0 && summary.Added == 0 {
			_, err := refreshIndex(ctx, s, opts.Reporter)
			return errors.Join(append(failures, err)...)
		}
		if err := s.SetUntil(ctx, opts.Until); err != nil {
			return err
		}
		summary.Threads, summary.Waiting, err = publish(ctx, s, opts)
		if err != nil || len(failures) > 0 || opts.Embedder == nil {
			return errors.Join(append(failures, err)...)
		}
		if summary.Embedded, err = embed(ctx, s, opts.Embedder, opts.Reporter); err != nil {
			return err
		}
		_, _, err = publish(ctx, s, opts)
		return err
	})
	if summary.Unread != nil {
		summary.Problem = summary.Unread.Error()
	}
	return summary, err
}

// learnCode comes first, since it takes seconds and a forge can take hours. A repository
// that cannot be read is an error only where there is nothing else to learn from.
func (p *Plan) learnCode(ctx context.Context, s *store.Store, opts Options, summary *Summary) (err error) {
	summary.Repository, err = p.readRepository(ctx, s, opts)
	if _, isWriting := errors.AsType[writeError](err); isWriting || len(p.sources) == 0 || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	} else if err != nil {
		opts.Reporter.Notef("Learning without the code and its commits: %v.", err)
	}
	if summary.Repository == nil || summary.Repository.Lessons == 0 {
		return nil
	}
	if threads, err := s.Count(ctx); err != nil || threads > 0 { // which might be mined twice
		return err
	}
	return updateIndex(ctx, s, progress.Discard)
}

// readReviews returns the failures of sources apart from an error that ends the run.
func (p *Plan) readReviews(ctx context.Context, s *store.Store, opts Options, summary *Summary) (failures []error, _ error) {
	early, err := newEarlyPublisher(ctx, s, opts)
	if err != nil {
		return nil, err
	}
	for _, src := range p.sources {
		before := summary.Added
		err := read(ctx, s, src, opts, summary, early)
		if err == nil {
			src, err = upstreamToRead(ctx, s, src, opts.Reporter)
			if src != nil {
				err = read(ctx, s, src, opts, summary, early)
			}
		}
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err == nil:
		case p.excuses(err, summary.Added-before):
			summary.Unread = errors.Join(summary.Unread, err)
		default:
			failures = append(failures, err)
		}
	}
	return failures, nil
}

// publish updates the index and tells the caller. It returns the number of threads, and of those that the lessons lack.
func publish(ctx context.Context, s *store.Store, opts Options) (threads, waiting int, err error) {
	if opts.Full {
		err = updateIndex(ctx, s, opts.Reporter)
	} else {
		waiting, err = refreshIndex(ctx, s, opts.Reporter)
	}
	if err != nil {
		return 0, 0, err
	}
	threads, err = s.Count(ctx)
	if err == nil && opts.Published != nil {
		opts.Published(threads)
	}
	return threads, waiting, err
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
	if failure := writer.Close(); failure != nil {
		err = writeError{cmp.Or(err, failure)}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", src.Name(), err)
	}
	return nil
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
