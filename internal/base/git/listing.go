package git

import (
	"encoding/hex"
	"fmt"
	"strings"
)

// maxTreeEntries bounds the entries of the trees that a Listing keeps.
const maxTreeEntries = 100_000

// A treeEntry is a name in a tree.
type treeEntry struct{ mode, name, rawID string }

func (e treeEntry) id() string { return hex.EncodeToString([]byte(e.rawID)) }

func (e treeEntry) isTree() bool { return e.mode == "40000" }

func (r *Reader) tree(id string) ([]treeEntry, error) {
	object, err := r.Object(id)
	data, size := string(object), len(id)/2
	entries := make([]treeEntry, 0, strings.Count(data, "\x00"))
	for data != "" {
		header, rest, _ := strings.Cut(data, "\x00")
		if len(rest) < size {
			return nil, fmt.Errorf("git: %s is not a tree", id)
		}
		mode, name, _ := strings.Cut(header, " ")
		entries, data = append(entries, treeEntry{mode, name, rest[:size]}), rest[size:]
	}
	return entries, err
}

// A Listing has the regular files of one commit at a time. To move to another
// it reads only the trees that differ. The zero value has no files.
type Listing struct {
	commit, root string
	blobs        map[string]string // by path
	trees        map[string][]treeEntry
	treeEntries  int
}

// Blob returns the blob at a path, or "".
func (l *Listing) Blob(path string) string { return l.blobs[path] }

// MoveTo lists another commit, and tells of each path that changes. After an error it has no files.
func (l *Listing) MoveTo(r *Reader, commit string, changed func(path string, exists bool)) error {
	if !IsID(commit) {
		return ErrMissing
	} else if commit == l.commit {
		return nil
	}
	if l.blobs == nil {
		l.blobs = map[string]string{}
	}
	data, err := r.Object(commit)
	header, _, _ := strings.Cut(string(data), "\n")
	root := strings.TrimPrefix(header, "tree ")
	if err == nil && !IsID(root) {
		err = ErrMissing // it is no commit
	}
	if err == nil {
		err = l.move(r, "", l.root, root, changed)
	}
	if l.commit, l.root = commit, root; err != nil {
		for path := range l.blobs {
			changed(path, false)
		}
		*l = Listing{}
	}
	return err
}

// move takes "" for a folder that is not there.
func (l *Listing) move(r *Reader, dir, from, to string, changed func(string, bool)) error {
	if from == to {
		return nil
	}
	before, err := l.tree(r, from)
	if err != nil {
		return err
	}
	after, err := l.tree(r, to)
	if err != nil {
		return err
	}
	// Most entries are the same on both sides, and stand side by side until one is added or removed.
	for len(before) > 0 && len(after) > 0 && before[0].name == after[0].name {
		if err := l.moveEntry(r, dir, after[0].name, before[0], after[0], changed); err != nil {
			return err
		}
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	gone := make(map[string]treeEntry, len(before))
	for _, e := range before {
		gone[e.name] = e
	}
	for _, e := range after {
		old := gone[e.name]
		delete(gone, e.name)
		if err := l.moveEntry(r, dir, e.name, old, e, changed); err != nil {
			return err
		}
	}
	for name, old := range gone {
		if err := l.moveEntry(r, dir, name, old, treeEntry{}, changed); err != nil {
			return err
		}
	}
	return nil
}

func (l *Listing) moveEntry(r *Reader, dir, name string, old, now treeEntry, changed func(string, bool)) error {
	if old == now {
		return nil
	}
	path := dir + name
	if strings.HasPrefix(now.mode, "100") {
		l.blobs[path] = now.id()
		changed(path, true)
	} else if l.blobs[path] != "" {
		delete(l.blobs, path)
		changed(path, false)
	}
	var trees [2]string
	for i, e := range [...]treeEntry{old, now} {
		if e.isTree() {
			trees[i] = e.id()
		}
	}
	return l.move(r, path+"/", trees[0], trees[1], changed)
}

func (l *Listing) tree(r *Reader, id string) ([]treeEntry, error) {
	entries, isKnown := l.trees[id]
	if isKnown || id == "" {
		return entries, nil
	}
	entries, err := r.tree(id)
	if err != nil {
		return nil, err
	}
	if l.trees == nil || l.treeEntries > maxTreeEntries {
		l.trees, l.treeEntries = map[string][]treeEntry{}, 0
	}
	l.trees[id], l.treeEntries = entries, l.treeEntries+len(entries)
	return entries, nil
}
