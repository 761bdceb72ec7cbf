package review

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

const flaw = `boolean is(String role) { return role == "admin"; }`

func save(root, path, members string) {
	must(0, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o755))
	must(0, os.WriteFile(filepath.Join(root, path), []byte(minetest.Class(members)), 0o644))
}

func TestDismissalsNeverQuietenALesson(t *testing.T) {
	for _, members := range []string{flaw, report} { // a starter lesson, and a learned one
		root := t.TempDir()
		e := open(t, minetest.Finals(t, 5), root)
		first := check(t, e, "A.java", members)[0]
		for i := range 10 {
			path := fmt.Sprintf("m%d/A.java", i)
			save(root, path, members)
			got := check(t, e, path, members)
			if len(got) != 1 || got[0].Confidence != first.Confidence {
				t.Fatalf("after %d dismissals elsewhere: %+v", i, got)
			}
			must(e.Dismiss(t.Context(), &got[0], Here, Team))
			if len(check(t, e, path, members)) > 0 || (e.SuggestsMuting(first.Lesson) != "") != (i+1 >= filesBeforeMuting) {
				t.Errorf("dismissal %d did not hold, or muting is suggested at the wrong time", i+1)
			}
		}
		if !slices.ContainsFunc(must(e.Lessons(t.Context())), func(l LessonInfo) bool {
			return l.ID == first.Lesson && l.Status == Active && len(l.Dismissals) == 10
		}) {
			t.Error("the lesson should be listed as active, with its dismissals")
		}
	}
}

func TestOneOfTwoLikeFindingsInAFileGoes(t *testing.T) {
	for name, members := range map[string]string{
		"two methods":   flaw + strings.Replace(flaw, "is(", "was(", 1),
		"overloads":     flaw + strings.Replace(flaw, "role)", "role, int age)", 1),
		"one method":    `void f(String s) { use(s == "a"); next(); use(s == "a"); }`,
		"one statement": `boolean f(String s) { return s == "a" || s == "b"; }`,
	} {
		for gone := range 2 {
			e := open(t, minetest.Finals(t, 5), t.TempDir())
			both := check(t, e, "A.java", members)
			if len(both) != 2 {
				t.Fatalf("%s: a second bug must be a finding of its own: %+v", name, both)
			}
			must(e.Dismiss(t.Context(), &both[gone], Here, Team))
			if left := check(t, e, "A.java", members); len(left) != 1 || left[0].Span != both[1-gone].Span {
				t.Errorf("%s, without number %d: %+v", name, gone, left)
			}
		}
	}
}

func TestADismissalReachesAnotherFileOnlyWhenItsMethodMoves(t *testing.T) {
	root := t.TempDir()
	e := open(t, minetest.Finals(t, 5), root)
	must(e.Dismiss(t.Context(), &check(t, e, "A.java", flaw)[0], Here, Team))
	for now, want := range map[string]int{
		flaw: 1,
		`boolean is(String role) { return "admin".equals(role); }`: 1,
		strings.Replace(flaw, "is(", "renamed(", 1):                1,
		"int other;": 0,
	} {
		if save(root, "A.java", now); len(check(t, e, "B.java", flaw)) != want {
			t.Errorf("with %s in A.java, B.java should have %d", now, want)
		}
	}
}

func TestMutingOneStarterLessonMutesNoOtherRequest(t *testing.T) {
	e := open(t, minetest.Finals(t, 5), t.TempDir())
	lessons := must(e.Lessons(t.Context()))
	for _, muted := range lessons {
		must(e.Mute(t.Context(), muted.Lesson, Personal))
		for _, l := range must(e.Lessons(t.Context())) {
			if isMuted := l.Status == Muted; isMuted && l.Title() != muted.Title() || !isMuted && l.ID == muted.ID {
				t.Errorf("after muting %q, %q is %s", muted.Title(), l.Title(), l.Status)
			}
		}
		must(e.Undo(t.Context(), func(suppress.Dismissal) bool { return true }))
	}
}

func TestAMuteOutlastsTheTeamsOwnLesson(t *testing.T) {
	root := t.TempDir()
	before := open(t, minetest.Finals(t, 5), root)
	starterLesson := check(t, before, "A.java", flaw)[0]
	must(before.Dismiss(t.Context(), &starterLesson, Everywhere, Team))
	for how, root := range map[string]string{"a dismissal": root, "a setting": withSettings(t, "mute = [%q]", starterLesson.Lesson)} {
		if got := check(t, open(t, asksForEquals(t), root), "A.java", flaw); len(got) > 0 {
			t.Errorf("muted by %s: %+v", how, got)
		}
	}
}

