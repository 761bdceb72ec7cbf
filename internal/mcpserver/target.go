package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/project"
	"github.com/ragrev/ragrev-lsp/internal/review/batch"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

// maxName is the most bytes of a path or a branch.
const maxName = 4096

// A Target is the arguments that choose some code.
type Target struct {
	Path      string `json:"path,omitempty" jsonschema:"a Java file or a folder, from the repository's root; leave it out for the whole change"`
	Text      string `json:"text,omitempty" jsonschema:"the whole content of the file at path, if it is not saved yet"`
	Base      string `json:"base,omitempty" jsonschema:"the branch or commit that the change is counted from; by default the team's base or main branch"`
	WholeFile bool   `json:"whole_file,omitempty" jsonschema:"take every line of the files, not only the changed ones"`
}

// A selection is the files of a target, ready for the engine.
type selection struct {
	batch.Job
	// path is relative to the root, and "." for all of it.
	path   string
	isFile bool
	// since names the branch that the files are compared with, and is empty if they have no past. Commit is the merge base.
	since, commit string
}

func checkName(argument, value string) error {
	if len(value) > maxName || strings.ContainsFunc(value, unicode.IsControl) {
		return fmt.Errorf("%s must be one line of at most %d bytes, without control characters", argument, maxName)
	}
	return nil
}

// inside returns a path as findings name it. It need not exist.
func (s *session) inside(path string) (string, error) {
	if err := checkName("path", path); err != nil {
		return "", err
	}
	rel, err := safefile.Inside(s.workspace.Root, s.workspace.Abs(path))
	if err != nil {
		return "", fmt.Errorf("path %q: %w, which is %s", text.OneLine(path, maxNote), err, s.workspace.Root)
	}
	return filepath.ToSlash(rel), nil
}

// locate checks a target's path, and tells a file from a folder.
func (s *session) locate(t Target) (path string, isFile bool, err error) {
	if path, err = s.inside(t.Path); err != nil {
		return "", false, err
	}
	info, err := os.Stat(s.workspace.Abs(path))
	switch isFolder := err == nil && info.IsDir(); {
	case isFolder && t.Text != "":
		return "", false, errors.New("text needs the path of the Java file that it is for")
	case isFolder:
		return path, false, nil
	case t.Text == "" && errors.Is(err, fs.ErrNotExist):
		return "", false, fmt.Errorf("%s does not exist in %s; give a path from there, or pass an unsaved file's content as text", path, s.workspace.Root)
	case !workspace.IsJava(path):
		return "", false, fmt.Errorf("%s is not a Java file; only those are reviewed", path)
	case t.Text == "" && err == nil && !info.Mode().IsRegular():
		return "", false, fmt.Errorf("%s is not a regular file", path)
	}
	return path, true, nil
}

// choose lists a target's files, and brings the engine's view of the project up to date. A file that is skipped gets a note in the reply.
func (s *session) choose(ctx context.Context, t Target, r *reply) (c *selection, err error) {
	w := s.workspace
	c = &selection{Job: batch.Job{Workspace: w, Engine: s.engine, WholeFiles: t.WholeFile}}
	if c.path, c.isFile, err = s.locate(t); err != nil {
		return nil, err
	}
	if err := checkName("base", t.Base); err != nil {
		return nil, err
	} else if t.Base != "" && w.Repo == nil {
		return nil, fmt.Errorf("base needs a git repository, and %s is in none", w.Root)
	}
	c.Skipped = func(file workspace.File, cause error) error {
		if c.isFile {
			return fmt.Errorf("%s: %w", file.Path, cause)
		}
		r.note(fmt.Sprintf("%s was skipped: %v", file.Path, cause))
		return nil
	}
	if w.Repo == nil {
		if c.Files, err = w.Files(ctx, []string{w.Abs(c.path)}); err == nil {
			err = s.engine.ReadProject(ctx, workspace.TreeOf(c.Files), progress.Discard)
		}
	} else { // both wait for git
		var both errgroup.Group
		both.Go(func() error { return c.listChange(ctx, t.Base) })
		both.Go(func() error { return s.engine.ReadProject(ctx, project.Tree{Others: c.named()}, progress.Discard) })
		err = both.Wait()
	}
	if err != nil {
		return nil, err
	}
	unsaved := map[string]string{}
	if t.Text != "" {
		unsaved[c.path], c.Files[0].Read = t.Text, func() ([]byte, error) { return []byte(t.Text), nil }
	}
	s.engine.SetUnsaved(unsaved)
	if c.since == "HEAD" && t.Base == "" && w.Shallow() {
		r.note("this shallow clone has no merge base, so only what is not committed counts as changed")
	}
	return c, nil
}

func (c *selection) named() []string {
	if c.isFile {
		return []string{c.path}
	}
	return nil
}

func (c *selection) listChange(ctx context.Context, base string) (err error) {
	w := c.Workspace
	if c.commit, c.since, err = w.Base(ctx, base); err != nil {
		return err
	}
	if c.IsChange = true; !c.isFile {
		c.Files, err = w.Changed(ctx, c.commit)
		c.Files = slices.DeleteFunc(c.Files, func(f workspace.File) bool { return !workspace.Within(c.path)(f.Path) })
		return err
	}
	compared, err := w.Compare(ctx, c.commit, c.named(), nil)
	if file, hasPast := compared[c.path]; hasPast {
		file.Named = true
		c.Files = []workspace.File{file}
	} else if err == nil {
		c.Files, err = w.Files(ctx, []string{w.Abs(c.path)})
	}
	return err
}

// describe says which lines were chosen.
func (c *selection) describe() string {
	place := c.path
	if place == "." {
		place = "the workspace"
	}
	switch {
	case c.since == "", c.WholeFiles && c.isFile:
		return "all of " + place
	case c.WholeFiles:
		return fmt.Sprintf("the files of %s that differ from %s", place, c.since)
	}
	return fmt.Sprintf("the lines of %s that differ from %s", place, c.since)
}
