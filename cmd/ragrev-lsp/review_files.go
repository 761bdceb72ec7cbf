package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/memory/learn"
	"github.com/ragrev/ragrev-lsp/internal/review/batch"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

// A selection is what the arguments of review choose.
type selection struct {
	paths      []string
	staged     bool
	diff, base string
	// pull is as --pr names it, on a kind of forge that is empty unless the user gave it.
	pull, forgeKind string
	// stdin is the text that stands for the file at stdinPath, unless that is empty.
	stdinPath string
	stdin     []byte

	// change names the change that was listed, and is empty for whole files.
	change string
	// revisions is the range of its commits, if it has any.
	revisions string
	// fetched has those commits, if the user's repository need not.
	fetched *git.Repo
	done    func()
}

// list returns the chosen files, which can be read until release is called.
func (s *selection) list(ctx context.Context, w *workspace.Workspace, warn func(string)) (files []workspace.File, err error) {
	switch s.release(); {
	case s.stdinPath != "":
		file, err := s.unsaved(ctx, w)
		return []workspace.File{file}, err
	case s.pull != "":
		files, err = s.ofPull(ctx, w, warn)
	case s.staged:
		s.change = "the staged changes"
		files, s.done, err = w.Staged(ctx)
	case s.diff != "":
		s.change, s.revisions = s.diff, s.diff
		files, s.done, err = w.Diff(ctx, s.diff)
	case s.base == "" && len(s.paths) > 0:
		return w.Files(ctx, s.paths)
	case s.base == "" && w.Repo == nil:
		return w.Files(ctx, []string{"."})
	default:
		files, err = s.sinceBase(ctx, w, warn)
	}
	if len(s.paths) == 0 {
		return files, err
	}
	// Narrowing afterwards lets git see a rename into the paths.
	var paths []string
	for _, path := range s.paths {
		paths = append(paths, w.Rel(path))
	}
	s.change += " under " + strings.Join(paths, ", ")
	isNamed := workspace.Within(paths...)
	return slices.DeleteFunc(files, func(f workspace.File) bool { return !isNamed(f.Path) }), err
}

func (s *selection) sinceBase(ctx context.Context, w *workspace.Workspace, warn func(string)) ([]workspace.File, error) {
	commit, name, err := w.Base(ctx, s.base)
	if err != nil {
		return nil, err
	}
	switch name {
	case "":
		s.change = "the files of the first commit"
	case "HEAD":
		if s.change = "the uncommitted changes"; s.base == "" && w.Shallow() {
			warn("this shallow clone has no merge base, so no commit is reviewed; run `git fetch --unshallow`, and name a branch with --base")
		}
	default:
		s.change, s.revisions = "the changes since "+name, commit+"..HEAD"
	}
	return w.Changed(ctx, commit)
}

// ofPull takes only Java and build files from the pull request. The team's settings stay those of the user's checkout.
func (s *selection) ofPull(ctx context.Context, w *workspace.Workspace, warn func(string)) ([]workspace.File, error) {
	pull, err := learn.FetchPull(ctx, w, s.pull, learn.SourceOptions{Forge: s.forgeKind}, notesAsWarnings{onTerminal(os.Stderr), warn})
	if err != nil {
		return nil, err
	}
	s.change, s.revisions, s.fetched, s.done = pull.Name, pull.Head, pull.Repo, pull.Close
	if len(pull.Bases) == 1 {
		s.revisions = pull.Bases[0] + ".." + pull.Head
	} else if len(pull.Bases) > 1 {
		s.revisions += "^!"
	}
	files, done, err := workspace.Committed(ctx, pull.Repo, pull.Head, pull.Bases...)
	if err == nil {
		s.done = func() { done(); pull.Close() }
	}
	return files, err
}

// notesAsWarnings lets a log, too, say why a run waits.
type notesAsWarnings struct {
	progress.Reporter
	warn func(string)
}

func (n notesAsWarnings) Notef(format string, args ...any) { n.warn(fmt.Sprintf(format, args...)) }

func (s *selection) release() {
	if s.done != nil {
		s.done()
		s.done = nil
	}
}

// describe says what was checked.
func (s *selection) describe(tally batch.Tally) string {
	if s.change == "" {
		return tally.String()
	}
	return fmt.Sprintf("%s (%s)", s.change, tally)
}
