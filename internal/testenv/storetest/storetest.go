// Package storetest gives tests a small memory with every field in use, and
// ways to fill a store and see what it holds. Only tests may import it.
package storetest

import (
	"fmt"
	"iter"
	"strings"
	"testing"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/stub"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// Encoder made the vectors of Records.
const Encoder = "test-encoder"

// Day returns a day of January 2024.
func Day(n int) time.Time { return time.Date(2024, 1, n, 0, 0, 0, 0, time.UTC) }

// File returns a class whose second line is member. It is long enough for two
// of them to be kept as a difference.
func File(member string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "class Cart {\n%s\n", member)
	for i := range 20 {
		fmt.Fprintf(&out, "  int field%d = %d;\n", i, i*i)
	}
	return out.String() + "}\n"
}

// Records returns two changes. The format fixtures hold the same, so it must not change.
func Records() []thread.Record {
	const before, after, other = "  int größe = 1;", "  final int größe = 1;", "  void clear() { items = null; }"
	return []thread.Record{{
		Key: "1", Version: "a",
		Threads: []thread.Thread{{
			Key: "first", Change: "1", Reviewer: "Zoë Adler", Date: Day(2), URL: "https://review.example/1#first", Path: "src/Cart.java",
			Comment: "Make it final", Member: "Cart.größe", Code: before, Line: 1, EndLine: 1, Selection: "int", Suggestion: new(after),
			Revision: &thread.Revision{Date: Day(5), Code: after, Lines: after, Changed: true, File: File(after)},
			Replies:  []thread.Reply{{Date: Day(3), Outcome: thread.Unknown}, {Date: Day(4), Outcome: thread.Fixed}},
			File:     File(before), Offset: 1,
			Embedding: &thread.Embedding{Encoder: Encoder, Method: []float32{0.6, 0.8}, Lines: []float32{0, -1}},
		}, {
			Key: "second", Change: "1", Reviewer: "Zoë Adler", Date: Day(3), Path: "src/Shop.java",
			Comment: "Make it final", Verbatim: "same here", Code: "int n = 2;",
			Embedding: &thread.Embedding{Encoder: Encoder, Method: []float32{1, 0}, Lines: []float32{1, 0}},
		}},
		Additions: []thread.Addition{
			{Change: "1", Path: "src/Cart.java", Date: Day(1), Lines: [][2]int{{2, 2}}, File: File(before)},
			{Change: "1", Path: "src/Cart.java", Date: Day(5), Merged: true, Lines: [][2]int{{2, 2}, {4, 6}}, File: File(after)},
		},
	}, {
		Key: "2", Version: "b",
		Threads: []thread.Thread{{
			Key: "third", Change: "2", Reviewer: "bob", Date: Day(10), Path: "src/Cart.java",
			Comment: "Prefer an empty list", Code: other, File: File(other), Offset: 1,
		}, {Key: "undated", Comment: "Name this better", Code: "int x;"}},
		Additions: []thread.Addition{{Change: "2", Path: "src/Cart.java", Date: Day(9), Lines: [][2]int{{2, 2}}, File: File(other)}},
	}}
}

// Create opens or makes the store in dir, until the test ends.
func Create(t testing.TB, dir string) *store.Store {
	t.Helper()
	s, err := store.Create(t.Context(), dir)
	Check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// Put stores records as those of a source.
func Put(t testing.TB, s *store.Store, source string, records ...thread.Record) (sum store.Tally) {
	t.Helper()
	w, err := s.NewWriter(t.Context(), source)
	Check(t, err)
	for _, record := range records {
		tally, err := w.Put(record)
		Check(t, err)
		sum.Added, sum.Duplicate, sum.Forgotten = sum.Added+tally.Added, sum.Duplicate+tally.Duplicate, sum.Forgotten+tally.Forgotten
	}
	Check(t, w.Close())
	return sum
}

// Merge returns the threads and additions of several records as one.
func Merge(records ...thread.Record) (all thread.Record) {
	for _, r := range records {
		all.Threads, all.Additions = append(all.Threads, r.Threads...), append(all.Additions, r.Additions...)
	}
	return all
}

// Content returns all that a store shows, without what differs from store to store.
func Content(t testing.TB, s *store.Store) thread.Record {
	t.Helper()
	all := thread.Record{Threads: Collect(t, s.WholeThreads(t.Context())), Additions: Collect(t, s.Additions(t.Context()))}
	for i := range all.Threads {
		all.Threads[i].ID, all.Threads[i].Source = 0, ""
	}
	return all
}

// Keys returns the keys of a store's threads, with spaces between.
func Keys(t testing.TB, s *store.Store) string {
	t.Helper()
	var keys []string
	for _, th := range Collect(t, s.Threads(t.Context())) {
		keys = append(keys, th.Key)
	}
	return strings.Join(keys, " ")
}

// Collect returns the values of a sequence.
func Collect[T any](t testing.TB, values iter.Seq2[*T, error]) (all []T) {
	t.Helper()
	for value, err := range values {
		Check(t, err)
		all = append(all, *value)
	}
	return all
}

// Check ends the test at an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// RecordsWithWorlds returns Records with what their files could see. The fixtures that have worlds hold the same.
func RecordsWithWorlds() []thread.Record {
	before, after := stub.NewFile("src/Item.java", "class Item {\nint größe;\n}\n"), stub.NewFile("src/Item.java", "class Item {\nlong größe;\n}\n")
	empty, ledger := stub.NewFile("src/Empty.java", ""), stub.NewFile("src/Ledger.java", "class Ledger {\n}\n")
	records := Records()
	records[0].Threads[0].World = &stub.Set{Release: 8, Files: []*stub.File{empty, before}}
	records[0].Additions[0].World = records[0].Threads[0].World
	records[0].Additions[1].World = &stub.Set{Release: 11}
	records[1].Threads[0].World = &stub.Set{Files: []*stub.File{after, ledger}}
	records[1].Additions[0].World = records[1].Threads[0].World
	return records
}

// Reading returns one with a custom against `final` on parameters, as of Day(20).
func Reading() *store.Reading {
	custom := &lesson.Lesson{
		ID: "c0570a11", Origin: lesson.FromCustom, Category: lesson.Style, Basis: "9 of 9 files here do without it", Actions: []string{"-final"},
		Request: lesson.Request{Target: lesson.Target{Shape: pattern.Run{{Kind: "formal_parameter"}}}, Kind: lesson.Declaration, Remove: "final"},
		Rules: []lesson.Rule{{Confidence: 0.2, UnverifiedConfidence: 0.2, Comment: "Leave out `final` on parameters.", Examples: []lesson.Example{
			{Path: "src/Cart.java", Line: 3, Commit: strings.Repeat("a", 40), Date: Day(9), Note: "Drop final, as ann@example.com asked", Before: "void add(final int n) {", After: "void add(int n) {"},
			{Path: "src/My Shop.java", Line: 7, Date: Day(8), After: "void open(int hour) {"},
		}}},
	}
	return &store.Reading{
		Version: 1, Commit: strings.Repeat("b", 40), Date: Day(20), Files: 9, Commits: 12, Sketch: []uint32{1, 2, 3}, Lessons: []*lesson.Lesson{custom},
		CommitPage: "https://forge.example/commit/{commit}", FilePage: "https://forge.example/blob/{commit}/{path}#L{line}",
	}
}
