package index

import (
	"context"
	"encoding/json"
	"hash/crc32"
	"slices"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// maxBacklog is the most threads that a Backlog holds. With more, the lessons are mined without asking.
const maxBacklog = 1000

// A Backlog is what the store has gained since its lessons were mined. It has lost nothing since.
type Backlog struct {
	// Lessons were mined from so many Threads, that long ago.
	Lessons *lesson.Collection
	Threads int
	Age     time.Duration
	// Waiting are the threads that are new or have changed, newest first.
	Waiting []*thread.Thread
}

// A basis is what a generation's lessons were mined from.
type basis struct {
	AsOf time.Time `json:"as_of"`
	// IDs are the threads', in order, and Sums their checksums.
	IDs  []int64  `json:"ids"`
	Sums []uint32 `json:"sums"`
}

// mined is lessons with their basis.
type mined struct {
	lessons *lesson.Collection
	basis   basis
}

func sumOf(t *thread.Thread) uint32 {
	data, _ := json.Marshal(t) // it was stored as JSON
	return crc32.ChecksumIEEE(data)
}

// AsOf returns the time up to which a run sees what happened. Until may be zero.
func AsOf(until time.Time) time.Time {
	if now := time.Now(); until.IsZero() || until.After(now) {
		return now
	}
	return until
}

func asOf(ctx context.Context, s *store.Store) (time.Time, error) {
	until, err := s.Until(ctx)
	return AsOf(until), err
}

// backlog returns the generation's lessons, and what has come since. Both are nil where those lessons cannot
// be kept: they may quote a thread that is gone, or know of a time that is now hidden.
func (p *pointer) backlog(ctx context.Context, s *store.Store) (*mined, *Backlog, error) {
	var old mined
	isReadable := p.readJSON(s.Dir(), lessonsName, &old.lessons) == nil && p.readJSON(s.Dir(), basisName, &old.basis) == nil
	now, err := asOf(ctx, s)
	if err != nil || !isReadable || now.Before(old.basis.AsOf) {
		return nil, nil, err
	}
	b := &Backlog{Lessons: old.lessons, Threads: len(old.basis.Sums), Age: now.Sub(old.basis.AsOf)}
	remaining := 0
	for t, err := range s.Recent(ctx) {
		if err != nil || len(b.Waiting) == maxBacklog {
			return nil, nil, err
		}
		i, wasMined := slices.BinarySearch(old.basis.IDs, t.ID)
		if wasMined {
			remaining++
		}
		if !wasMined || old.basis.Sums[i] != sumOf(t) {
			b.Waiting = append(b.Waiting, t)
		}
	}
	if remaining < b.Threads {
		return nil, nil, nil
	}
	return &old, b, nil
}
