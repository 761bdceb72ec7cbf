package dismissal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/atomicfile"
	"github.com/ragrev/ragrev-lsp/internal/config"
	"github.com/ragrev/ragrev-lsp/internal/filelock"
)

const fileName = "dismissed"

// A File is where a list of dismissals is kept.
type File struct {
	Path string
	// lockDir is where writers meet. It is outside the checkout, which gets only the list.
	lockDir string
}

// Files returns the team's file, under a workspace's root, and the user's own, in a store.
func Files(root, store string) (team, personal File) {
	return File{filepath.Join(root, ".ragrev", fileName), store}, File{filepath.Join(store, fileName), store}
}

// Read returns the dismissals. A line that cannot be read is named in the
// error, and the others are still returned.
func (f File) Read() ([]Dismissal, error) {
	l, err := f.read()
	return l.all, err
}

func (f File) read() (list, error) {
	content, err := config.ReadTeamFile("", f.Path)
	if err != nil {
		return list{}, err
	}
	l, err := parse(content)
	if err != nil {
		err = fmt.Errorf("%s: %w", f.Path, err)
	}
	return l, err
}

// Update replaces the list with what change makes of it. It refuses a file that it cannot read whole.
func (f File) Update(ctx context.Context, change func([]Dismissal) []Dismissal) error {
	dir := filepath.Dir(f.Path)
	inCheckout := dir != filepath.Clean(f.lockDir)
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() && inCheckout {
		return fmt.Errorf("%s is a link or a file; make it a plain folder", dir)
	}
	if err := errors.Join(os.MkdirAll(f.lockDir, 0o755), os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	unlock, err := filelock.Take(ctx, filepath.Join(f.lockDir, fileName+".lock"), func() error { return nil })
	if err != nil {
		return err
	}
	defer unlock()
	l, err := f.read()
	if err != nil {
		return err
	}
	if l.all = change(l.all); len(l.all) > 0 && inCheckout {
		if err := mergeByUnion(dir); err != nil {
			return err
		}
	}
	atomicfile.RemoveLeftovers(f.Path)
	return atomicfile.Write(f.Path, []byte(l.String()), 0o644)
}

// mergeByUnion tells git to keep both sides' lines, so that two people's dismissals never conflict.
func mergeByUnion(dir string) error {
	const rule = fileName + " merge=union"
	path := filepath.Join(dir, ".gitattributes")
	old, err := config.ReadTeamFile("", path)
	if err != nil || strings.Contains(old, rule) {
		return err
	}
	atomicfile.RemoveLeftovers(path)
	return atomicfile.Write(path, []byte(rule+"\n"+old), 0o644)
}
