package repo

import (
	"strings"
	"testing"
)

func FuzzParseLog(f *testing.F) {
	f.Add("a 1 Ann\nRename\x00\n:100644 100644 b c R090\x00A.java\x00B.java\x00d 0 Bob\nAdd\x00\n:000000 100644 0 b A\x00A.java\x00")
	f.Fuzz(func(t *testing.T, log string) {
		parseLog(strings.NewReader(log), func(c Commit) bool {
			for _, e := range c.Edits {
				if e.OldBlob == e.NewBlob {
					t.Errorf("%+v changes nothing", e)
				}
			}
			return true
		})
	})
}
