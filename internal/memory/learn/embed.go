package learn

import (
	"context"
	"fmt"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/retrieve"
)

// embedBatch is the most work, in threads, that an interruption can cost.
const embedBatch = 64

// An Embedder is an encoder whose ID changes whenever its vectors would.
type Embedder interface {
	retrieve.Embedder
	ID() string
	Dim() int
}

// Embed adds the vectors that a store lacks, publishes them, and returns for how many threads.
func Embed(ctx context.Context, opts Options) (embedded int, err error) {
	err = withStore(ctx, opts.Store, opts.Reporter, store.Open, func(s *store.Store) error {
		if embedded, err = embed(ctx, s, opts.Embedder, opts.Reporter); err != nil {
			return err
		}
		_, _, err = publish(ctx, s, opts)
		return err
	})
	return embedded, err
}

// embed gives vectors to the threads that have none from this encoder, and returns how many.
func embed(ctx context.Context, s *store.Store, embedder Embedder, reporter progress.Reporter) (done int, err error) {
	if err := s.DropMisfits(ctx, embedder.ID(), embedder.Dim()); err != nil {
		return 0, err
	}
	total, err := s.CountUnembedded(ctx, embedder.ID())
	if err != nil || total == 0 {
		return 0, err
	}
	if total > 10*embedBatch {
		reporter.Notef("The memory is ready to use. Vectors are still to be made; if you stop now, the next `learn` goes on with them.")
	}
	task := reporter.Start("Embedding threads", int64(total), progress.Items)
	defer task.Done()
	for after := int64(0); ; {
		threads, err := s.Unembedded(ctx, embedder.ID(), after, embedBatch)
		if err != nil || len(threads) == 0 {
			return done, err
		}
		// Neighbouring threads are often on the same method.
		var texts []string
		place := map[string]int{}
		for _, t := range threads {
			d := index.Document(t)
			for _, text := range []string{d.Method, d.Lines} {
				if _, ok := place[text]; !ok {
					place[text], texts = len(texts), append(texts, text)
				}
			}
		}
		vectors, err := embedder.Embed(ctx, texts)
		if err != nil {
			return done, fmt.Errorf("embed threads: %w", err)
		}
		batch := make([]store.Vectors, len(threads))
		for i, t := range threads {
			d := index.Document(t)
			batch[i] = store.Vectors{Thread: t.ID, Method: vectors[place[d.Method]], Lines: vectors[place[d.Lines]]}
		}
		if err := s.PutVectors(ctx, embedder.ID(), batch); err != nil {
			return done, err
		}
		done, after = done+len(threads), threads[len(threads)-1].ID
		task.Add(int64(len(threads)))
	}
}
