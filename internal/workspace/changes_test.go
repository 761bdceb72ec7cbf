package workspace

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/testenv/forgetest"
)

// A Gerrit change can be either.
func TestAFirstCommitIsAllNewAndAMergeOnlyWhatNeitherParentHas(t *testing.T) {
	dir := t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	forgetest.Git(t, dir, "init", "--quiet")
	commit := func(a, b string, parents ...string) string {
		check(os.WriteFile(filepath.Join(dir, "A.java"), []byte(a), 0o644))
		check(os.WriteFile(filepath.Join(dir, "B.java"), []byte(b), 0o644))
		forgetest.Git(t, dir, "add", ".")
		args := []string{"commit-tree", "-m", "Work", forgetest.Git(t, dir, "write-tree")}
		for _, parent := range parents {
			args = append(args, "-p", parent)
		}
		return forgetest.Git(t, dir, args...)
	}
	first := commit("a\n", "b\n")
	ours, theirs := commit("ours\na\n", "b\n", first), commit("a\ntheirs\n", "b\ntheirs\n", first)
	merge := commit("ours\na\ntheirs\nown\n", "b\ntheirs\n", ours, theirs)
	repo, err := git.Open(t.Context(), dir)
	check(err)
	changed := func(commit string, bases ...string) map[string]string {
		files, done, err := Committed(t.Context(), repo, commit, bases...)
		check(err)
		defer done()
		lines := map[string]string{}
		for _, file := range files {
			content, _, err := file.Decode()
			check(err)
			change, err := file.Change(text.NewLines(content))
			check(err)
			if lines[file.Path] = ""; change.Spans == nil {
				lines[file.Path] = "all"
			}
			for _, span := range change.Spans {
				lines[file.Path] += span.Of(content)
			}
		}
		return lines
	}
	if got := changed(first); !maps.Equal(got, map[string]string{"A.java": "all", "B.java": "all"}) {
		t.Errorf("the first commit has %q", got)
	}
	if got := changed(merge, ours, theirs); !maps.Equal(got, map[string]string{"A.java": "own"}) {
		t.Errorf("the merge has %q", got)
	}
}

func TestWithin(t *testing.T) {
	for file, want := range map[string]bool{"a/B.java": true, "a/b/C.java": true, "ab/C.java": false, "c/D.java": true, "c/E.java": false, "../e/F.java": true} {
		if Within("a", "c/D.java", "../e")(file) != want || !Within(".")(file) || Within()(file) {
			t.Errorf("%s should give %v", file, want)
		}
	}
}
