package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

const maxTeamFile = 64 << 20

// A Checkout holds the files that a team commits. Their names have slashes, and are relative to Root.
type Checkout struct {
	Root string
	// Repo has the files that a sparse checkout or a bare repository lacks. It may be nil.
	Repo *git.Repo
	// Confined refuses the files that a link leads to outside Root.
	Confined bool
}

// Path returns where a file is, or would be written.
func (c Checkout) Path(name string) string { return filepath.Join(c.Root, filepath.FromSlash(name)) }

// ReadFile returns a file's text. A missing file is empty.
func (c Checkout) ReadFile(name string) (string, error) {
	data, err := c.readFromDisk(name)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = c.readFromGit(name)
	}
	if err != nil {
		return "", err
	}
	content, _, err := text.Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return text.UnixLines(content), nil
}

func (c Checkout) readFromDisk(name string) ([]byte, error) {
	if c.Confined {
		if _, err := safefile.Inside(c.Root, c.Path(name)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	stat := os.Stat
	if filepath.Base(name) == ".gitattributes" {
		stat = os.Lstat // git follows no such link, and adding a rule would copy its target into the checkout
	}
	info, err := stat(c.Path(name))
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxTeamFile {
		return nil, fmt.Errorf("%s is not a plain file of at most 64 MiB; replace or remove it", name)
	}
	return os.ReadFile(c.Path(name))
}

// readFromGit returns nothing for a file that git lacks too, or that the user has deleted.
func (c Checkout) readFromGit(name string) ([]byte, error) {
	ctx, object := context.Background(), ":"+name
	switch {
	case c.Repo == nil:
		return nil, nil
	case c.Repo.Root == "":
		object = "HEAD" + object
		if _, err := c.Repo.Run(ctx, "", "rev-parse", "--verify", "--quiet", object); err != nil {
			return nil, nil //nolint:nilerr // HEAD has no such file, or there is no commit yet
		}
	case !c.LeavesOut(name):
		return nil, nil
	}
	data, err := c.Repo.Run(ctx, "", "cat-file", "blob", object)
	if err != nil {
		return nil, fmt.Errorf("%s is not checked out, and cannot be read: %w", name, err)
	}
	return data, nil
}

// LeavesOut reports whether git has a file that this sparse checkout does not. If git cannot tell, it is taken to.
func (c Checkout) LeavesOut(name string) bool {
	if c.Repo == nil {
		return false
	}
	outside, err := c.leftOutAround(name)
	return err != nil || outside[name]
}

// leftOutAround lists all of the top folder that a name is in, so that one answer from git serves for all the team's files.
func (c Checkout) leftOutAround(name string) (map[string]bool, error) {
	top, _, _ := strings.Cut(name, "/")
	return c.Repo.OutsideCheckoutAt(context.Background(), top)
}

// Sources returns the paths of which one changes whenever some files do.
func (c Checkout) Sources(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, c.Path(name))
	}
	if c.Repo == nil {
		return paths
	}
	if c.Repo.MayBeSparse() {
		paths = append(paths, filepath.Join(c.Repo.GitDir, "index"))
	}
	return append(paths, c.Repo.SparsePatterns()) // git writes them only after it has removed the files
}

// A Presence says where a file is.
type Presence int

// The presences.
const (
	Gone Presence = iota
	OnDisk
	// OnlyInGit is left out by a sparse checkout.
	OnlyInGit
)

// Presences returns a function that tells where each of many files is. It asks git at most once.
func (c Checkout) Presences() func(name string) Presence {
	list := sync.OnceValues(func() (map[string]bool, error) { return c.Repo.OutsideCheckout(context.Background(), ".") })
	return func(name string) Presence {
		if _, err := os.Lstat(c.Path(name)); err == nil {
			return OnDisk
		}
		if c.Repo != nil {
			if outside, err := list(); err != nil || outside[name] {
				return OnlyInGit
			}
		}
		return Gone
	}
}

var conflictMarker = lazy.Regexp(`(?m)^(?:<{7}|={7}|>{7}|\|{7})(?: |$)`)

// Conflict returns an error that names the first sign of a merge conflict in a file, or nil.
func Conflict(name, content string) error {
	at := conflictMarker().FindStringIndex(content)
	if at == nil {
		return nil
	}
	line := strings.Count(content[:at[0]], "\n") + 1
	return fmt.Errorf("%s:%d: a merge conflict is unresolved; keep the lines that you want, and delete git's markers", name, line)
}
