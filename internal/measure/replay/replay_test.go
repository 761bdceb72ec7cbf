package replay

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/java/stub"
	"github.com/ragrev/ragrev-lsp/internal/lesson/mine"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
)

func day(n int) time.Time { return time.Date(2015, 1, n, 0, 0, 0, 0, time.UTC) }

func TestReplay(t *testing.T) {
	h := minetest.Finals(t, 8) // on days 1 to 16
	h.Pass(minetest.Class("void late() {\n  Date day = today();\n  use(day);\n}"))
	s := h.Store(t, t.TempDir())
	r, err := Replay(t.Context(), s, Options{Since: day(11)})
	if err != nil {
		t.Fatal(err)
	}
	row := r.Rows[0]
	if got := fmt.Sprint(r.Learned, r.Changes, row.Findings, row.Commented.Count, row.Same.Count, row.Revised.Count, row.AuthorsFix.Count); got != "10 7 4 3 3 3 3" {
		t.Errorf("learned, changes, findings, commented, same, revised, author's fix: %s", got)
	}
	if r.Draw(2); len(r.Sample) != 2 || !strings.Contains(r.String(), "75.0% (30-95)") {
		t.Errorf("%v", r)
	}

	// One request makes no lesson and switches on no known point, however many follow.
	own := ownRequests(t).Store(t, t.TempDir())
	for name, opts := range map[string]Options{"early": {Since: day(3)}, "few": {Since: day(11), Last: 2}} {
		if r, err := Replay(t.Context(), own, opts); err != nil || r.Learned != 2 || r.Rows[2].Findings != 0 {
			t.Errorf("%s: %+v, %v", name, r, err)
		}
		if r, err := Replay(t.Context(), s, opts); err != nil || r.Learned != 2 || r.Rows[0].Findings != 0 {
			t.Errorf("%s, of a known point: %+v, %v", name, r, err)
		}
	}
	if _, err := Replay(t.Context(), s, Options{Since: day(30)}); err == nil || !strings.Contains(err.Error(), "no commented change") {
		t.Errorf("after the history: %v", err)
	}
}

// ownRequests has, on every other day from 1 to 16, a request that only its fix can teach.
func ownRequests(t *testing.T) *minetest.History {
	h := &minetest.History{}
	for i := range 8 {
		h.Ask(t, "Use the second.", minetest.Class(fmt.Sprintf("Object get%d(String s%[1]d) {\n  return Text.«first»second»(s%[1]d);\n}", i)))
		h.Pass(minetest.Class(""))
	}
	return h
}

func TestUntilEndsAReplayAndListAllKeepsEveryFinding(t *testing.T) {
	s := minetest.Finals(t, 8).Store(t, t.TempDir())
	timid := rank.Model{rank.Base: -9}
	r, err := Replay(t.Context(), s, Options{Since: day(11), Until: day(14), Mine: mine.Options{Ranker: timid}})
	if err != nil {
		t.Fatal(err)
	}
	if r.Changes != 3 || r.Rows[0].Findings != 0 || r.Findings != nil {
		t.Errorf("%+v", r)
	}
	r.ListAll()
	if len(r.Findings) != 2 {
		t.Fatalf("%+v", r.Findings)
	}
	for _, v := range r.Findings {
		if !v.Asked || !v.Mended || v.Lesson == "" || v.Inputs["known"] != 1 {
			t.Errorf("%+v", v)
		}
	}
	if _, err := Replay(t.Context(), s, Options{Since: day(11), Until: day(11)}); err == nil || !strings.Contains(err.Error(), "until 2015-01-11") {
		t.Errorf("with no day between: %v", err)
	}
}

func TestALaterFixIsNotLearned(t *testing.T) {
	h := ownRequests(t)
	if r, err := Replay(t.Context(), h.Store(t, t.TempDir()), Options{Since: day(11)}); err != nil || r.Rows[0].Findings != 3 {
		t.Fatalf("with the fixes in time: %+v, %v", r, err)
	}
	for i := 0; i < 10; i += 2 {
		h.Records[i].Threads[0].Revision.Date = day(20)
	}
	if r, err := Replay(t.Context(), h.Store(t, t.TempDir()), Options{Since: day(11)}); err != nil || r.Rows[2].Findings != 0 {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestWilsonInterval(t *testing.T) {
	if s := NewShare(8, 10); s.Low != 49 || s.High != 94.3 {
		t.Errorf("%+v", s)
	}
}

// Only the stub of Cart tells the calls that drew a comment from those that passed.
func TestAGuardIsLearnedAndAppliedInEachFilesWorld(t *testing.T) {
	h := &minetest.History{}
	var worlds []*stub.Set
	for i := range 12 {
		marked := minetest.Class(fmt.Sprintf("  boolean same%d(Cart a, Cart b) {\n    return «a.code() == b.code()»a.code().equals(b.code())»;\n  }", i))
		passed, _ := minetest.Versions(marked)
		h.Ask(t, "Compare these with equals, not with ==.", marked)
		h.Pass(passed)
		for _, code := range []string{"String", "int"} {
			worlds = append(worlds, &stub.Set{Files: []*stub.File{stub.NewFile("src/Cart.java", "class Cart { "+code+" code() {} }")}})
		}
	}
	for i, record := range h.Records {
		record.Threads[0].World, record.Additions[0].World, record.Additions[1].World = worlds[i], worlds[i], worlds[i]
	}
	r, err := Replay(t.Context(), h.Store(t, t.TempDir()), Options{Since: day(17), NoStarter: true})
	if err != nil {
		t.Fatal(err)
	}
	if row := r.Rows[0]; row.Findings != 4 || row.Commented.Count != 4 {
		t.Errorf("of 4 changes that drew the comment and 4 that did not: %+v", row)
	}
}
