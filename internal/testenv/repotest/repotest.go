// Package repotest builds real git repositories from a list of commits. Only tests may import it.
package repotest

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
)

// Files has the content of files by their paths. A file with none is deleted.
type Files = map[string]string

// A Commit changes some files, and keeps the rest.
type Commit struct {
	// Author is "Ann" if it is empty.
	Author, Subject string
	// Date is Day(i) for the commit at position i, if it is zero.
	Date  time.Time
	Files Files
}

// Day returns noon on some day after the start of 2024.
func Day(n int) time.Time { return time.Date(2024, 1, 1+n, 12, 0, 0, 0, time.UTC) }

// Build returns a repository with some commits, given oldest first. It is closed when the test ends.
func Build(t testing.TB, commits ...Commit) *repo.Repository {
	t.Helper()
	return Open(t, Dir(t, commits...), time.Time{})
}

// Open reads the repository that holds dir, as its main branch was before a time, which may be zero.
func Open(t testing.TB, dir string, until time.Time) *repo.Repository {
	t.Helper()
	g, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	tip, err := repo.FindTip(t.Context(), g, "", until)
	if err != nil {
		t.Fatal(err)
	}
	r, err := repo.Read(t.Context(), tip, repo.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

// Dir returns a bare repository whose main branch has some commits, given oldest first.
func Dir(t testing.TB, commits ...Commit) string {
	t.Helper()
	var script strings.Builder
	for i, c := range commits {
		author, subject := cmp.Or(c.Author, "Ann"), cmp.Or(c.Subject, fmt.Sprint("Change ", i+1))
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter %s <%s@example.com> %d +0000\ndata %d\n%s\n",
			author, strings.ToLower(strings.ReplaceAll(author, " ", ".")), cmp.Or(c.Date, Day(i)).Unix(), len(subject), subject)
		for _, path := range slices.Sorted(maps.Keys(c.Files)) {
			if content := c.Files[path]; content == "" {
				fmt.Fprintf(&script, "D %q\n", path)
			} else {
				fmt.Fprintf(&script, "M 100644 inline %q\ndata %d\n%s\n", path, len(content), content)
			}
		}
	}
	dir := t.TempDir()
	Git(t, dir, "", "init", "--quiet", "--bare", "--template=", "--initial-branch=main")
	Git(t, dir, script.String(), "fast-import", "--quiet")
	return dir
}

// Git runs git in dir with some input, without the user's settings, and returns what it printed.
func Git(t testing.TB, dir, input string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(input), &stderr
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	cmd.Env = append(cmd.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out))
}
