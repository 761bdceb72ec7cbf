package review

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/memory/learn"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

// withSettings returns a checkout that has the team's settings.
func withSettings(t *testing.T, format string, args ...any) (root string) {
	t.Helper()
	root = t.TempDir()
	must(0, os.Mkdir(filepath.Join(root, config.TeamDir), 0o755))
	must(0, os.WriteFile(filepath.Join(root, config.TeamFile), fmt.Appendf(nil, format, args...), 0o644))
	return root
}

func TestASeverityHoldsUnderALessonsOtherID(t *testing.T) {
	e := open(t, minetest.Finals(t, 5), withSettings(t, "[lesson-severity]\nformer = 'error'"))
	for _, l := range e.team.Lessons.Lessons {
		l.Aliases = append(l.Aliases, "former")
	}
	if got := check(t, e, "A.java", report); len(got) != 1 || got[0].Severity != Error {
		t.Errorf("%+v", got)
	}
}

func asksForEquals(t *testing.T) *minetest.History {
	h := &minetest.History{}
	for i := range 6 {
		h.Ask(t, "Compare with equals.", minetest.Class(fmt.Sprintf("boolean is%d(String s%[1]d) {\n  return «s%[1]d == \"v%[1]d\"»\"v%[1]d\".equals(s%[1]d)»;\n}", i)))
	}
	return h
}

func TestASeverityPassesFromAStarterLessonToTheTeams(t *testing.T) {
	const members = `boolean is(String s) { return s == "x"; }`
	first := check(t, open(t, minetest.Finals(t, 5), t.TempDir()), "A.java", members)[0]
	got := check(t, open(t, asksForEquals(t), withSettings(t, "[lesson-severity]\n%s = 'error'", first.Lesson)), "A.java", members)
	if !first.Starter || len(got) != 1 || got[0].Starter || got[0].Severity != Error {
		t.Errorf("%+v", got)
	}
}

func TestALessonsSeverityBeatsItsCategorysWhichBeatsTheDefault(t *testing.T) {
	const members = flaw + report + "\nboolean none(List<A> all) { return all.size() == 0; }"
	finals := check(t, open(t, minetest.Finals(t, 5), t.TempDir()), "A.java", report)[0].Lesson
	for settings, want := range map[string]string{
		"": "bug warning, style warning, style warning",
		"severity = 'hint'\n[category-severity]\nbug = 'error'":                            "bug error, style hint, style hint",
		"[category-severity]\nstyle = 'info'\n[lesson-severity]\n" + finals + " = 'error'": "bug warning, style error, style info",
	} {
		var got []string
		for _, f := range check(t, open(t, minetest.Finals(t, 5), withSettings(t, "%s", settings)), "A.java", members) {
			got = append(got, fmt.Sprint(f.Category, " ", f.Severity))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q gives %q", settings, got)
		}
	}
}

func TestATeamsLessonForAKnownBugIsABug(t *testing.T) {
	if got := check(t, open(t, asksForEquals(t), t.TempDir()), "A.java", flaw); len(got) != 1 || got[0].Starter || got[0].Category != "bug" {
		t.Errorf("%+v", got)
	}
}

func TestTheBaselineHoldsWhenALessonIsToldAnotherWay(t *testing.T) {
	root, doc := t.TempDir(), must(NewDocument("A.java", minetest.Class(firstOrSecond)))
	e := open(t, prefersSecond(t), root)
	recorded := must(e.Check(t.Context(), doc, Scope{}))[0]
	must(0, suppress.WriteBaseline(e.checkout(), []suppress.BaselineEntry{{Path: "A.java", ID: recorded.ID}}))
	for _, l := range e.team.Lessons.Lessons {
		l.Actions = append([]string{"+another way"}, l.Actions...)
	}
	all, left := must(e.Check(t.Context(), doc, Scope{Baselined: true})), must(e.Check(t.Context(), doc, Scope{}))
	if len(all) != 1 || all[0].ID == recorded.ID || !slices.Contains(all[0].Aliases, recorded.ID) || len(left) != 0 {
		t.Errorf("of %+v, %d are left", all, len(left))
	}
}

func TestAnUnknownLessonIsNamedOnceSomethingIsLearned(t *testing.T) {
	root := withSettings(t, "mute = ['gone1']\n[lesson-severity]\ngone2 = 'error'")
	for _, want := range []int{0, 2} {
		var warnings []string
		opts := Options{Store: t.TempDir(), Root: root, RebuildIndex: learn.RebuildIndex, Warn: func(message string) { warnings = append(warnings, message) }}
		if want > 0 {
			minetest.Finals(t, 5).Store(t, opts.Store)
		}
		e := must(Open(t.Context(), opts))
		check(t, e, "A.java", report)
		check(t, e, "B.java", report)
		if must(0, e.Close()); len(warnings) != want || want > 0 && !strings.Contains(warnings[1], `"gone2"`) {
			t.Errorf("%q", warnings)
		}
	}
}

const firstOrSecond = "Object get(String s) { return Text.first(s); }\n"

func prefersSecond(t *testing.T) *minetest.History {
	h := &minetest.History{}
	for i := range 6 {
		h.Ask(t, "Use the second.", minetest.Class(fmt.Sprintf("Object get%d(String s%[1]d) {\n  return Text.«first»second»(s%[1]d);\n}", i)))
	}
	return h
}

func TestLeavingOutFixesChangesNoFinding(t *testing.T) {
	e := open(t, prefersSecond(t), t.TempDir())
	doc := must(NewDocument("A.java", minetest.Class(firstOrSecond+`boolean is(String s) { return s == "x"; }`)))
	want, got := must(e.EveryOccurrence(t.Context(), doc, Scope{})), must(e.EveryOccurrence(t.Context(), doc, Scope{SkipFixes: true}))
	same := func(a, b Finding) bool { return a.ID == b.ID && a.Confidence == b.Confidence }
	if len(want) != 2 || !slices.EqualFunc(got, want, same) || want[1].Fix == nil || got[1].Fix != nil {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAFileIsReadOnceForEachWriteWithinOneTickOfTheClock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.rule")
	synctest.Test(t, func(t *testing.T) {
		var cache fileCache[string]
		reads, tick := 0, time.Now()
		read := func() string {
			reads++
			return string(must(os.ReadFile(path)))
		}
		for _, content := range []string{"mtach", "match"} {
			must(0, os.WriteFile(path, []byte(content), 0o644))
			must(0, os.Chtimes(path, tick, tick))
			if got := cache.get(read, path); got != content {
				t.Errorf("got %q after writing %q", got, content)
			}
		}
		time.Sleep(time.Minute)
		if cache.get(read, path); reads != 2 {
			t.Errorf("%d reads of 2 writes", reads)
		}
	})
}
