package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/testenv/forgetest"
)

// mirror returns a Gerrit repository with a change a day, each asked to make a field final.
func mirror(t *testing.T, changes int) string {
	t.Helper()
	h, dir := forgetest.Busy(changes, 1), t.TempDir()
	for i := range h.Changes {
		c, later := &h.Changes[i], time.Duration(i)*23*time.Hour
		c.Merged, c.Comments[0].Date = c.Merged.Add(later), c.Comments[0].Date.Add(later)
		for j := range c.Revisions {
			c.Revisions[j].Date = c.Revisions[j].Date.Add(later)
		}
	}
	h.WriteNotes(t, dir)
	return dir
}

func TestEachTeamIsScoredWithoutItself(t *testing.T) {
	forgetest.Isolate()
	t.Setenv("RAGREV_CONFIG", t.TempDir())
	*work = t.TempDir()
	*binary, *write = filepath.Join(*work, "ragrev-lsp"), filepath.Join(*work, "weights.json")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", *binary, "../../cmd/ragrev-lsp").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	small, large := "small="+mirror(t, 10), "large="+mirror(t, 20)
	if err := run(t.Context(), []string{small, large}); err != nil {
		t.Fatal(err)
	}
	fitted := map[string]bool{}
	for _, name := range []string{"weights.json", "without-small.json", "without-large.json"} {
		data, err := os.ReadFile(filepath.Join(*work, name))
		if err != nil {
			t.Fatal(err)
		}
		// Every finding here was asked for.
		if m, err := rank.Parse(data); err != nil || m[rank.Base] <= 0 {
			t.Errorf("%s: %v, %v", name, m, err)
		}
		fitted[string(data)] = true
	}
	if len(fitted) != 3 {
		t.Errorf("different teams gave the same weights: %v", fitted)
	}
	for want, args := range map[string][]string{"at least two teams": {small}, "is not TEAM=MIRROR": {"small"}} {
		if err := run(t.Context(), args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", args, err)
		}
	}
}
