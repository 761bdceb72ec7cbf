package review

import (
	"fmt"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/custom"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/testenv/repotest"
)

// customsOf learns from commits that each add a file, whose text has its number.
func customsOf(t *testing.T, file string) []*lesson.Lesson {
	t.Helper()
	var commits []repotest.Commit
	for i := range 10 {
		commits = append(commits, repotest.Commit{Files: repotest.Files{fmt.Sprintf("A%d.java", i): fmt.Sprintf(file, i)}})
	}
	customs, _, err := custom.Learn(t.Context(), repotest.Build(t, commits...), progress.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return customs
}

func TestTwoCustomsOnOneNameAreBothSaid(t *testing.T) {
	const imports, body = "import org.junit.jupiter.api.Test; ", " { @Test void f() { } }"
	customs := customsOf(t, imports+"class A%dTests"+body)
	e := OpenMemory(Options{NoStarter: true}, index.InMemory(starter.Threads, &lesson.Collection{Lessons: customs}))
	if found := must(e.Check(t.Context(), must(NewDocument("BTest.java", imports+"public class BTest"+body)), Scope{})); len(found) != 2 {
		t.Errorf("the findings are %+v", found)
	}
}
