package index

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ragrev/ragrev-lsp/internal"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/memory/search"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/retrieve"
)

// Update brings the store's index up to date with its threads, vectors and reading, and
// does nothing if it is and no byte of it is damaged. The caller holds the store's lock.
func Update(ctx context.Context, s *store.Store, reporter progress.Reporter, mine Miner) error {
	return Refresh(ctx, s, reporter, mine, nil)
}

// Refresh is like Update, but keeps the lessons that it has if mayWait says so of what they lack.
func Refresh(ctx context.Context, s *store.Store, reporter progress.Reporter, mine Miner, mayWait func(*Backlog) (bool, error)) error {
	revision, err := s.Revision(ctx)
	if err != nil {
		return err
	}
	sweep(s.Dir()) // which may be what fills the disk
	defer sweep(s.Dir())
	_, p, err := readPointer(s.Dir())
	isSound := err == nil && p.Miner == internal.MinerDigest() && p.verify(s.Dir()) == nil
	var kept *mined
	if isSound && mayWait != nil && (p.Revision != revision || p.KeepsLessons) {
		if kept, err = p.lessonsToKeep(ctx, s, mayWait); err != nil {
			return err
		}
	}
	fresh := !isSound || p.Revision != revision || p.KeepsLessons && kept == nil
	if fresh {
		p = &pointer{
			Format: format, Generation: uniqueName(), Revision: revision, Miner: internal.MinerDigest(),
			KeepsLessons: kept != nil, Files: map[string]file{},
		}
		if err := p.build(ctx, s, reporter, mine, kept); err != nil {
			return fmt.Errorf("build the index: %w", err)
		}
	}
	newWords, err := p.addWords(ctx, s)
	if err != nil {
		return err
	}
	newReading, err := p.addReading(ctx, s)
	if err != nil {
		return err
	}
	oldDense := p.Dense
	if err := p.addVectors(ctx, s); err != nil {
		return fmt.Errorf("build the dense index: %w", err)
	}
	if !fresh && !newWords && !newReading && p.Dense == oldDense {
		return nil
	}
	return p.publish(s.Dir())
}

func uniqueName() string { return strings.ToLower(rand.Text()[:12]) }

// lessonsToKeep returns nil if they are to be mined again.
func (p *pointer) lessonsToKeep(ctx context.Context, s *store.Store, mayWait func(*Backlog) (bool, error)) (*mined, error) {
	old, backlog, err := p.backlog(ctx, s)
	if backlog == nil {
		return nil, err
	}
	if keeps, err := mayWait(backlog); !keeps || err != nil {
		return nil, err
	}
	return old, nil
}

// build writes a new generation. It mines the lessons unless some are kept.
func (p *pointer) build(ctx context.Context, s *store.Store, reporter progress.Reporter, mine Miner, kept *mined) (err error) {
	if p.Threads, err = s.Count(ctx); err != nil {
		return err
	}
	if err := os.MkdirAll(p.path(s.Dir()), 0o755); err != nil {
		return err
	}
	var indexed basis
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return writePrecedents(running, s, p.path(s.Dir(), precedentsName)) })
	group.Go(func() (err error) {
		indexed, err = p.indexThreads(running, s, reporter)
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if kept == nil {
		kept = &mined{basis: indexed}
		if kept.basis.AsOf, err = asOf(ctx, s); err != nil {
			return err
		}
		if kept.lessons, err = mine(); err != nil {
			return err
		}
	}
	if err := errors.Join(p.writeJSON(s.Dir(), lessonsName, kept.lessons), p.writeJSON(s.Dir(), basisName, kept.basis)); err != nil {
		return err
	}
	return p.record(s.Dir(), ".")
}

// indexThreads writes the lexical index, the table and the words, and returns a basis without its date.
func (p *pointer) indexThreads(ctx context.Context, s *store.Store, reporter progress.Reporter) (indexed basis, _ error) {
	task := reporter.Start("Indexing threads", int64(p.Threads), progress.Items)
	defer task.Done()
	var rows []row
	words := search.NewBuilder()
	lexical, err := retrieve.BuildLexical(p.path(s.Dir(), lexicalName), func(yield func(retrieve.Document, error) bool) {
		for t, err := range s.Threads(ctx) {
			var d retrieve.Document
			if err == nil {
				rows, d = appendRows(rows, t), Document(t)
				indexed.IDs, indexed.Sums = append(indexed.IDs, t.ID), append(indexed.Sums, sumOf(t))
				words.Add(t)
				task.Add(1)
			}
			if !yield(d, err) {
				return
			}
		}
	})
	if err != nil {
		return indexed, err
	}
	return indexed, errors.Join(
		lexical.Close(),
		safefile.Write(p.path(s.Dir(), tableName), newTable(rows), 0o644),
		safefile.Write(p.path(s.Dir(), wordsName), words.Index(), 0o644),
	)
}

// Document returns the two texts by which a thread is found.
func Document(t *thread.Thread) retrieve.Document {
	return retrieve.Document{ID: t.ID, Method: t.Code, Lines: t.Commented()}
}

// addVectors writes the dense file, once nearly every thread has vectors: an
// index of only some would favour those.
func (p *pointer) addVectors(ctx context.Context, s *store.Store) error {
	encoder, err := s.Encoder(ctx)
	if err != nil || encoder == "" {
		return err
	}
	missing, err := s.CountUnembedded(ctx, encoder)
	if embedded := p.Threads - missing; err != nil || missing*10 > p.Threads || encoder == p.Encoder && embedded == p.Embedded {
		return err
	}
	delete(p.Files, p.Dense)
	p.Dense, p.Encoder, p.Embedded = "dense-"+uniqueName(), encoder, p.Threads-missing
	err = safefile.WriteFunc(p.path(s.Dir(), p.Dense), 0o644, func(w io.Writer) error {
		return retrieve.WriteDense(w, func(yield func(retrieve.DenseDocument, error) bool) {
			for v, err := range s.Vectors(ctx, encoder) {
				if !yield(retrieve.DenseDocument{ID: v.Thread, Method: v.Method, Lines: v.Lines}, err) {
					return
				}
			}
		})
	})
	if err != nil {
		return err
	}
	return p.record(s.Dir(), p.Dense)
}
