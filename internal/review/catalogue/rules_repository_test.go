package catalogue

import (
	"context"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review"
	st "github.com/ragrev/ragrev-lsp/internal/testenv/storetest"
)

type activeLessons []*lesson.Lesson

func (activeLessons) Threads(context.Context) int { return 6 }

func (a activeLessons) Lessons(context.Context, ...review.Status) (all []review.LessonInfo, _ error) {
	for _, l := range a {
		all = append(all, review.LessonInfo{Lesson: l, Status: review.Active, Threshold: review.Threshold})
	}
	return all, nil
}

func TestACustomThatRepeatsReviewersIsListedOnce(t *testing.T) {
	custom, asked := st.Reading().Lessons[0], st.Reading().Lessons[0]
	asked.ID, asked.Origin, asked.Basis, asked.Tally, asked.Rules[0].Comment = "a5ced000", lesson.FromReviews, "", lesson.Tally{Changes: 6, Asked: 6}, "No final."
	c, err := Of(t.Context(), activeLessons{asked, custom}, InUse)
	st.Check(t, err)
	if list := c.String(); !strings.HasPrefix(list, "1 lesson from 6 review threads") || !strings.Contains(list, "also "+custom.ID) {
		t.Errorf("the list is\n%s", list)
	}
	if rules, err := Rules(t.Context(), activeLessons{asked, custom}, ""); err != nil || len(rules) != 1 || rules[0].ID != asked.ID {
		t.Errorf("the rules are %+v, %v", rules, err)
	}
}

func TestTheCustomOfSomeModulesIsARuleOnlyThere(t *testing.T) {
	custom := st.Reading().Lessons[0]
	custom.Rules[0].Guards = []lesson.Guard{{Fact: facts.Fact{Subject: facts.Self, Question: "path"}, Regexp: `^(core|web\.ui)/`}}
	for path, want := range map[string]string{
		"":            "- In `core/` and `web.ui/`: leave out `final` on parameters.\n",
		"core/A.java": "- Leave out `final` on parameters.\n",
		"cli/A.java":  "",
	} {
		rules, err := Rules(t.Context(), activeLessons{custom}, path)
		st.Check(t, err)
		if _, got, _ := strings.Cut(Instructions(rules), codeHeading); got != want {
			t.Errorf("the rules for %q are %q", path, got)
		}
	}
}

func TestWhatTheBuildEnforcesIsListedButIsNoRule(t *testing.T) {
	custom := st.Reading().Lessons[0]
	custom.EnforcedBy = "Checkstyle"
	if rules, err := Rules(t.Context(), activeLessons{custom}, ""); err != nil || len(rules) != 0 {
		t.Errorf("the rules are %+v, %v", rules, err)
	}
	c, err := Of(t.Context(), activeLessons{custom}, InUse)
	if st.Check(t, err); !strings.Contains(c.String(), "left to Checkstyle") {
		t.Errorf("the list is\n%s", c)
	}
}
