package export

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/history/source"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// maxChange bounds the files of one change, which are held together.
const maxChange = 256 << 20

// A giver turns items into records, as they stood at the sink's date: one for
// each thread, and one for the additions of each change. Their keys do not
// depend on where the exporting store learned them.
type giver struct {
	sink source.Sink
	name string
	// mirror lets a change lose the additions that it no longer has.
	mirror bool
	keys   map[string]bool

	// change holds the additions that are still to be given, and size their bytes.
	change []thread.Addition
	size   int
	// reading is given last.
	reading *store.Reading
}

func changeKey(change string) string { return thread.NewKey("change", change) }

func (g *giver) take(it item) error {
	where := fmt.Sprintf("%s, line %d", g.name, it.line)
	problem := it.check()
	if t := it.thread; t != nil {
		key := thread.NewKey("thread", t.Key)
		if g.keys[key] = true; problem == nil {
			return g.giveThread(key, t, where)
		}
	} else if problem == nil && it.reading != nil {
		g.takeReading(it.reading, where)
	} else if problem == nil {
		if len(g.change) > 0 && g.change[0].Change != it.addition.Change {
			if err := g.flush(); err != nil {
				return err
			}
		}
		problem = g.hold(it.addition)
	}
	if problem != nil {
		g.sink.Skip(source.BadRecord, fmt.Sprintf("%s: %v", where, problem))
	}
	return nil
}

func (g *giver) hold(a *thread.Addition) error {
	const overhead = 256 // so that many small ones count too
	size := g.size + len(a.File) + len(a.Path) + 16*len(a.Lines) + overhead
	if a.World != nil {
		size += 8 * len(a.World.Files)
	}
	switch {
	case g.keys[changeKey(a.Change)]:
		return errors.New("it is apart from the other additions of its change")
	case size > maxChange:
		return errors.New("its change is over the limit of 256 MiB")
	}
	g.change, g.size = append(g.change, *a), size
	return nil
}

// flush gives the additions that are held.
func (g *giver) flush() error {
	all := g.change
	if g.change, g.size = nil, 0; len(all) == 0 {
		return nil
	}
	var facts []string
	for _, a := range all {
		facts = append(facts, a.Key(), a.File+a.World.Digest())
	}
	record := thread.Record{Key: changeKey(all[0].Change), Version: thread.NewKey(facts...), Partial: !g.mirror}
	g.keys[record.Key] = true
	record.Additions = slices.DeleteFunc(all, func(a thread.Addition) bool { return !thread.Known(a.Date, g.sink.Until()) })
	if len(record.Additions) == 0 {
		return nil
	}
	return g.give(record, len(record.Additions) < len(all))
}

func (g *giver) giveThread(key string, whole *thread.Thread, where string) error {
	t := *whole
	if !t.Rewind(g.sink.Until()) {
		g.sink.Skip(source.TooLate, where)
		return nil
	}
	record := thread.Record{Key: key, Version: version(*whole), Threads: []thread.Thread{t}}
	return g.give(record, t.Revision != whole.Revision || len(t.Replies) != len(whole.Replies))
}

// give stores a record unless the sink has it, whole or cut at the same date.
func (g *giver) give(record thread.Record, cut bool) error {
	has := g.sink.Has(record.Key, record.Version)
	if cut {
		record.Partial, record.Version = true, record.Version+" until "+g.sink.Until().Format(time.DateOnly)
	}
	if has || g.sink.Has(record.Key, record.Version) {
		return nil
	}
	return g.sink.Put(record)
}

// version differs whenever the thread does. Files are hashed as they are, which is much faster than as JSON.
func version(t thread.Thread) string {
	facts := []string{t.File + t.World.Digest(), ""}
	if t.File = ""; t.Revision != nil {
		revision := *t.Revision
		facts[1], revision.File, t.Revision = revision.File, "", &revision
	}
	if e := t.Embedding; e != nil {
		facts = append(facts, e.Encoder, string(store.PackFloats(e.Method)), string(store.PackFloats(e.Lines)))
	}
	body, _ := json.Marshal(t) // its dates have been checked
	return thread.NewKey(append(facts, string(body))...)
}
