package review

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/custom"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/testenv/repotest"
)

func TestReviewersOverruleACustom(t *testing.T) {
	var commits []repotest.Commit
	for i := range 6 {
		commits = append(commits, repotest.Commit{Files: repotest.Files{fmt.Sprintf("A%d.java", i): fmt.Sprintf("class A%d { void f(int a) { g(a); } }", i)}})
	}
	customs, _, err := custom.Learn(t.Context(), repotest.Build(t, commits...), progress.Discard)
	if err != nil {
		t.Fatal(err)
	}
	known := starter.Catalogue().Lessons
	asked := *known[slices.IndexFunc(known, func(l *lesson.Lesson) bool { return l.Point == "final-parameter" })]
	asked.Origin = lesson.FromReviews
	doc := must(NewDocument("B.java", "class B { void f(final int a) { g(a); } }"))

	for changes, want := range map[int]Status{1: Active, 2: Retired} {
		asked.Tally.Changes = changes
		e := OpenMemory(Options{NoStarter: true}, index.InMemory(starter.Threads, &lesson.Collection{Lessons: append(slices.Clone(customs), &asked)}))
		listed := must(e.Lessons(t.Context()))
		status := listed[slices.IndexFunc(listed, func(l LessonInfo) bool { return l.Point == "final-parameters/plain" })].Status
		if found := must(e.Check(t.Context(), doc, Scope{})); status != want || (len(found) == 1) != (want == Active) {
			t.Errorf("asked against in %d changes, the custom is %s and makes %d findings", changes, status, len(found))
		}
	}
}
