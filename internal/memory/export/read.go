package export

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

const (
	// maxWindow bounds the memory that a file can ask of the decompressor.
	maxWindow = 64 << 20
	// maxExpanded bounds the JSON of one file: several times that of the largest store.
	maxExpanded = 64 << 30
)

var errNotExport = errors.New("not a memory that `ragrev-lsp export` wrote")

// An item is a reading, or a thread or an addition with its files, not yet checked.
type item struct {
	line     int
	thread   *thread.Thread
	addition *thread.Addition
	reading  *store.Reading
}

func damaged(line int, err error) error {
	return fmt.Errorf("the memory is damaged at line %d (%w); export or download it again", line, err)
}

func hasMagic(in io.Reader) bool {
	head := make([]byte, len(magic))
	_, err := io.ReadFull(in, head)
	return err == nil && string(head) == magic
}

// scan visits the items of an export. Damage may show only at the very end.
func scan(ctx context.Context, in io.Reader, visit func(item) error) error {
	if !hasMagic(in) {
		return errNotExport
	}
	plain, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return err
	}
	defer plain.Close()
	return scanLines(ctx, plain, visit)
}

func scanLines(ctx context.Context, in io.Reader, visit func(item) error) error {
	limited := &io.LimitedReader{R: in, N: maxExpanded}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxLine)
	var files codec
	var stubs readStubs
	number, ended := 1, false
	for ; lines.Scan() && lines.Err() == nil && limited.N > 0; number++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A newer header may not decode whole, but its version does.
		var l line
		err := json.Unmarshal(lines.Bytes(), &l)
		switch {
		case number == 1 && l.Version > Version:
			return fmt.Errorf("made by a newer ragrev-lsp (format %d; this one reads up to %d); upgrade to use it", l.Version, Version)
		case err != nil:
			return damaged(number, err)
		case number == 1 && l.Version < 1:
			return damaged(number, errors.New("it has no version"))
		case ended:
			return damaged(number, errors.New("it goes on after its end"))
		}
		if err := stubs.take(&l); err != nil {
			return damaged(number, err)
		}
		if ended = l.End; l.Thread == nil && l.Addition == nil && l.Repository == nil {
			continue
		}
		it, err := l.item(&files, &stubs)
		if it.line = number; err != nil {
			return damaged(number, err)
		}
		if err := visit(it); err != nil {
			return err
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return damaged(number, errors.New("the line is over the limit of 32 MiB"))
	case err != nil:
		return damaged(number, err)
	case limited.N <= 0:
		return errors.New("the memory unpacks to more than the limit of 64 GiB")
	case !ended:
		return damaged(number, errors.New("it stops before its end"))
	}
	return nil
}

func (l *line) item(files *codec, stubs *readStubs) (item, error) {
	if l.Thread == nil && l.Addition == nil {
		return item{reading: l.Repository}, nil
	}
	world, err := stubs.set(l.World)
	if err != nil {
		return item{}, err
	}
	t := l.Thread
	if t == nil {
		l.Addition.World = world
		l.Addition.File, err = files.decode(l.Addition.Path, l.File)
		return item{addition: l.Addition}, err
	}
	t.World = world
	if t.File, err = files.decode(t.Path, l.File); err == nil && t.Revision != nil {
		t.Revision.File, err = files.decode(t.Path, l.MergedFile)
	}
	if v := l.Vectors; v != nil {
		t.Embedding = &thread.Embedding{Encoder: v.Encoder, Method: store.UnpackFloats(v.Method), Lines: store.UnpackFloats(v.Lines)}
	}
	return item{thread: t}, err
}
