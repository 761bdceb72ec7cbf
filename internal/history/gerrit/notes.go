// Package gerrit reads the reviews of a Gerrit project: from the notes that it
// keeps in git under refs/changes, or over its REST API.
package gerrit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
)

const (
	// batchSize is how many changes one git process lists the history of.
	batchSize = 100
	// maxReaders bounds memory: each reader's git keeps a cache of its own.
	maxReaders = 4
)

// ErrNoNotes is returned for a repository that has no Gerrit notes.
var ErrNoNotes = errors.New("no Gerrit reviews under refs/changes")

// Notes is the source for a repository that holds Gerrit's notes.
type Notes struct {
	name    string
	repo    *git.Repo
	changes []meta
}

// A meta is the tip of one change's notes.
type meta struct {
	number int
	tip    string
}

// OpenNotes lists the changes of a repository.
func OpenNotes(ctx context.Context, name string, repo *git.Repo) (*Notes, error) {
	refs, err := repo.Refs(ctx, "refs/changes/*/*/meta")
	if err != nil {
		return nil, err
	}
	notes := &Notes{name: name, repo: repo}
	for _, ref := range refs {
		if number, err := strconv.Atoi(strings.Split(ref.Name, "/")[3]); err == nil {
			notes.changes = append(notes.changes, meta{number, ref.ID})
		}
	}
	if len(notes.changes) == 0 {
		return nil, ErrNoNotes
	}
	slices.SortFunc(notes.changes, func(a, b meta) int { return cmp.Compare(b.number, a.number) }) // newest first
	return notes, nil
}

// Name implements source.Source.
func (n *Notes) Name() string { return n.name }

// Read implements source.Source.
func (n *Notes) Read(ctx context.Context, sink source.Sink) error {
	fresh := slices.DeleteFunc(slices.Clone(n.changes), func(m meta) bool {
		return source.Stored(sink, strconv.Itoa(m.number), m.tip)
	})
	if len(fresh) == 0 {
		return nil
	}
	site, err := n.findSite(ctx)
	if err != nil {
		return err
	}
	task := sink.Start("Reading changes", int64(len(fresh)), progress.Items)
	defer task.Done()

	batches := make(chan []meta, len(fresh)/batchSize+1)
	for batch := range slices.Chunk(fresh, batchSize) {
		batches <- batch
	}
	close(batches)
	stubs := source.NewStubs()
	group, ctx := errgroup.WithContext(ctx)
	for range min(2*runtime.GOMAXPROCS(0), maxReaders) { // each spends half its time waiting for git, or for the store
		group.Go(func() error {
			reader := n.repo.NewReader(ctx, source.JavaFiles)
			defer reader.Close()
			var worlds *source.Worlds
			if !n.repo.IsPartial(ctx) {
				worlds = &source.Worlds{Recent: stubs}
			}
			code := worlds.Through(reader)
			for batch := range batches {
				events, err := readEvents(ctx, n.repo, batch)
				if err != nil {
					return err
				}
				for _, m := range batch {
					if err := harvest(m, leadingTo(events, m.tip), site, reader, code, sink); err != nil {
						return fmt.Errorf("change %d: %w", m.number, err)
					}
					task.Add(1)
				}
				if err := sink.Checkpoint(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func harvest(m meta, events []event, site site, reader *git.Reader, code source.Repository, sink source.Sink) error {
	if len(events) == 0 {
		sink.Skip(source.BadRecord, fmt.Sprintf("change %d: its notes are not a commit", m.number))
		return nil
	}
	if events[len(events)-1].date.Before(sink.Since()) {
		return nil
	}
	blobs, err := reader.Blobs(events[len(events)-1].tree)
	if err != nil && !errors.Is(err, git.ErrMissing) {
		return err
	}
	var comments []noteComment
	for _, blob := range blobs {
		data, err := reader.Object(blob)
		if err != nil && !errors.Is(err, git.ErrMissing) && !errors.Is(err, git.ErrTooLarge) {
			return err
		}
		var found []noteComment
		if err == nil {
			found, err = parseNote(data)
		}
		if err != nil {
			sink.Skip(source.BadRecord, fmt.Sprintf("change %d, note %s: %v", m.number, blob, err))
		}
		comments = append(comments, found...)
	}
	return source.Harvest(assemble(m, events, comments, site), code, sink)
}
