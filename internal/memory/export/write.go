package export

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// Options says how to export.
type Options struct {
	// Anonymise takes out the names of people, and the links that lead to them.
	Anonymise bool
	Reporter  progress.Reporter
}

// A Summary counts what was written. Its JSON form is printed by `export`.
type Summary struct {
	Threads   int `json:"threads"`
	Additions int `json:"additions"`
	// Embedded counts the threads that have vectors.
	Embedded int `json:"embedded"`
	// Lessons counts those of a repository's code and commits.
	Lessons int `json:"lessons,omitempty"`
}

// Write writes all that the store shows. The same memory gives the same bytes.
func Write(ctx context.Context, out io.Writer, s *store.Store, opts Options) (Summary, error) {
	var w writer
	if opts.Anonymise {
		reviewers, err := s.Reviewers(ctx)
		if err != nil {
			return Summary{}, err
		}
		w.names = newAnonymiser(reviewers)
	}
	if _, err := io.WriteString(out, magic); err != nil {
		return Summary{}, err
	}
	compressed, err := zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedBetterCompression))
	if err != nil {
		return Summary{}, err
	}
	w.out, w.task = compressed, opts.Reporter.Start("Exporting", progress.Unknown, progress.Items)
	defer w.task.Done()
	err = w.all(ctx, s)
	return w.Summary, errors.Join(err, compressed.Close())
}

type writer struct {
	Summary
	out    io.Writer
	task   progress.Task
	names  *anonymiser // nil to keep them
	files  codec
	stubs  writtenStubs
	buffer bytes.Buffer
}

func (w *writer) all(ctx context.Context, s *store.Store) error {
	if err := w.put(line{Version: Version}); err != nil {
		return err
	}
	for t, err := range s.WholeThreads(ctx) {
		if err != nil {
			return err
		}
		if err := w.thread(t); err != nil {
			return fmt.Errorf("thread %s: %w", t.Key, err)
		}
	}
	for a, err := range s.Additions(ctx) {
		if err != nil {
			return err
		}
		a.Path = validUTF8(a.Path)
		l := line{Addition: a, File: w.files.encode(a.Path, w.file(a.File))}
		a.File = ""
		if l.World, err = w.world(a.World); err != nil {
			return err
		}
		if err := w.put(l); err != nil {
			return err
		}
		w.Additions++
	}
	if err := w.reading(ctx, s); err != nil {
		return fmt.Errorf("the repository's lessons: %w", err)
	}
	return w.put(line{End: true})
}

func (w *writer) thread(t *thread.Thread) (err error) {
	if w.names != nil {
		w.names.thread(t)
	}
	l := line{Thread: t, File: w.files.encode(t.Path, w.file(t.File))}
	if t.File = ""; t.Revision != nil {
		l.MergedFile, t.Revision.File = w.files.encode(t.Path, w.file(t.Revision.File)), ""
	}
	if e := t.Embedding; e != nil {
		l.Vectors = &vectors{e.Encoder, store.PackFloats(e.Method), store.PackFloats(e.Lines)}
		w.Embedded++
	}
	if l.World, err = w.world(t.World); err != nil {
		return err
	}
	w.Threads++
	return w.put(l)
}

func (w *writer) file(content string) string {
	if w.names != nil {
		content = w.names.code(content)
	}
	return validUTF8(content)
}

// validUTF8 does beforehand what JSON would do to a text, which would shift the edits that follow.
func validUTF8(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

func (w *writer) put(l line) error {
	w.buffer.Reset()
	encoder := json.NewEncoder(&w.buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(l); err != nil {
		return err
	}
	if w.buffer.Len() >= maxLine {
		return errors.New("it is over the limit of 32 MiB; remove it with `ragrev-lsp forget`")
	}
	w.task.Add(1)
	_, err := w.out.Write(w.buffer.Bytes())
	return err
}
