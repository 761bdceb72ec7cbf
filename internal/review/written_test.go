package review

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
	"github.com/ragrev/ragrev-lsp/internal/workspace/rules"
)

// withRules returns a checkout that has rules named r0, r1 and so on.
func withRules(t testing.TB, contents ...string) (root string) {
	root = t.TempDir()
	must(0, os.MkdirAll(filepath.Join(root, rules.Dir), 0o755))
	for i, content := range contents {
		must(0, os.WriteFile(filepath.Join(root, rules.Dir, fmt.Sprint("r", i, rules.Extension)), []byte(content), 0o644))
	}
	return root
}

func withoutMemory(t testing.TB, root string) *Engine {
	e := OpenMemory(Options{Root: root}, nil)
	t.Cleanup(func() { must(0, e.Close()) })
	return e
}

func TestARuleSpeaksInPlaceOfAStarterLessonAndSilencesItsOpposite(t *testing.T) {
	const sized, empty = "boolean a(List<A> all) { return all.size() == 0; }", "boolean b(List<A> all) { return all.isEmpty(); }"
	same := withoutMemory(t, withRules(t, "say: Ours.\nmatch: $1.size() == 0\nfix: $1.isEmpty()", "say: Also ours.\nmatch: $1.size() == 0"))
	if got := check(t, same, "A.java", sized); len(got) != 2 || got[0].Starter || got[1].Starter {
		t.Errorf("two rules on one place give %s", messages(got))
	}
	opposite := withoutMemory(t, withRules(t, "say: Count.\nmatch: $1.isEmpty()\nfix: $1.size() == 0"))
	if got := check(t, opposite, "A.java", sized+"\n"+empty); len(got) != 1 || got[0].Message != "Count." {
		t.Errorf("the opposite rule gives %s", messages(got))
	}
}

func TestAQuietLessonIsSwitchedOnWithItsEvidence(t *testing.T) {
	const quiet = "min-confidence = 0.99\n"
	id := check(t, open(t, minetest.Finals(t, 5), t.TempDir()), "A.java", report)[0].Lesson
	if got := check(t, open(t, minetest.Finals(t, 5), withSettings(t, quiet)), "A.java", report); len(got) != 0 {
		t.Fatalf("it is not quiet: %s", messages(got))
	}
	e := open(t, minetest.Finals(t, 5), withSettings(t, quiet+"enable = [%q]", id))
	if got := check(t, e, "A.java", report); len(got) != 1 || got[0].Lesson != id || len(got[0].Evidence) == 0 || !strings.HasPrefix(got[0].Support, "switched on") {
		t.Errorf("%+v", got)
	}
	listed := slices.DeleteFunc(must(e.Lessons(t.Context())), func(l LessonInfo) bool { return l.ID != id })
	if len(listed) != 1 || listed[0].Status != Active || !listed[0].IsEnabled {
		t.Errorf("%+v", listed)
	}
}
