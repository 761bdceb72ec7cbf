// Package index builds and opens one generation of the indexes over a memory.
// A generation is immutable and derived: it can always be built again from the
// store. The package neither mines lessons nor ranks what it finds.
package index

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/edsrzf/mmap-go"

	"github.com/ragrev/ragrev-lsp/internal"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/memory/precedent"
	"github.com/ragrev/ragrev-lsp/internal/memory/search"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/retrieve"
)

// ErrUnusable is returned for an index that Update has to build again.
var ErrUnusable = errors.New("no usable index")

// ErrOtherVersion is the cause of ErrUnusable after an upgrade, which is no damage.
var ErrOtherVersion = errors.New("it was built by another version")

// An Index is an open generation. It may be used from several goroutines. The
// searchable parts are opened on first use, which most reviews never reach.
type Index struct {
	// Threads is the number of threads that it covers.
	Threads int
	// Encoder made its vectors. It is empty while there are none.
	Encoder string
	// OtherMiner is set if this program would learn other lessons from its threads, for all it knows.
	OtherMiner bool
	// Starter is set for the starter memory.
	Starter     bool
	Lessons     *lesson.Set
	Calibration lesson.Calibration
	// Reading gave those of Lessons that are from a repository. It is nil if there are none.
	Reading *store.Reading
	// Thread returns a thread, or nil if it has been removed since.
	Thread  func(ctx context.Context, id int64) (*thread.Thread, error)
	Lexical func() (*retrieve.Lexical, error)
	// Precedents is the retriever that was trained on its threads.
	Precedents func() (*precedent.Model, error)
	// Dense returns nil while there are no vectors.
	Dense func() (*retrieve.Dense, error)
	// Words is nil for an index that is in no store.
	Words func() (search.Index, error)

	table table
	// stamp is the pointer as it was read.
	stamp string

	mu      sync.Mutex
	closers []func() error
}

// Open opens the store's current generation. The index uses the store, and does not close it.
func Open(s *store.Store) (*Index, error) { return open(s, true) }

// OpenWithoutQuiet is like Open, but leaves out the offers of reuse that are not shown unless they are switched on.
func OpenWithoutQuiet(s *store.Store) (*Index, error) { return open(s, false) }

func open(s *store.Store, withQuiet bool) (*Index, error) {
	stamp, p, err := readPointer(s.Dir())
	if err != nil {
		return nil, err
	}
	x := &Index{Threads: p.Threads, Encoder: p.Encoder, OtherMiner: p.Miner != internal.MinerDigest(), Thread: s.Thread, stamp: stamp}
	x.Lexical = lazily(x, func() (*retrieve.Lexical, error) { return retrieve.OpenLexical(p.path(s.Dir(), lexicalName)) })
	x.Precedents = sync.OnceValues(func() (*precedent.Model, error) {
		return readPrecedents(p.path(s.Dir(), precedentsName), p.Files[precedentsName])
	})
	x.Dense = func() (*retrieve.Dense, error) { return nil, nil }
	x.Words = sync.OnceValues(func() (search.Index, error) { return x.openWords(s, p) })
	if p.Dense != "" {
		x.Dense = lazily(x, func() (*retrieve.Dense, error) { return retrieve.OpenDense(p.path(s.Dir(), p.Dense)) })
	}
	if err := x.readLessons(s.Dir(), p, withQuiet); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	if p.Files[tableName].Size > 0 {
		if x.table, err = x.mapFile(p.path(s.Dir(), tableName)); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUnusable, err)
		}
	}
	return x, nil
}

// InMemory indexes a few threads, whose IDs are their positions. They are fetched when first needed.
func InMemory(threads func() []*thread.Thread, learned *lesson.Collection) *Index {
	x := &Index{
		Thread: func(_ context.Context, id int64) (*thread.Thread, error) { return threads()[id], nil },
		Dense:  func() (*retrieve.Dense, error) { return nil, nil },
	}
	x.setLessons(learned)
	x.Precedents = sync.OnceValues(func() (*precedent.Model, error) { return PrecedentsInMemory(context.Background(), threads()) })
	x.Lexical = lazily(x, func() (*retrieve.Lexical, error) { return LexicalInMemory(context.Background(), threads()) })
	return x
}

// LexicalInMemory builds a lexical index of threads that is kept in no file.
func LexicalInMemory(ctx context.Context, threads []*thread.Thread) (*retrieve.Lexical, error) {
	return retrieve.BuildLexical("", func(yield func(retrieve.Document, error) bool) {
		for _, t := range threads {
			if !yield(Document(t), ctx.Err()) {
				return
			}
		}
	})
}

// Stamp returns a value that differs whenever the store in dir has a new index.
func Stamp(dir string) string {
	data, _ := os.ReadFile(PointerPath(dir)) // none is a state like any other
	return string(data)
}

// Stamp returns what the function Stamp did when the index was opened.
func (x *Index) Stamp() string { return x.stamp }

func lazily[T interface{ Close() error }](x *Index, open func() (T, error)) func() (T, error) {
	return sync.OnceValues(func() (T, error) {
		part, err := open()
		if err != nil {
			return part, fmt.Errorf("%w; `ragrev-lsp learn` builds it again", err)
		}
		x.mu.Lock()
		defer x.mu.Unlock()
		x.closers = append(x.closers, part.Close)
		return part, nil
	})
}

// mapFile returns a file's bytes, which last until the index is closed.
func (x *Index) mapFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.closers = append(x.closers, data.Unmap)
	return data, nil
}

// Close releases the index. Nothing may be using it.
func (x *Index) Close() error {
	var errs []error
	for _, release := range x.closers {
		errs = append(errs, release())
	}
	return errors.Join(errs...)
}