func TestADismissalFollowsItsCode(t *testing.T) {
	root := t.TempDir()
	e := open(t, minetest.Finals(t, 5), root)
	before := check(t, e, "src/A.java", report)[0]
	must(e.Dismiss(t.Context(), &before, Here, Team))

	for name, engine := range map[string]*Engine{"the same memory": e, "a teammate's larger one": open(t, minetest.Finals(t, 9), root)} {
		for _, c := range []struct{ path, members, want string }{
			{"src/A.java", "int first;\n" + strings.ReplaceAll(report, " = ", "\n    ="), ""},
			{"lib/Renamed.java", report, ""},
			{"src/A.java", strings.Replace(report, "report", "summary", 1), ""},
			{"src/A.java", strings.Replace(report, "zone", "zone, locale", 1), ""},
			{"src/A.java", strings.Replace(report, "print", "Date end = calendar.today(zone);\n  use(end); print", 1), "Add `final` to `end`: it never changes."},
			{"src/A.java", report + strings.Replace(report, "report", "copy", 1), "Add `final` to `day`: it never changes."},
		} {
			findings := check(t, engine, c.path, c.members)
			if got := messages(findings); got != c.want {
				t.Errorf("%s, %s: %q, want %q", name, c.members, got, c.want)
			} else if engine == e && got != "" && findings[0].Confidence != before.Confidence {
				t.Error("a dismissal must not bear on other findings")
			}
		}
	}
	hiders := e.Hiders(must(NewDocument("src/A.java", minetest.Class(report))), &before)
	undone := must(e.Undo(t.Context(), func(d suppress.Dismissal) bool { return d.ID() == hiders[0].ID() }))
	if len(undone) != 1 || len(check(t, e, "src/A.java", report)) != 1 {
		t.Errorf("undone: %v", undone)
	}
}

func TestMutingALessonLeavesTheOthers(t *testing.T) {
	root := t.TempDir()
	e := open(t, minetest.Finals(t, 5), root)
	const members = "boolean f(String a, List<A> all) {\n  return a.equals(\"\")\n || all.size() == 0;\n}\n"
	findings := check(t, e, "A.java", members)
	must(e.Dismiss(t.Context(), &findings[0], Everywhere, Personal))
	if got := check(t, e, "B.java", strings.ReplaceAll(members, "f(", "g(")); len(findings) != 2 || len(got) != 1 || got[0].Lesson != findings[1].Lesson {
		t.Errorf("%q", messages(got))
	}
	if _, err := os.Stat(filepath.Join(root, ".ragrev")); err == nil {
		t.Error("a personal dismissal must stay out of the checkout")
	}
	if !slices.ContainsFunc(must(e.Lessons(t.Context())), func(l LessonInfo) bool { return l.ID == findings[0].Lesson && l.Status == Muted }) {
		t.Error("the lesson should be listed as muted")
	}
}

func TestIgnoreComments(t *testing.T) {
	e := open(t, minetest.Finals(t, 5), t.TempDir())
	got := messages(check(t, e, "A.java", `void f() {
  Date a = x(); // ragrev:ignore
  Date b = x();
  // ragrev:ignore it is reassigned soon
  Date c = x();
  Date d = x("ragrev:ignore");
  use(a, b, c, d);
}`))
	if got != "Add `final` to `b`: it never changes. Add `final` to `d`: it never changes." {
		t.Errorf("%q", got)
	}
}

func TestDismissalsCostLinearWork(t *testing.T) {
	growth.Linear(t, 15, func(size int) int {
		e := open(t, &minetest.History{}, t.TempDir())
		var docs []*Document
		var found []Finding
		for i := range size {
			path, members := fmt.Sprintf("C%d.java", i), strings.ReplaceAll(flaw+"\n", "role", fmt.Sprint("role", i))
			docs = append(docs, must(NewDocument(path, minetest.Class(members))))
			found = append(found, must(e.Check(t.Context(), docs[i], Scope{}))...)
		}
		for i := range 20 * size {
			found = append(found, found[0])
			found[len(found)-1].location.Code = fmt.Sprint("other ", i)
		}
		return growth.Allocated(func() {
			must(e.DismissAll(t.Context(), found, Here, Team))
			must(e.DismissAll(t.Context(), found, Here, Team))
			for i, doc := range docs {
				if len(must(e.Check(t.Context(), doc, Scope{}))) > 0 || len(e.Hiders(doc, &found[i])) != 1 {
					t.Errorf("%s is not hidden by its one dismissal", doc.Path)
				}
			}
		})
	})
}
