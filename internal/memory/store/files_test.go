package store

import (
	"errors"
	"testing"
)

func FuzzDelta(f *testing.F) {
	f.Add("a\nb\nc\n", "a\nB\nc\nd")
	f.Add("", "\xff\r\n")
	f.Add("a\n\n\na", "")
	f.Add("base", "\x02\x01\x01x")
	f.Add("base", "\xff\xff\xff\xff\x0f\x00\x00")
	f.Add("base", "\x03\x03\x00")
	f.Fuzz(func(t *testing.T, base, content string) {
		if got, err := applyDelta(base, delta(base, content)); err != nil || got != content {
			t.Errorf("got %q, %v", got, err)
		}
		// The same bytes as a damaged delta.
		if got, err := applyDelta(base, []byte(content)); err != nil && !errors.Is(err, errDamaged) || len(got) > len(base)+len(content) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
