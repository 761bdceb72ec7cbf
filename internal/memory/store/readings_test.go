package store_test

import (
	"testing"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	st "github.com/ragrev/ragrev-lsp/internal/testenv/storetest"
)

// The fixture is never written again: a later format must still open it.
func TestOpensVersion2WithAReading(t *testing.T) {
	expect(t, "the reading", must(fixture(t, "v2-reading").Reading(t.Context()))(t), st.Reading())
}

func TestAReadingLeavesTheThreadsAlone(t *testing.T) {
	for _, name := range []string{"v1", "v2"} {
		s, ctx := fixture(t, name), t.Context()
		st.Check(t, s.SetUntil(ctx, time.Time{}))
		revision := must(s.Revision(ctx))(t)
		expect(t, "the reading before", must(s.Reading(ctx))(t), nil)
		st.Check(t, s.SetOwnReading(ctx, "/old/.git", &store.Reading{Version: 1}))
		st.Check(t, s.SetOwnReading(ctx, "/shop/.git", st.Reading()))
		expect(t, "the reading", must(s.Reading(ctx))(t), st.Reading())
		expect(t, "the names", must(s.ReadingNames(ctx))(t), []string{"/shop/.git"})
		expect(t, "the revision", must(s.Revision(ctx))(t), revision)

		st.Check(t, s.SetUntil(ctx, st.Day(20)))
		expect(t, "the reading from the day of its commit", must(s.Reading(ctx))(t), nil)
		expect(t, "removed", must(s.Forget(ctx, store.KindSource, "/shop/.git"))(t), store.Removed{Lessons: 1})
		expect(t, "what is left", must(s.OwnReading(ctx))(t), nil)
	}
}

func TestWhichReadingIsUsed(t *testing.T) {
	s, ctx := st.Create(t, t.TempDir()), t.Context()
	w := must(s.NewWriter(ctx, "team.ragrev"))(t)
	_, err := w.PutReading(st.Reading())
	st.Check(t, err)
	st.Check(t, w.Close())
	for _, c := range []struct {
		name   string
		own    store.Reading
		isUsed bool
	}{
		{"no code", store.Reading{}, false},
		{"a whole clone", store.Reading{Files: 3, Sketch: []uint32{1, 2, 3}}, true},
		{"a shallow clone", store.Reading{Files: 3, Sketch: []uint32{1, 2, 4}, IsShallow: true}, false},
		{"a shallow clone of another project", store.Reading{Files: 3, Sketch: []uint32{3, 4, 5}, IsShallow: true}, true},
	} {
		c.own.Version = 1
		st.Check(t, s.SetOwnReading(ctx, "/shop/.git", &c.own))
		expect(t, "that it is used, with "+c.name, must(s.Reading(ctx))(t).Commit == "", c.isUsed)
	}
}
