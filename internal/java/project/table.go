package project

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
)

// A table finds files by path, by class and by word. It never changes.
type table struct {
	entries []entry // in order of path
	// hasGaps says that some files' words are not known.
	hasGaps  bool
	byClass  map[string][]*entry
	byRecord map[*record][]*entry
	packs    map[*pack]bool
	// rest is nil, or has further files: more than this one has, and none of the same.
	rest *table
}

func hasGaps(entries []entry) bool {
	return slices.ContainsFunc(entries, func(e entry) bool { return e.record == nil || !e.record.isText })
}

func newTable(entries []entry) *table {
	t := &table{
		entries: entries, hasGaps: hasGaps(entries), packs: map[*pack]bool{},
		byClass: make(map[string][]*entry, 2*len(entries)), byRecord: make(map[*record][]*entry, len(entries)),
	}
	pointers := make([]*entry, len(entries)) // nearly every list has one entry, and is a slice of these
	for i := range entries {
		e := &entries[i]
		if pointers[i] = e; e.record == nil {
			continue
		}
		t.packs[e.record.pack] = true
		addTo(t.byRecord, e.record, pointers[i:i+1:i+1])
		for name := range strings.SplitSeq(e.record.names, " ") {
			if name != "" {
				addTo(t.byClass, name, pointers[i:i+1:i+1])
			}
		}
	}
	return t
}

func addTo[Key comparable](lists map[Key][]*entry, k Key, one []*entry) {
	if earlier := lists[k]; earlier != nil {
		one = append(earlier, one...)
	}
	lists[k] = one
}

func (t *table) entryAt(file string) *entry {
	if i, found := slices.BinarySearchFunc(t.entries, file, func(e entry, file string) int { return strings.Compare(e.path, file) }); found {
		return &t.entries[i]
	} else if t.rest != nil {
		return t.rest.entryAt(file)
	}
	return nil
}

func (t *table) without(file string) *table {
	var entries []entry
	for ; t != nil; t = t.rest {
		entries = append(entries, t.entries...)
	}
	slices.SortFunc(entries, byPath)
	return newTable(slices.DeleteFunc(entries, func(e entry) bool { return e.path == file }))
}

func byPath(a, b entry) int { return strings.Compare(a.path, b.path) }

// with returns a table that also has a new file, which is not saved. Like the digits of a binary
// counter, tables of equal size are joined, so that adding many files costs little more than their number.
func (t *table) with(added entry) *table {
	entries := []entry{added}
	for ; t != nil && len(t.entries) <= len(entries); t = t.rest {
		entries = append(entries, t.entries...)
	}
	slices.SortFunc(entries, byPath)
	summaries := make([]*summary, len(entries))
	for i, e := range entries {
		summaries[i] = e.summary
	}
	joined := packInMemory(encodePack(summaries))
	for i := range entries {
		entries[i].record = &joined.records[i]
	}
	next := newTable(entries)
	next.rest, next.hasGaps = t, next.hasGaps || t != nil && t.hasGaps
	return next
}

func (t *table) users(word string) (found []*entry) {
	hash := hashOfWord(word)
	for p := range t.packs {
		p.users(hash, func(r *record) { found = append(found, t.byRecord[r]...) })
	}
	return found
}

// entryAt returns a file of the project, with any text that is not saved.
func (v *view) entryAt(file string) *entry {
	if v.saved == nil || v.saved.entryAt(file) == nil {
		return nil
	} else if e := v.unsaved.entryAt(file); e != nil {
		return e
	}
	return v.saved.entryAt(file)
}

// find puts a question to both tables, and keeps the files that count.
func (v *view) find(ask func(*table) []*entry) []*entry {
	if v.saved == nil {
		return nil
	}
	isHidden := func(e *entry) bool { return v.unsaved.entryAt(e.path) != nil }
	isForeign := func(e *entry) bool { return v.saved.entryAt(e.path) == nil }
	found := slices.DeleteFunc(slices.Clone(ask(v.saved)), isHidden)
	for t := v.unsaved; t != nil; t = t.rest {
		found = append(found, slices.DeleteFunc(slices.Clone(ask(t)), isForeign)...)
	}
	return found
}

// users returns, in order, the files but one that have a word.
func (v *view) users(word, except string) (paths []string, isKnown bool) {
	for _, e := range v.find(func(t *table) []*entry { return t.users(word) }) {
		if e.path != except {
			paths = append(paths, e.path)
		}
	}
	slices.Sort(paths)
	return paths, v.saved != nil && !v.saved.hasGaps && !v.unsaved.hasGaps
}

// declarer returns the file whose class of some name another file means, or nil if that is in doubt or there is none.
func (v *view) declarer(class, asker string) (nearest *entry, isDeclared bool) {
	all := v.find(func(t *table) []*entry { return t.byClass[class] })
	nearest, _ = decl.Nearest(asker, all, func(e *entry) (string, uint32) { return e.path, e.record.sum })
	return nearest, len(all) > 0
}
