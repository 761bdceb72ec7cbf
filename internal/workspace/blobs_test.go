//go:build unix

package workspace

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/testenv/forgetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// countGit puts a program in front of git, and returns how many have started since it was last asked.
func countGit(t *testing.T) func() int {
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	script := fmt.Sprintf("#!/bin/sh\necho >> '%s'\nexec '%s' \"$@\"\n", log, must(exec.LookPath("git")))
	must(0, os.WriteFile(filepath.Join(dir, "git"), []byte(script), 0o755))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return func() int {
		data, _ := os.ReadFile(log)
		must(0, os.WriteFile(log, nil, 0o644))
		return len(data)
	}
}

func TestAChangeTakesNoGitProcessForEachFile(t *testing.T) {
	const count, mostProcesses = 40, 8
	dir, started := t.TempDir(), countGit(t)
	forgetest.Git(t, dir, "init", "--quiet")
	var paths []string
	for version := range 3 {
		paths = nil
		for i := range count {
			paths = append(paths, fmt.Sprintf("C%d.java", i))
			must(0, os.WriteFile(filepath.Join(dir, paths[i]), fmt.Appendf(nil, "class C%d {\nint v%d;\n}\n", i, version), 0o644))
		}
		if forgetest.Git(t, dir, "add", "."); version < 2 {
			forgetest.Git(t, dir, "commit", "--quiet", "-m", "Work")
		}
	}
	ctx, head := t.Context(), forgetest.Git(t, dir, "rev-parse", "HEAD")
	w := must(Find(ctx, dir, ""))
	listed := func(files []File, done func(), err error) []File {
		t.Cleanup(must(done, err))
		return files
	}
	for name, list := range map[string]func() []File{
		"saved":     func() []File { return must(w.Changed(ctx, head)) },
		"staged":    func() []File { return listed(w.Staged(ctx)) },
		"committed": func() []File { return listed(w.Diff(ctx, "HEAD^..")) },
		"compared": func() (files []File) {
			for _, file := range must(w.Compare(ctx, head, paths, nil)) {
				files = append(files, file)
			}
			return files
		},
		"merging": func() []File {
			mergeHead := filepath.Join(w.Repo.GitDir, "MERGE_HEAD")
			must(0, os.WriteFile(mergeHead, []byte(forgetest.Git(t, dir, "rev-parse", "HEAD^")), 0o644))
			defer os.Remove(mergeHead) //nolint:errcheck // the other cases would fail
			return must(w.Changed(ctx, head))
		},
	} {
		started()
		files := list()
		for _, file := range append(files, files...) { // as --fix reads them
			content := string(must(file.Read()))
			if spans := must(file.Change(text.NewLines(content))).Spans; len(spans) != 1 || !strings.HasPrefix(spans[0].Of(content), "int v") {
				t.Errorf("%s: %s has changed in %v", name, file.Path, spans)
			}
		}
		if n := started(); len(files) != count || n > mostProcesses {
			t.Errorf("%s: %d processes for %d files", name, n, len(files))
		}
	}

	files, contents := listed(w.Staged(ctx)), [][]byte{nil}
	for i := 1; i < count; i++ {
		contents = append(contents, fmt.Appendf(nil, "%d\r\n\x00done\n#", i))
	}
	started()
	must(0, w.Stage(ctx, files, contents))
	if n := started(); n > mostProcesses {
		t.Errorf("staging takes %d processes", n)
	}
	for i, file := range listed(w.Staged(ctx)) {
		if got := must(file.Read()); string(got) != string(contents[i]) {
			t.Errorf("%s is staged as %q", file.Path, got)
		}
	}
}
