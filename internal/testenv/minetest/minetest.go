// Package minetest writes review histories for tests. Only tests may import it.
package minetest

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/history/source"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// edit marks a change as «old»new».
var edit = regexp.MustCompile(`(?s)«(.*?)»(.*?)»`)

// Versions returns the old and the new text of marked code.
func Versions(marked string) (before, after string) {
	return edit.ReplaceAllString(marked, "$1"), edit.ReplaceAllString(marked, "$2")
}

// A History is a list of changes, each a day after the one before.
type History struct {
	Records []thread.Record
	// Day is that of the next change, counted from the start of 2015.
	Day int
	// Path is the file of the next change, or empty for src/Shop.java.
	Path string
}

// Class puts members into a class.
func Class(members string) string { return "class Shop {\n" + members + "\n}\n" }

func (h *History) next() (name string, date time.Time) {
	h.Day++
	return fmt.Sprint(len(h.Records) + 1), time.Date(2015, 1, h.Day, 12, 0, 0, 0, time.UTC)
}

// Ask adds a change whose file was commented on at its last mark, and then edited as marked.
func (h *History) Ask(t testing.TB, comment, marked string) {
	t.Helper()
	before, after := Versions(marked)
	name, date := h.next()
	above, _ := Versions(marked[:strings.LastIndex(marked, "«")])
	line := strings.Count(above, "\n") + 1
	asked := thread.Thread{
		Key: thread.NewKey(name), Change: name, Reviewer: fmt.Sprint("reviewer", len(h.Records)%3), Date: date, Path: h.path(), Comment: comment,
	}
	place(t, source.NewReviewedFile(before, &after), &asked, line)
	h.Records = append(h.Records, thread.Record{
		Key: name, Threads: []thread.Thread{asked},
		Additions: []thread.Addition{addition(name, h.path(), date, before, false), addition(name, h.path(), date, after, true)},
	})
}

// Mend is Pass for a change whose author edited the file as marked, unasked.
func (h *History) Mend(marked string) {
	before, after := Versions(marked)
	h.Pass(before)
	merged := &h.Records[len(h.Records)-1].Additions[1]
	*merged = addition(merged.Change, merged.Path, merged.Date, after, true)
}

// Pass adds a change that drew a remark on something else, and merged a file as it was.
func (h *History) Pass(file string) {
	name, date := h.next()
	remark := thread.Thread{
		Key: thread.NewKey(name), Change: name, Date: date, Path: "src/Other.java", Code: "int other" + name + ";",
		Comment: "Could we discuss topic" + name + " with the designers?",
	}
	h.Records = append(h.Records, thread.Record{
		Key: name, Threads: []thread.Thread{remark},
		Additions: []thread.Addition{addition(name, h.path(), date, file, false), addition(name, h.path(), date, file, true)},
	})
}

func (h *History) path() string { return cmp.Or(h.Path, "src/Shop.java") }

// place ties a thread to a line. Any edit is made on the day of the comment.
func place(t testing.TB, reviewed *source.ReviewedFile, asked *thread.Thread, line int) {
	t.Helper()
	if err := reviewed.Attach(asked, line, line); err != nil {
		t.Fatal(err)
	}
	if asked.Revision != nil {
		asked.Revision.Date = asked.Date
	}
}

func addition(change, path string, date time.Time, file string, merged bool) thread.Addition {
	return thread.Addition{Change: change, Path: path, Date: date, Merged: merged, File: file, Lines: [][2]int{{1, strings.Count(file, "\n")}}}
}

// Store writes the history into a store in dir, which is closed when the test ends.
func (h *History) Store(t testing.TB, dir string) *store.Store {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	s, err := store.Create(t.Context(), dir)
	check(err)
	t.Cleanup(func() { check(s.Close()) })
	w, err := s.NewWriter(t.Context(), "test")
	check(err)
	for _, record := range h.Records {
		_, err := w.Put(record)
		check(err)
	}
	check(w.Close())
	return s
}

// Finals returns a history in which n changes were asked to make a local final.
// The team merges locals that are assigned again.
func Finals(t testing.TB, n int) *History {
	t.Helper()
	h := &History{}
	types, comments := []string{"String", "Order", "Money", "Basket"}, []string{"final", "This can be final.", "please make it final"}
	for i := range n {
		h.Ask(t, comments[i%len(comments)], Class(fmt.Sprintf("    void step%d() {\n        «»final »%s item%d = load%d();\n        use(item%[3]d);\n    }", i, types[i%len(types)], i, i)))
		h.Pass(Class(fmt.Sprintf("    int sum%d() {\n        int total = 0;\n        total += %d;\n        final int result = total;\n        return result;\n    }", i, i)))
	}
	return h
}
