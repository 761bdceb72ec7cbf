package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
)

// A Tip is the commit as of which a repository is read.
type Tip struct {
	Git *git.Repo
	// Branch is the main branch's short name.
	Branch string
	// Commit is empty if the branch has none that is early enough. Date is when it was committed.
	Commit string
	Date   time.Time

	until time.Time
	// boundary has the commits of a shallow clone whose parents it lacks.
	boundary []string
}

// FindTip returns where a branch was before a time, which may be zero. If no branch is named or
// it is missing, that is a bare repository's HEAD, or else the first of origin/HEAD, main, master and HEAD.
func FindTip(ctx context.Context, g *git.Repo, branch string, until time.Time) (Tip, error) {
	shallow, err := os.ReadFile(filepath.Join(g.CommonDir, "shallow"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Tip{}, err
	}
	tip := Tip{Git: g, until: until, boundary: strings.Fields(string(shallow))}
	candidates := []string{"refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master", "HEAD"}
	if g.Root == "" {
		candidates = slices.Insert(candidates, 0, "HEAD")
	}
	if branch != "" {
		candidates = slices.Insert(candidates, 0, branch)
	}
	for _, name := range candidates {
		out, err := g.Run(ctx, "", "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
		if head := strings.TrimSpace(string(out)); err == nil && git.IsID(head) {
			tip.Branch = shortName(ctx, g, name)
			err := tip.moveBefore(ctx, head)
			return tip, err
		}
	}
	return tip, ctx.Err()
}

func shortName(ctx context.Context, g *git.Repo, name string) string {
	if strings.HasSuffix(name, "HEAD") {
		if out, err := g.Run(ctx, "", "symbolic-ref", "--quiet", "--", name); err == nil {
			name = strings.TrimSpace(string(out))
		}
	}
	return strings.TrimPrefix(strings.TrimPrefix(name, "refs/heads/"), "refs/remotes/")
}

// moveBefore follows first parents only, since an early commit of another branch may have been merged late.
func (t *Tip) moveBefore(ctx context.Context, head string) error {
	args := []string{"rev-list", "--max-count=1", "--first-parent", "--timestamp"}
	if !t.until.IsZero() {
		args = append(args, fmt.Sprint("--min-age=", max(t.until.Unix()-1, 0)))
	}
	out, err := t.Git.Run(ctx, "", append(args, head, "--")...)
	if stamp, commit, found := strings.Cut(strings.TrimSpace(string(out)), " "); err == nil && found {
		t.Commit, t.Date = commit, dateOf(stamp)
	}
	return err
}

func dateOf(stamp string) time.Time {
	seconds, _ := strconv.ParseInt(stamp, 10, 64) // git prints nothing for a malformed date
	if date := time.Unix(seconds, 0).UTC(); seconds >= 0 && date.Year() <= 9999 {
		return date
	}
	return time.Unix(0, 0).UTC()
}

// Key is the same for two tips if the same commits lead to them. It changes when a shallow clone is deepened.
func (t Tip) Key() string { return strings.Join(append([]string{t.Commit}, t.boundary...), " ") }
