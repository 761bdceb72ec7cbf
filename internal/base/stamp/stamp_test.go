package stamp

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func write(t *testing.T, path, content string, modified time.Time) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(path, modified, modified); err != nil {
		t.Fatal(err)
	}
}

func TestAWriteThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	// Within synctest the clock starts at a whole second, and moves only by sleeping.
	for name, fraction := range map[string]time.Duration{"coarse clock": 0, "fine clock": time.Millisecond} {
		for _, wait := range []time.Duration{0, time.Hour} {
			path := filepath.Join(t.TempDir(), "a.rule")
			synctest.Test(t, func(t *testing.T) {
				tick := time.Now().Add(fraction)
				write(t, path, "mtach", tick)
				broken := Of(path)
				write(t, path, "match", tick)
				mended := Of(path)
				time.Sleep(wait)
				if now := Of(path); broken.Holds(now) || !mended.Holds(now) {
					t.Errorf("%s, after %v: the first stamp holds: %v, the second: %v", name, wait, broken.Holds(now), mended.Holds(now))
				}
			})
		}
	}
}

func TestAnOlderFileIsKnownBySizeAndTime(t *testing.T) {
	path, past := filepath.Join(t.TempDir(), "a.rule"), time.Now().Add(-time.Hour)
	absent := Of(path)
	if !absent.Holds(Of(path)) || (Stamp{}).Holds(absent) {
		t.Error("a missing file must equal itself, and not the zero value")
	}
	for _, c := range []struct {
		content  string
		modified time.Time
		holds    bool
	}{{"one", past, true}, {"two", past, true}, {"three", past, false}, {"one", past.Add(time.Minute), false}} {
		write(t, path, "one", past)
		before := Of(path)
		write(t, path, c.content, c.modified)
		if before.Holds(Of(path)) != c.holds || absent.Holds(before) {
			t.Errorf("%+v", c)
		}
	}
}
