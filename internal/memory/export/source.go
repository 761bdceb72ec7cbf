package export

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
)

// Open returns the source for a name that stands for an export, and nil for any
// other. A file is known by its content or its extension, and an address by its extension.
func Open(name string) source.Source {
	if r := parseRemote(name); r != nil {
		return r
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	in, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer in.Close()
	if hasMagic(in) || strings.HasSuffix(name, Extension) {
		return local(name)
	}
	return nil
}

// A local export only adds and updates: another file of the same name may hold another team's memory.
type local string

func (l local) Name() string { return filepath.Base(string(l)) }

func (l local) Read(ctx context.Context, sink source.Sink) error {
	in, err := os.Open(string(l))
	if err != nil {
		return err
	}
	defer in.Close()
	_, at, err := load(ctx, in, l.Name(), false, sink)
	if err != nil || at == lastCursor(sink) {
		return err
	}
	return at.save(sink)
}

// A cursor describes the file that was last read to its end.
type cursor struct {
	SHA256 string `json:"sha256"`
	ETag   string `json:"etag,omitempty"`
	Until  int64  `json:"until"`
}

// lastCursor is empty if the last run left out other things than this one does.
func lastCursor(sink source.Sink) (c cursor) {
	if json.Unmarshal([]byte(sink.Cursor()), &c) != nil || c.Until != sink.Until().Unix() {
		return cursor{}
	}
	return c
}

func (c cursor) save(sink source.Sink) error {
	data, _ := json.Marshal(c) // strings and numbers always marshal
	return sink.SetCursor(string(data))
}

// load gives the sink what it lacks of a file, and returns the keys of all the
// file's records, or nil if it is the file that was read last. The file is read
// through once beforehand, so that a damaged one changes nothing.
func load(ctx context.Context, in io.ReaderAt, name string, mirror bool, sink source.Sink) (keys map[string]bool, at cursor, err error) {
	fromStart := func() io.Reader { return io.NewSectionReader(in, 0, math.MaxInt64) }
	sum := sha256.New()
	_, err = io.Copy(sum, fromStart())
	at = cursor{SHA256: fmt.Sprintf("%x", sum.Sum(nil)), Until: sink.Until().Unix()}
	if err != nil || at.SHA256 == lastCursor(sink).SHA256 {
		return nil, at, err
	}
	var total int64
	if err := scan(ctx, fromStart(), func(item) error { total++; return nil }); err != nil {
		return nil, at, err
	}
	// From here on the store is in no file's state, until the caller saves the cursor.
	if err := sink.SetCursor(""); err != nil {
		return nil, at, err
	}
	task := sink.Start("Reading "+name, total, progress.Items)
	defer task.Done()
	g := giver{sink: sink, name: name, mirror: mirror, keys: map[string]bool{}}
	err = scan(ctx, fromStart(), func(it item) error { task.Add(1); return g.take(it) })
	if err == nil {
		err = g.flush()
	}
	if err == nil {
		err = g.giveReading()
	}
	return g.keys, at, err
}
