package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/testenv/forgetest"
)

func TestGitIsAskedWhatIsOutsideOnlyOnceForEachIndex(t *testing.T) {
	dir, trace := t.TempDir(), filepath.Join(t.TempDir(), "trace")
	forgetest.Git(t, dir, "init")
	must(0, os.Mkdir(filepath.Join(dir, "team"), 0o755))(t)
	must(0, os.WriteFile(filepath.Join(dir, "team", "a"), nil, 0o644))(t)
	forgetest.Git(t, dir, "add", ".")
	forgetest.Git(t, dir, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", "Add")
	repo := must(git.Open(t.Context(), dir))(t)
	t.Setenv("GIT_TRACE", trace)
	for _, folder := range []string{"other", "team", "other"} {
		forgetest.Git(t, dir, "sparse-checkout", "set", folder)
		for range 3 {
			if outside := must(repo.OutsideCheckoutAt(t.Context(), "team"))(t); outside["team/a"] != (folder == "other") {
				t.Errorf("with %s checked out, %v are outside", folder, outside)
			}
		}
	}
	if asked := strings.Count(string(must(os.ReadFile(trace))(t)), "git ls-files"); asked != 3 {
		t.Errorf("git was asked %d times, want 3", asked)
	}
}
