package batch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

var (
	errUnstaged = errors.New("it has unstaged changes; stage or stash them first, or use --fix without --staged")
	errLink     = errors.New("it is a link; name the file itself")
	errReadOnly = errors.New("it is read-only, or no regular file")
)

// A Change is what fixing does to one file.
type Change struct {
	File workspace.File
	// Fixed is of the bytes that were reviewed, and disk of those in the work
	// tree. They differ where git converts line ends.
	Fixed
	disk Fixed
	// Refusal says why the file's fixes cannot be written, if they cannot.
	Refusal error
	// path is where Apply writes.
	path string
}

// Plan returns the changes that fixing would make. It writes nothing.
func (j *Job) Plan(ctx context.Context, staged bool) ([]Change, error) {
	return j.planInOrder(ctx, func(ctx context.Context, s *Source) Change { return j.planFile(ctx, s, staged) })
}

// planInOrder has each file planned as if those before it, in order of path, had been written already.
func (j *Job) planInOrder(ctx context.Context, plan func(context.Context, *Source) Change) (changes []Change, err error) {
	type planned struct {
		Change
		source *Source
	}
	_, err = Each(ctx, j, func(ctx context.Context, s *Source) (planned, error) {
		return planned{plan(ctx, s), s}, nil
	}, func(p planned) error {
		if doc := p.source.Doc; review.IsOutdated(doc.World) { // it was fixed beside a file that it depends on
			doc.World = j.Engine.World(ctx, doc.Path)
			p.Change = plan(ctx, p.source)
		}
		if p.Refusal == nil && bytes.Equal(p.Old, p.New) {
			return nil
		}
		if changes = append(changes, p.Change); p.Refusal == nil {
			fixed, _, _ := text.Decode(p.New) // it has been parsed
			j.Engine.AddUnsaved(p.File.Path, fixed)
		}
		return nil
	})
	if len(changes) > 0 {
		j.Engine.SetUnsaved(nil)
	}
	return changes, err
}

func (j *Job) planFile(ctx context.Context, s *Source, staged bool) Change {
	c := Change{File: s.File}
	c.Fixed, c.Refusal = j.fix(ctx, s)
	c.disk = c.Fixed
	if c.Refusal == nil && c.Fixes > 0 && staged {
		c.disk, c.Refusal = j.fixOnDisk(ctx, s, c.Fixed)
	}
	return c
}

// fixOnDisk fixes the work tree's copy of a staged file, if that has the same text.
func (j *Job) fixOnDisk(ctx context.Context, staged *Source, fixed Fixed) (Fixed, error) {
	data, err := os.ReadFile(j.Workspace.Abs(staged.File.Path))
	if err == nil && bytes.Equal(data, staged.Data) {
		return fixed, nil
	}
	content, _, _ := text.Decode(data)
	if wanted, _, _ := text.Decode(fixed.New); err == nil && text.UnixLines(content) == text.UnixLines(wanted) {
		return Fixed{Old: data, New: data}, nil // as a run leaves it that is killed before it stages
	}
	if err != nil || text.UnixLines(content) != text.UnixLines(staged.Doc.Lines.Content()) {
		return Fixed{}, errUnstaged
	}
	s, err := j.parse(staged.File, data, staged.Doc.World)
	if err != nil {
		return Fixed{}, err
	}
	return j.fix(ctx, s)
}

// Apply writes the changes to the work tree and, if they are staged, to the
// index. It sets Refusal for a file that it will not write. If writing fails,
// the files already written are put back.
func (j *Job) Apply(ctx context.Context, changes []Change, staged bool) (err error) {
	var undo []func() error
	defer func() {
		if err == nil {
			return
		}
		var failures []error
		for _, restore := range undo {
			failures = append(failures, restore())
		}
		if failure := errors.Join(failures...); failure != nil {
			err = fmt.Errorf("%w; some files keep their fixes: %w", err, failure)
		} else {
			err = fmt.Errorf("nothing was fixed: %w", err)
		}
	}()
	var paths []string
	for i := range changes {
		if c := &changes[i]; c.Refusal == nil {
			c.path, c.Refusal = j.target(c.File)
			paths = append(paths, c.path)
		}
	}
	safefile.RemoveLeftovers(paths...)
	var files []workspace.File
	var blobs [][]byte
	for i := range changes {
		c := &changes[i]
		var perm os.FileMode
		if c.Refusal == nil {
			perm, c.Refusal = c.checkTarget()
		}
		if c.Refusal != nil {
			continue
		}
		if err := safefile.Write(c.path, c.disk.New, perm); err != nil {
			return err
		}
		undo = append(undo, func() error { return safefile.Write(c.path, c.disk.Old, perm) })
		files, blobs = append(files, c.File), append(blobs, c.New)
	}
	if !staged || len(files) == 0 {
		return nil
	}
	return j.Workspace.Stage(context.WithoutCancel(ctx), files, blobs)
}

// target returns where a file's fixes are written. Only a link that the user named is followed.
func (j *Job) target(file workspace.File) (string, error) {
	if file.Named {
		return filepath.EvalSymlinks(j.Workspace.Abs(file.Path))
	}
	return j.Workspace.Abs(file.Path), nil
}

// checkTarget returns the file's permissions, unless it is not as it was read.
func (c *Change) checkTarget() (os.FileMode, error) {
	info, err := os.Lstat(c.path)
	switch {
	case err != nil:
		return 0, err
	case info.Mode()&os.ModeSymlink != 0:
		return 0, errLink
	case !info.Mode().IsRegular() || info.Mode()&0o200 == 0:
		return 0, errReadOnly
	}
	if data, err := os.ReadFile(c.path); err != nil || !bytes.Equal(data, c.disk.Old) {
		return 0, errors.New("it changed while it was being reviewed; run this again")
	}
	return info.Mode().Perm(), nil
}
