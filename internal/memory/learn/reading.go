package learn

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/forge"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

const sketchSize = 16

// A RepositorySummary says what was read of a repository.
type RepositorySummary struct {
	Path   string `json:"path"`
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Files and Commits count those that have Java.
	Files   int `json:"files"`
	Commits int `json:"commits"`
	// Lessons counts the quiet ones too.
	Lessons int `json:"lessons"`
	// Unchanged says that an earlier run had learned all this.
	Unchanged bool `json:"unchanged,omitempty"`
	// Waiting counts the commits after Commit, which do not yet count towards the lessons.
	Waiting int `json:"waiting,omitempty"`
	// Notes say what could not be learned, and why.
	Notes []string `json:"notes,omitempty"`
}

// readRepository stores the lessons of the plan's repository, unless it has them. It returns nil if there is none to read.
func (p *Plan) readRepository(ctx context.Context, s *store.Store, opts Options) (*RepositorySummary, error) {
	if p.repository == nil {
		return nil, nil
	}
	g := p.repository.Repo
	name, path := filepath.ToSlash(g.CommonDir), cmp.Or(g.Root, g.GitDir)
	if forgotten, err := s.Forgotten(ctx, store.KindSource, name); err != nil {
		return nil, err
	} else if forgotten {
		opts.Reporter.Notef("The code of %s was forgotten and is not read; `ragrev-lsp forget --undo source` with that path allows it again.", path)
		return nil, nil
	}
	team, _ := config.LoadTeam(*p.repository) // a review reports its faults
	tip, err := repo.FindTip(ctx, g, team.Base, opts.Until)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	links := forge.LinksOf(ctx, g.Origin(ctx))
	keyAt := func(commit string) string {
		then := tip
		then.Commit = commit
		return thread.NewKey(internal.LearnersDigest(), name, then.Key(), links.Commit, fmt.Sprintf("%q", [][]string{team.Include, team.Exclude}))
	}
	reading, err := s.OwnReading(ctx)
	if err != nil {
		return nil, err
	}
	differsOnlyInCommit := reading != nil && reading.Key == keyAt(reading.Commit) && tip.Commit != ""
	isUnchanged, waiting := differsOnlyInCommit && reading.Commit == tip.Commit, 0
	if differsOnlyInCommit && !isUnchanged && !opts.Full {
		waiting = commitsThatMayWait(ctx, reading, tip, opts.Until)
	}
	if !isUnchanged && waiting == 0 {
		reading = &store.Reading{Version: store.ReadingVersion, Key: keyAt(tip.Commit), Commit: tip.Commit, Date: tip.Date, CommitPage: links.Commit, FilePage: links.File}
		if err := runLearners(ctx, reading, tip, repo.Options{Covers: team.Covers, KeepsIndex: p.isOwn, Reporter: opts.Reporter}, opts.Until); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if err := s.SetOwnReading(ctx, name, reading); err != nil {
			return nil, writeError{fmt.Errorf("write to the store in %s: %w", s.Dir(), err)}
		}
	}
	return &RepositorySummary{
		Path: path, Branch: tip.Branch, Commit: reading.Commit, Files: reading.Files, Commits: reading.Commits,
		Lessons: len(reading.Lessons), Unchanged: isUnchanged, Waiting: waiting, Notes: reading.Notes,
	}, nil
}

// runLearners fills in a reading. A learner that fails does not keep the others' lessons out.
func runLearners(ctx context.Context, reading *store.Reading, tip repo.Tip, opts repo.Options, until time.Time) error {
	r, err := repo.Read(ctx, tip, opts)
	if err != nil {
		return err
	}
	defer r.Close()
	reading.Files, reading.Commits, reading.IsShallow, reading.Sketch = len(r.Files), len(r.Commits), r.IsShallow, sketchOf(r.Files)
	var notes []string
	switch {
	case tip.Commit == "" && tip.Branch != "":
		notes = []string{"it has no commit from before " + until.Format(time.DateOnly) + ", so nothing was learned from its code"}
	case tip.Commit == "":
		notes = []string{"it has no commit yet, so nothing was learned from its code"}
	case len(r.Files) == 0:
		notes = []string{"it has no Java that is committed, and is not generated, vendored or excluded"}
	}
	for i := 0; i < len(learners) && len(r.Files) > 0; i++ {
		lessons, more, err := learners[i](ctx, r, opts.Reporter)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			reading.Key, more = "", append(more, fmt.Sprintf("one kind of lesson could not be learned: %v", err))
		}
		reading.Lessons, notes = append(reading.Lessons, lessons...), append(notes, more...)
	}
	for _, note := range slices.Concat(notes, r.Notes()) {
		reading.Notes = append(reading.Notes, sentence(note))
	}
	return nil
}

func sentence(s string) string { return text.Capitalise(strings.TrimSuffix(s, ".")) + "." }

func sketchOf(files []repo.File) []uint32 {
	hashes := make([]uint32, len(files))
	for i, f := range files {
		hashes[i] = crc32.ChecksumIEEE([]byte(f.Path))
	}
	slices.Sort(hashes)
	return slices.Clone(hashes[:min(len(hashes), sketchSize)])
}
