package export

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	st "github.com/ragrev/ragrev-lsp/internal/testenv/storetest"
)

func exportOf(t *testing.T, r *store.Reading, anonymise bool) []byte {
	s := st.Create(t, t.TempDir())
	st.Check(t, s.SetOwnReading(t.Context(), "/home/zoe/shop/.git", r))
	return write(t, s, anonymise)
}

func expectReading(t *testing.T, s *store.Store, want *store.Reading) {
	t.Helper()
	got, err := s.Reading(t.Context())
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("the reading differs: %v\n%s", err, diff)
	}
}

// The fixture is never written again: a later format must still read it.
func TestReadsVersion1WithARepository(t *testing.T) {
	s := st.Create(t, t.TempDir())
	mustLearn(t, s, Open("testdata/v1-repository.ragrev"))
	expectReading(t, s, st.Reading())
}

func TestARepositorysLessonsTravel(t *testing.T) {
	s := st.Create(t, t.TempDir())
	mustLearn(t, s, saved(t, exportOf(t, st.Reading(), false)))
	mustLearn(t, s, saved(t, write(t, filled(t, st.Records()...), false)))
	expectReading(t, s, st.Reading())
	_, err := s.Forget(t.Context(), store.KindSource, "team"+Extension)
	st.Check(t, err)
	expectReading(t, s, nil)

	plain := unzip(t, exportOf(t, st.Reading(), true))
	if !strings.Contains(plain, "Drop final") || strings.Contains(plain, "example.com") || strings.Contains(plain, "https:") || strings.Contains(plain, "zoe") {
		t.Errorf("without names, it is %s", plain)
	}
}

func TestNoExportBringsBackAForgottenRepository(t *testing.T) {
	const own = "/home/zoe/shop/.git"
	later, other := st.Reading(), st.Reading()
	later.Sketch, other.Sketch = []uint32{1, 2, 4}, []uint32{1, 5, 6}
	s := st.Create(t, t.TempDir())
	st.Check(t, s.SetOwnReading(t.Context(), own, st.Reading()))
	mustLearn(t, s, saved(t, exportOf(t, st.Reading(), false)))
	if removed, err := s.Forget(t.Context(), store.KindSource, own); err != nil || removed.Lessons != 2 {
		t.Errorf("it removed %+v: %v", removed, err)
	}
	expectReading(t, s, nil)
	mustLearn(t, s, saved(t, exportOf(t, other, false)))
	expectReading(t, s, other)
	mustLearn(t, s, saved(t, exportOf(t, later, false)))
	expectReading(t, s, nil)

	st.Check(t, s.Allow(t.Context(), store.KindSource, own))
	mustLearn(t, s, saved(t, exportOf(t, later, false)))
	expectReading(t, s, later)
}

func TestUnfitLessonsAreSkipped(t *testing.T) {
	for name, spoil := range map[string]func(*lesson.Lesson){
		"no rules":        func(l *lesson.Lesson) { l.Rules = nil },
		"no shape":        func(l *lesson.Lesson) { l.Shape = nil },
		"a null pattern":  func(l *lesson.Lesson) { l.Shape[0].Children = pattern.Run{nil} },
		"a huge hole":     func(l *lesson.Lesson) { l.Shape[0].Hole = 1 << 30 },
		"an empty fix":    func(l *lesson.Lesson) { l.Fixes = []lesson.Fix{{}} },
		"threads":         func(l *lesson.Lesson) { l.Rules[0].Threads = []int64{1} },
		"too sure":        func(l *lesson.Lesson) { l.Rules[0].Confidence = 7 },
		"another origin":  func(l *lesson.Lesson) { l.Origin = lesson.FromRule },
		"markup as an ID": func(l *lesson.Lesson) { l.ID = "`<b>" },
	} {
		r, bad := st.Reading(), st.Reading().Lessons[0]
		spoil(bad)
		r.Lessons = append(r.Lessons, bad)
		s := st.Create(t, t.TempDir())
		if to := mustLearn(t, s, saved(t, exportOf(t, r, false))); len(to.skipped) != 1 {
			t.Errorf("with %s, it skipped %q", name, to.skipped)
		}
		expectReading(t, s, st.Reading())
	}
	newer := st.Reading()
	if newer.Version++; checkReading(newer) == nil {
		t.Error("a newer reading is taken")
	}
}

func FuzzCheckLesson(f *testing.F) {
	seed, err := json.Marshal(st.Reading().Lessons[0])
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		var l *lesson.Lesson
		if json.Unmarshal(data, &l) == nil && checkLesson(l) == nil && l.Confidence() > 1 {
			t.Errorf("%s passes", data)
		}
	})
}
