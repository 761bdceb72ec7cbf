package dismissal

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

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
	return File{filepath.Join(root, config.TeamDir, fileName), store}, File{filepath.Join(store, fileName), store}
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
	if inCheckout {
		if err := config.MakeTeamDir(dir); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(f.lockDir, 0o755); err != nil {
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
		if err := config.MergeByUnion(f.Path); err != nil {
			return err
		}
	}
	atomicfile.RemoveLeftovers(f.Path)
	return atomicfile.Write(f.Path, []byte(l.String()), 0o644)
}
