package review

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/mine"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

// openTaught is open for a miner that knows no points, as that of release e59d9b4 did not.
func openTaught(t *testing.T, h *minetest.History, root string) *Engine {
	t.Helper()
	e := open(t, h, root)
	e.team.Lessons = lesson.NewSet(must(mine.Learn(t.Context(), h.Store(t, t.TempDir()), mine.Options{})).Lessons)
	return e
}

func TestWhatWasSaidOfALearnedLessonHoldsForTheKnownPoint(t *testing.T) {
	for _, c := range []struct{ comment, marked string }{
		{"Make it final.", "«»final »Date day# = today#();\n  use(day#);"},
		{"Missing braces", "if (ready#)«\n    go#();» {\n    go#();\n  }»"},
		{"No braces around one statement", "if (ready#) «{\n    go#();\n  }»\n    go#();»"},
		{"trailing whitespace", "go#();«  »»"},
		{"Use isEmpty", "show#(«all.size() == 0»all.isEmpty()»);"},
		{"Prefer Path.of", "read#(«Paths.get»Path.of»(dir#));"},
		{"use var", "«Order#»var» order# = new Order#();\n  use(order#);"},
		{"Unused variable, remove it", "«int spare# = #;\n  »»go#();"},
		{"Remove this debug print", "«System.out.println(state#);\n  »»go#();"},
		{"Use a logger", "«System.out.println»log.info»(state#);"},
		{"Use List.of", "show#(«Arrays.asList»List.of»(\"a#\", \"b\"));"},
		{"Use the diamond", "List<Order> list# = new ArrayList<«Order»»>();\n  use(list#);"},
	} {
		member := func(i int) string {
			return strings.ReplaceAll("void step#(List<A> all) {\n  "+c.marked+"\n  done(all);\n}", "#", fmt.Sprint(i))
		}
		h := &minetest.History{}
		changes := 9 // so that the point has more than twice the lesson's comments
		if strings.Contains(c.comment, "whitespace") {
			changes = 4 // a point of layout counts only edits
		}
		for i := range changes {
			marked := member(i)
			if i >= 4 { // these were abandoned, and ask in too many words to count for a learned lesson
				unedited, _ := minetest.Versions(strings.Replace(marked, "«", "\x00«", 1))
				h.Ask(t, fmt.Sprintf("%s. %s", c.comment, strings.Repeat(fmt.Sprintf("See topic%c with team%[1]c. ", 'a'+i), 8)), minetest.Class(strings.Replace(unedited, "\x00", "«»»", 1)))
				h.Records[i].Additions = nil
			} else {
				h.Ask(t, c.comment, minetest.Class(marked))
			}
		}
		members, _ := minetest.Versions(member(77))
		root := t.TempDir()
		then, now := openTaught(t, h, root), open(t, h, root)
		old, current := check(t, then, "A.java", members), check(t, now, "A.java", members)
		if len(old) != 1 || len(current) != 1 || old[0].Learned.Origin != lesson.FromReviews || current[0].Learned.Origin != lesson.FromExamples {
			t.Errorf("%s: %q should have become a known point: %q", c.comment, messages(old), messages(current))
			continue
		}
		if !current[0].Learned.HasID(old[0].Lesson) {
			t.Errorf("%s: a setting that names the lesson is lost", c.comment)
		}
		for _, reach := range []Reach{Here, Everywhere} {
			must(then.Dismiss(t.Context(), &old[0], reach, Team))
			if got := check(t, now, "A.java", members); len(got) > 0 {
				t.Errorf("%s: a dismissal of reach %d is lost: %+v %+v, now %+v %+v", c.comment, reach, old[0].request, old[0].location, got[0].request, got[0].location)
			}
			must(then.Undo(t.Context(), func(suppress.Dismissal) bool { return true }))
		}
		must(0, suppress.WriteBaseline(then.checkout(), []suppress.BaselineEntry{{Path: "A.java", ID: old[0].ID}}))
		if got := check(t, now, "A.java", members); len(got) > 0 {
			t.Errorf("%s: the baseline is lost: %+v %+v, now %+v %+v", c.comment, old[0].request, old[0].location, got[0].request, got[0].location)
		}
	}
}

func TestATeamsCopyOfAStarterLessonIsTheSameLesson(t *testing.T) {
	const nit = "boolean none(List<A> all) { return all.size() == 0; }"
	h := asksForEquals(t)
	for range 16 {
		h.Pass(minetest.Class(nit))
	}
	root := t.TempDir()
	before, e := open(t, minetest.Finals(t, 2), root), open(t, h, root)
	statuses := func(id string) (all []string) {
		for _, l := range must(e.Lessons(t.Context())) {
			if l.ID == id {
				all = append(all, fmt.Sprint(l.Starter, " ", l.Status))
			}
		}
		return all
	}
	old, got := check(t, before, "A.java", flaw+nit), check(t, e, "A.java", flaw+nit)
	if len(old) != 2 || len(got) != 1 || got[0].ID != old[0].ID || got[0].Lesson != old[0].Lesson || got[0].Starter || got[0].Support != "asked in 6 changes" {
		t.Fatalf("%+v, after %+v", got, old)
	}
	if got := statuses(old[1].Lesson); !slices.Equal(got, []string{"false quiet", "true quiet"}) {
		t.Errorf("the tolerated nit is %q", got)
	}
	quiet := must(e.Check(t.Context(), must(NewDocument("A.java", minetest.Class(nit))), Scope{MinConfidence: new(0.0)}))
	if len(quiet) != 1 || quiet[0].Support != "never asked for" || len(quiet[0].Evidence) > 0 {
		t.Errorf("with no threshold: %+v", quiet)
	}
	for _, reach := range []Reach{Here, Everywhere} {
		must(before.Dismiss(t.Context(), &old[0], reach, Team))
		if got := check(t, e, "A.java", flaw); len(got) > 0 {
			t.Errorf("a dismissal of reach %d is lost", reach)
		}
	}
	if got := statuses(old[0].Lesson); !slices.Equal(got, []string{"false muted", "true muted"}) {
		t.Errorf("the muted bug is %q", got)
	}
}
