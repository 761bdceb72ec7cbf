package learn

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
	st "github.com/ragrev/ragrev-lsp/internal/testenv/storetest"
)

// A diary is a history that is learned day by day. It counts the threads that are mined.
type diary struct {
	progress.Reporter
	*minetest.History
	t     *testing.T
	opts  Options
	mined int
}

func (d *diary) Start(name string, total int64, unit progress.Unit) progress.Task {
	if name == "Comparing fixes" {
		d.mined += int(total)
	}
	return d.Reporter.Start(name, total, unit)
}

// newDiary has learned 200 threads, which is then a large memory in which 4 may wait.
func newDiary(t *testing.T) *diary {
	usual := largeMemory
	t.Cleanup(func() { largeMemory = usual })
	largeMemory = 200
	d := &diary{Reporter: progress.Discard, History: minetest.Finals(t, 6), t: t}
	d.opts = Options{Store: t.TempDir(), Reporter: d}
	for len(d.Records) < largeMemory {
		d.Pass("")
	}
	d.learn(0, len(d.Records))
	return d
}

func (d *diary) learn(wantWaiting, wantMined int) {
	d.t.Helper()
	d.mined, d.opts.Until = 0, time.Date(2015, 1, d.Day+1, 0, 0, 0, 0, time.UTC)
	if s := mustRun(d.t, d.opts, &paged{name: "forge", records: d.Records}); s.Waiting != wantWaiting || d.mined != wantMined {
		d.t.Fatalf("%d threads wait and %d were mined; want %d and %d", s.Waiting, d.mined, wantWaiting, wantMined)
	}
}

func (d *diary) teaches(added string) bool {
	_, x := openReader(d.t, d.opts.Store)
	return slices.ContainsFunc(x.Lessons.Lessons, func(l *lesson.Lesson) bool { return l.Add == added && l.Tally.Changes > 0 })
}

func TestADaysThreadsAreSearchedAtOnceAndMinedLater(t *testing.T) {
	d := newDiary(t)
	d.Ask(t, "Please make it final.", minetest.Class("void f() {\n«»final »Money unheardOf = load();\nuse(unheardOf);\n}"))
	d.learn(1, 0)
	if _, x := openReader(t, d.opts.Store); x.Threads != 201 || found(t, x, "unheardOf")[0].Comment != "Please make it final." || !d.teaches("final") {
		t.Error("the new thread is not found, or the lessons were lost")
	}
	d.learn(1, 0)

	d.Day += 6 // a week, with nothing more
	d.learn(0, 201)
	d.learn(0, 0)

	d.Pass("")
	d.learn(1, 0)
	d.opts.Full = true
	d.learn(0, 202)

	d.opts.Full = false
	for range 5 {
		d.Pass("")
	}
	d.learn(0, 207)
}

func TestANewRequestDoesNotWait(t *testing.T) {
	d := newDiary(t)
	ask := func(comment, marked string) {
		d.Ask(t, comment, minetest.Class(fmt.Sprintf("void f%d() {\n%s\n}", d.Day, marked)))
	}
	for range 2 {
		ask("This can be final.", "«»final »Money item = load();\nuse(item);")
	}
	d.learn(2, 0) // which is a lesson already
	for range 2 {
		ask("Use Clocks.now, so that tests can set the time.", "use(«new Date()»Clocks.now()»);")
	}
	d.learn(0, 204)
	if !d.teaches("Clocks") && !d.teaches("now") {
		t.Error("the new request is no lesson")
	}
}

func TestLessonsAreNeverKeptPastWhatIsGoneOrHidden(t *testing.T) {
	d := newDiary(t)
	s, _ := openReader(t, d.opts.Store)
	_, err := s.Forget(t.Context(), store.KindThread, d.Records[0].Threads[0].Key) // as if `forget` were then killed
	st.Check(t, err)
	largeMemory = 100
	d.learn(0, 199)

	d.Day += 7
	d.Pass("")
	d.Day += 3
	d.learn(0, 200)
	d.Day-- // which hides no thread, but might hide what became of one
	d.learn(0, 200)
}
