package export

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/progress"
	"github.com/ragrev/ragrev-lsp/internal/source"
	"github.com/ragrev/ragrev-lsp/internal/thread"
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
	_, at, err := load(ctx, in, l.Name(), sink)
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
func load(ctx context.Context, in io.ReadSeeker, name string, sink source.Sink) (keys map[string]bool, at cursor, err error) {
	pass := func(read func() error) error {
		if _, err := in.Seek(0, io.SeekStart); err != nil {
			return err
		}
		return read()
	}
	sum := sha256.New()
	err = pass(func() error { _, err := io.Copy(sum, in); return err })
	at = cursor{SHA256: fmt.Sprintf("%x", sum.Sum(nil)), Until: sink.Until().Unix()}
	if err != nil || at.SHA256 == lastCursor(sink).SHA256 {
		return nil, at, err
	}
	var total int64
	if err := pass(func() error { return scan(ctx, in, func(item) error { total++; return nil }) }); err != nil {
		return nil, at, err
	}
	// From here on the store is in no file's state, until the caller saves the cursor.
	if err := sink.SetCursor(""); err != nil {
		return nil, at, err
	}
	task := sink.Start("Reading "+name, total, progress.Items)
	defer task.Done()
	keys = map[string]bool{}
	return keys, at, pass(func() error {
		return scan(ctx, in, func(it item) error {
			task.Add(1)
			keys[it.key()] = true
			return it.give(sink, name)
		})
	})
}

func (it item) key() string {
	if it.thread != nil {
		return thread.NewKey("thread", it.thread.Key)
	}
	return it.addition.Key()
}

// give stores the item as a record of its own, as it stood at the sink's date.
func (it item) give(sink source.Sink, name string) error {
	where := fmt.Sprintf("%s, line %d", name, it.line)
	if err := it.check(); err != nil {
		sink.Skip(source.BadRecord, fmt.Sprintf("%s: %v", where, err))
		return nil
	}
	record := thread.Record{Key: it.key(), Version: it.version()}
	if sink.Has(record.Key, record.Version) {
		return nil
	}
	if it.thread == nil {
		if !thread.Known(it.addition.Date, sink.Until()) {
			return nil
		}
		record.Additions = []thread.Addition{*it.addition}
		return sink.Put(record)
	}
	t := *it.thread
	if !t.Rewind(sink.Until()) {
		sink.Skip(source.TooLate, where)
		return nil
	}
	if record.Partial = t.Revision != it.thread.Revision || len(t.Replies) != len(it.thread.Replies); record.Partial {
		if record.Version += " until " + sink.Until().Format(time.DateOnly); sink.Has(record.Key, record.Version) {
			return nil
		}
	}
	record.Threads = []thread.Thread{t}
	return sink.Put(record)
}

// version differs whenever the item does. Files are hashed as they are, which is much faster than as JSON.
func (it item) version() string {
	if it.thread == nil {
		return thread.NewKey(it.addition.File)
	}
	t := *it.thread
	facts := []string{t.File, ""}
	if t.File = ""; t.Revision != nil {
		revision := *t.Revision
		facts[1], revision.File, t.Revision = revision.File, "", &revision
	}
	if e := t.Embedding; e != nil {
		facts = append(facts, e.Encoder, string(pack(e.Method)), string(pack(e.Lines)))
	}
	body, _ := json.Marshal(t) // its dates have been checked
	return thread.NewKey(append(facts, string(body))...)
}
