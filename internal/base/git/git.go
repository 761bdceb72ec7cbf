// Package git runs the git program. It uses plumbing commands, whose output no
// user setting changes, and knows nothing of reviews or of Java.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNoRepository is returned for a folder that is not in a repository.
var ErrNoRepository = errors.New("not in a git repository")

// ErrNotInstalled is returned when there is no git program.
var ErrNotInstalled = errors.New("git is not installed, or not on the PATH")

// A Repo is a repository, with or without a work tree. Its paths are absolute.
type Repo struct {
	// GitDir belongs to one work tree, and CommonDir to all of them.
	GitDir, CommonDir string
	// Root is the top of the work tree, and empty in a bare repository.
	Root string
	// Index is the index file to use, or empty for the usual one.
	Index string
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	cmd := command(ctx, "rev-parse", "--absolute-git-dir", "--git-common-dir", "--is-inside-work-tree", "--show-cdup")
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	cmd.Dir = dir
	out, err := output(cmd)
	if err != nil {
		if strings.Contains(err.Error(), "not a git repository") {
			return nil, ErrNoRepository
		}
		return nil, err
	}
	lines := strings.Split(string(out), "\n")
	if len(lines) < 4 {
		return nil, fmt.Errorf("git rev-parse printed %q", out)
	}
	repo := &Repo{GitDir: filepath.Clean(lines[0]), CommonDir: filepath.Clean(lines[1])}
	if !filepath.IsAbs(repo.CommonDir) {
		repo.CommonDir = filepath.Join(dir, repo.CommonDir)
	}
	if lines[2] == "true" {
		repo.Root = filepath.Join(dir, lines[3])
	}
	return repo, nil
}

// Command returns a git command for the repository.
func (r *Repo) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := command(ctx, append([]string{"--git-dir=" + r.GitDir}, args...)...)
	if cmd.Dir = r.Root; r.Root == "" {
		cmd.Dir = r.GitDir
	}
	if r.Index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+r.Index)
	}
	return cmd
}

// Run runs git with the given standard input and returns what it printed.
func (r *Repo) Run(ctx context.Context, input string, args ...string) ([]byte, error) {
	cmd := r.Command(ctx, args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := output(cmd)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return out, err
}

// WriteBlobs stores some contents as they are, with no filter, and returns their IDs.
func (r *Repo) WriteBlobs(ctx context.Context, contents [][]byte) ([]string, error) {
	var script strings.Builder
	for _, content := range contents {
		fmt.Fprintf(&script, "blob\nmark :1\ndata %d\n%s\nget-mark :1\n", len(content), content)
	}
	out, err := r.Run(ctx, script.String(), "fast-import", "--quiet", "--depth=0")
	ids := strings.Fields(string(out))
	if err == nil && len(ids) != len(contents) {
		err = fmt.Errorf("git fast-import printed %q", out)
	}
	return ids, err
}

// A Ref is a name and the object that it points to.
type Ref struct{ Name, ID string }

// Refs lists the refs that match a pattern of git for-each-ref.
func (r *Repo) Refs(ctx context.Context, pattern string) ([]Ref, error) {
	out, err := r.Run(ctx, "", "for-each-ref", "--format=%(objectname) %(refname)", "--", pattern)
	if err != nil {
		return nil, err
	}
	var refs []Ref
	for line := range strings.Lines(string(out)) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs = append(refs, Ref{name, id})
	}
	return refs, nil
}

// Origin returns the URL of the remote named origin, or "".
func (r *Repo) Origin(ctx context.Context) string { return r.remoteURL(ctx, "origin") }

// Upstream returns the URL of the remote by which a clone of a fork usually knows its parent, or "".
func (r *Repo) Upstream(ctx context.Context) string { return r.remoteURL(ctx, "upstream") }

// remoteURL obeys the user's url.*.insteadOf settings.
func (r *Repo) remoteURL(ctx context.Context, name string) string {
	out, _ := r.Run(ctx, "", "remote", "get-url", "--", name) // fails when there is none
	return strings.TrimSpace(string(out))
}

// IsID reports whether s is a full object name, and so safe to give to git.
func IsID(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}

// inherited names the variables that git sets for a hook. They describe the
// hook's repository, which need not be the one being read.
var inherited = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_DIFF_OPTS"}

func command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(inherited, name)
	})
	cmd.Env = append(cmd.Env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_FLUSH=1")
	return cmd
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	return out, failure(err, stderr.String())
}

func failure(err error, stderr string) error {
	switch stderr = strings.TrimSpace(stderr); {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return ErrNotInstalled
	case stderr != "":
		return fmt.Errorf("git: %s", strings.TrimPrefix(stderr, "fatal: "))
	default:
		return fmt.Errorf("git: %w", err)
	}
}
