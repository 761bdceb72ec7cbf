package review

import (
	"slices"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	st "github.com/ragrev/ragrev-lsp/internal/testenv/storetest"
)

func TestExamplesLinkToTheirCommitOrLine(t *testing.T) {
	reading := st.Reading()
	examples := reading.Lessons[0].Rules[0].Examples
	for i, want := range []string{
		"commit aaaaaaaa, Cart.java:3 https://forge.example/commit/" + examples[0].Commit,
		"as in My Shop.java:7 https://forge.example/blob/" + reading.Commit + "/src/My%20Shop.java#L7",
	} {
		if e := exampleEvidence(examples[i], reading); e.Place()+" "+e.URL != want {
			t.Errorf("example %d is %s %s", i, e.Place(), e.URL)
		}
	}
	reading.FilePage = "javascript:{path}"
	if e := exampleEvidence(examples[1], reading); e.URL != "" {
		t.Errorf("it links to %s", e.URL)
	}
}

// checkWith returns the lessons that make a finding, beside the starter memory.
func checkWith(t *testing.T, code string, lessons ...*lesson.Lesson) (ids []string) {
	e := OpenMemory(Options{}, index.InMemory(nil, &lesson.Collection{Lessons: lessons}))
	defer e.Close()
	doc, err := NewDocument("Cart.java", code)
	st.Check(t, err)
	findings, err := e.Check(t.Context(), doc, Scope{})
	st.Check(t, err)
	for _, f := range findings {
		ids = append(ids, f.Lesson)
	}
	return ids
}

func TestACustomThatRepeatsReviewersIsSaidOnce(t *testing.T) {
	custom, asked := st.Reading().Lessons[0], st.Reading().Lessons[0]
	asked.ID, asked.Origin, asked.Basis = "a5ced000", lesson.FromReviews, ""
	got := checkWith(t, "class Cart {\n  int twice(final int n) {\n    return 2 * n;\n  }\n}\n", asked, custom)
	if !slices.Equal(got, []string{asked.ID}) || !MakeSamePoint(asked, custom) {
		t.Errorf("the findings are of %q", got)
	}
}

func TestACustomWinsOverAnOppositeStarterPoint(t *testing.T) {
	const code = "import java.util.List;\n\nclass Cart {\n}\n"
	general := lesson.Named(starter.Lessons().Lessons, checkWith(t, code)[0])[0]
	custom := st.Reading().Lessons[0]
	custom.Point, custom.Opposite = "a-custom", general.Point
	if got := checkWith(t, code, custom); len(got) > 0 {
		t.Errorf("the findings are of %q", got)
	}
}
