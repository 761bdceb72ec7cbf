package learn

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
	"github.com/ragrev/ragrev-lsp/internal/testenv/repotest"
	st "github.com/ragrev/ragrev-lsp/internal/testenv/storetest"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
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
	usual := large
	t.Cleanup(func() { large = usual })
	large = 200
	d := &diary{Reporter: progress.Discard, History: minetest.Finals(t, 6), t: t}
	d.opts = Options{Store: t.TempDir(), Reporter: d}
	for len(d.Records) < large {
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
	large = 100
	d.learn(0, 199)

	d.Day += 7
	d.Pass("")
	d.Day += 3
	d.learn(0, 200)
	d.Day-- // which hides no thread, but might hide what became of one
	d.learn(0, 200)
}

func TestADaysCommitsWaitInALargeRepository(t *testing.T) {
	registered, usual, runs := learners, large, 0
	t.Cleanup(func() { learners, large = registered, usual })
	large, learners = 100, []learner{func(context.Context, *repo.Repository, progress.Reporter) ([]*lesson.Lesson, []string, error) {
		runs++
		return nil, nil, nil
	}}
	edit := func(day, files int) repotest.Commit {
		c := repotest.Commit{Date: repotest.Day(day), Files: repotest.Files{}}
		for i := range files {
			c.Files[fmt.Sprintf("C%d.java", i)] = fmt.Sprintf("class C%d { int day%d; }\n", i, day)
		}
		return c
	}
	dir := repotest.Dir(t, edit(0, 100), edit(1, 1), edit(2, 2), edit(3, 3), edit(4, 1), edit(11, 1), edit(12, 1))
	w, err := workspace.Find(t.Context(), dir, t.TempDir())
	st.Check(t, err)
	p, err := NewPlan(t.Context(), w, nil, SourceOptions{NoReviews: true})
	st.Check(t, err)
	for _, c := range []struct {
		why          string
		day, waiting int
		isFull       bool
	}{
		{"the first run", 0, 0, false}, {"one file", 1, 1, false}, {"two files", 2, 2, false}, {"three files", 3, 0, false},
		{"one more", 4, 1, false}, {"a week", 10, 0, false}, {"an old reading", 11, 0, false}, {"--full", 12, 0, true}, {"an earlier day", 11, 0, false},
	} {
		opts := inFolder(w.Store)
		runs, opts.Until, opts.Full = 0, repotest.Day(c.day).Add(time.Hour), c.isFull
		summary, err := p.Run(t.Context(), opts)
		st.Check(t, err)
		if got := summary.Repository.Waiting; got != c.waiting || (runs == 0) != (c.waiting > 0) {
			t.Errorf("%s: %d commits wait after %d runs, want %d", c.why, got, runs, c.waiting)
		}
	}
}
