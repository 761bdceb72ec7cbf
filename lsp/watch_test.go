package lsp

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestEachWriteWithinOneTickOfTheClockHasOneReaction(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.rule")
	synctest.Test(t, func(t *testing.T) {
		w, reactions, tick := newWatcher(&server{}), 0, time.Now()
		w.watch(t.Context(), topicFile, stampsOf(path), func() { reactions++ })
		for _, content := range []string{"match", "mtach", "match"} {
			w.look()
			must(t, os.WriteFile(path, []byte(content), 0o644))
			must(t, os.Chtimes(path, tick, tick))
		}
		time.Sleep(time.Minute)
		w.look()
		w.look()
		if reactions != 3 {
			t.Errorf("%d reactions to 3 writes", reactions)
		}
	})
}
