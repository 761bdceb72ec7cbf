//go:build smoke

package smoke

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// patience bounds one run of the program.
const patience = 2 * time.Minute

// checked replaces each list of checksums by the files that it names, which must match.
func checked(t *testing.T, paths []string) (files []string) {
	for _, path := range paths {
		if filepath.Base(path) != "SHA256SUMS" {
			files = append(files, path)
			continue
		}
		for _, line := range strings.Split(strings.TrimSpace(string(must(os.ReadFile(path)))), "\n") {
			want, name, _ := strings.Cut(line, "  ")
			file := filepath.Join(filepath.Dir(path), name)
			if got := fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(file)))); got != want {
				t.Fatalf("%s has the checksum %s, not %s", file, got, want)
			}
			files = append(files, file)
		}
	}
	return files
}

// unpack returns the program of an archive or an extension. Any other path is a program.
func unpack(t *testing.T, path string) string {
	dir, folder := t.TempDir(), "ragrev-lsp-*"
	switch filepath.Ext(path) {
	case ".gz":
		if out, err := exec.Command("tar", "-xzf", path, "-C", dir).CombinedOutput(); err != nil {
			t.Fatalf("tar: %v\n%s", err, out)
		}
	case ".vsix":
		folder = "extension/server"
		fallthrough
	case ".zip":
		archive := must(zip.OpenReader(path))
		defer archive.Close()
		check(os.CopyFS(dir, archive))
	default:
		return path
	}
	found := must(filepath.Glob(filepath.Join(dir, folder, "ragrev-lsp*")))
	if len(found) != 1 {
		t.Fatalf("%s holds the programs %q", path, found)
	}
	return found[0]
}

// alone returns a copy of the program with nothing beside it.
func alone(t *testing.T, program string) string {
	path := filepath.Join(t.TempDir(), filepath.Base(program))
	check(os.WriteFile(path, must(os.ReadFile(program)), 0o755))
	return path
}

// A user has an empty home, and git alone on the PATH.
type user struct {
	t             *testing.T
	program, repo string
	env           []string
}

func newUser(t *testing.T, program string) *user {
	home, git := t.TempDir(), must(exec.LookPath("git"))
	u := &user{t: t, program: program, repo: filepath.Join(t.TempDir(), "café #1")}
	bin := filepath.Dir(git)
	if runtime.GOOS == "windows" { // where git has a folder of its own, and needs the libraries in it
		for _, name := range []string{"USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP"} {
			u.env = append(u.env, name+"="+home)
		}
	} else {
		bin = t.TempDir()
		check(os.Symlink(git, filepath.Join(bin, "git")))
	}
	u.env = append(u.env, "HOME="+home, "PATH="+bin)
	return u
}

func (u *user) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(u.t.Context(), patience)
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, u.program, args...)
	cmd.Dir, cmd.Env = u.repo, u.env
	return cmd
}

// run returns what the program printed on standard output.
func (u *user) run(args ...string) string {
	u.t.Helper()
	var stderr strings.Builder
	cmd := u.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		u.t.Fatalf("ragrev-lsp %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return string(out)
}
