package index

import (
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/mine"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
	st "github.com/ragrev/ragrev-lsp/internal/testenv/storetest"
)

func TestANewReadingDoesNotHaveTheReviewsMinedAgain(t *testing.T) {
	s, _, _ := built(t, pointerName)
	for _, basis := range []string{"first", "second"} {
		stamp, reading := Stamp(s.Dir()), st.Reading()
		reading.Lessons[0].Basis = basis
		st.Check(t, s.SetOwnReading(t.Context(), "shop", reading))
		st.Check(t, Update(t.Context(), s, progress.Discard, func() (*lesson.Collection, error) { return nil, errors.New("mined again") }))
		x, err := Open(s)
		st.Check(t, err)
		if all := x.Lessons.Lessons; len(all) < 2 || all[len(all)-1].Basis != basis || x.Stamp() == stamp {
			t.Errorf("after the %s reading there are %d lessons, or the stamp is the same", basis, len(all))
		}
		st.Check(t, x.Close())
	}
}

// Lessons are written and read by two libraries, which must agree.
func TestLessonsAreReadAsTheyWereWritten(t *testing.T) {
	s := minetest.Finals(t, 6).Store(t, t.TempDir())
	learned, err := mine.Learn(t.Context(), s, mine.Options{})
	st.Check(t, err)
	learned.Lessons = slices.Concat(learned.Lessons, starter.Known(), st.Reading().Lessons)
	st.Check(t, Update(t.Context(), s, progress.Discard, func() (*lesson.Collection, error) { return learned, nil }))
	x, err := Open(s)
	st.Check(t, err)
	defer x.Close()
	want, _ := json.Marshal(learned)
	got, _ := json.Marshal(lesson.Collection{Lessons: x.Lessons.Lessons, Calibration: x.Calibration})
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("-written +read:\n%s", diff)
	}
}

func TestQuietReuseIsReadOnlyWhenItIsWanted(t *testing.T) {
	s, _, _ := built(t, pointerName)
	reading, reuse := st.Reading(), st.Reading().Lessons[0]
	reuse.ID, reuse.Origin, reuse.Rules[0].Confidence = "reuse", lesson.FromReuse, 0.01
	reading.Lessons = append(reading.Lessons, reuse)
	st.Check(t, s.SetOwnReading(t.Context(), "shop", reading))
	st.Check(t, Update(t.Context(), s, progress.Discard, nil))
	for last, open := range map[string]func(*store.Store) (*Index, error){reuse.ID: Open, reading.Lessons[0].ID: OpenWithoutQuiet} {
		x, err := open(s)
		st.Check(t, err)
		if all := x.Lessons.Lessons; all[len(all)-1].ID != last {
			t.Errorf("the last lesson is %s, want %s", all[len(all)-1].ID, last)
		}
		st.Check(t, x.Close())
	}
}

func TestWhichOfTwoOppositeLessonsWins(t *testing.T) {
	for _, c := range []struct {
		name       string
		origin     lesson.Origin
		changes    int
		customWins bool
	}{
		{"a request of reviewers", lesson.FromReviews, 3, false},
		{"a known point that reviewers ask for", lesson.FromExamples, 1, false},
		{"a known point that nobody asked for", lesson.FromExamples, 0, true},
		{"a migration", lesson.FromMigration, 0, false},
	} {
		custom, other := st.Reading().Lessons[0], st.Reading().Lessons[0]
		other.Origin, other.Tally.Changes, other.Add, other.Remove = c.origin, c.changes, custom.Remove, ""
		if c.origin.IsRepository() {
			reconcile(nil, []*lesson.Lesson{custom, other})
		} else {
			reconcile([]*lesson.Lesson{other}, []*lesson.Lesson{custom})
		}
		if custom.Retired == c.customWins || other.Retired != c.customWins {
			t.Errorf("against %s, the custom is retired: %v; the other: %v", c.name, custom.Retired, other.Retired)
		}
	}
}
