// Package replay measures the product on a team's own history. It runs the same
// miner and engine as everything else, and only arranges what they may see.
package replay

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/lesson/mine"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// A past is what a store knew before some day. Its threads' IDs are their positions.
type past struct {
	store *store.Store
	// from and until bound what it shows; from may be zero.
	from, until time.Time
	threads     []*thread.Thread
	// stored has each thread's ID in the store.
	stored []int64
}

// newPast takes, of threads that are newest first, those before until: all, or the last few.
func newPast(s *store.Store, threads []*thread.Thread, until time.Time, last int) *past {
	p := &past{store: s, until: until}
	for _, t := range threads {
		known := new(*t)
		if known.Rewind(until) {
			if len(p.threads) == last && last > 0 {
				p.from = p.threads[last-1].Date
				break
			}
			known.ID = int64(len(p.threads))
			p.threads, p.stored = append(p.threads, known), append(p.stored, t.ID)
		}
	}
	return p
}

// open returns an engine that knows no more. It has no folder, so it does not see the drafts kept from real reviews, whose briefs knew more.
func (p *past) open(ctx context.Context, opts review.Options, mining mine.Options) (*review.Engine, error) {
	mining.Known = starter.Known()
	learned, err := mine.Learn(ctx, p, mining)
	if err != nil {
		return nil, err
	}
	memory := index.InMemory(func() []*thread.Thread { return p.threads }, learned)
	memory.Threads = len(p.threads)
	memory.AddKeys(p.threads)
	return review.OpenMemory(opts, memory), nil
}

func (p *past) Recent(context.Context) iter.Seq2[*thread.Thread, error] {
	return func(yield func(*thread.Thread, error) bool) {
		for _, t := range p.threads {
			if !yield(t, nil) {
				return
			}
		}
	}
}

func (p *past) Whole(ctx context.Context, id int64) (*thread.Thread, error) {
	t, err := p.store.Whole(ctx, p.stored[id])
	if t != nil {
		t.ID = id
		t.Rewind(p.until)
	}
	return t, err
}

func (p *past) Changes(ctx context.Context) ([]thread.Change, error) {
	all, err := p.store.Changes(ctx)
	all = slices.DeleteFunc(all, func(c thread.Change) bool { return c.Date.Before(p.from) || !thread.Known(c.Date, p.until) })
	for i := range all {
		all[i].Merged = all[i].Merged && thread.Known(all[i].Last, p.until)
	}
	return all, err
}

func (p *past) Added(ctx context.Context, change int64) ([]*thread.Addition, error) {
	all, err := p.store.Added(ctx, change)
	return slices.DeleteFunc(all, func(a *thread.Addition) bool { return !thread.Known(a.Date, p.until) }), err
}
