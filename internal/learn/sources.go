package learn

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ragrev/ragrev-lsp/internal/export"
	"github.com/ragrev/ragrev-lsp/internal/git"
	"github.com/ragrev/ragrev-lsp/internal/source"
	"github.com/ragrev/ragrev-lsp/internal/source/file"
	"github.com/ragrev/ragrev-lsp/internal/source/gerrit"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

// SourceOptions says what the names of sources cannot.
type SourceOptions struct {
	// DateOrder is that of file.Options.
	DateOrder string
}

// OpenSources checks every named source, and writes to no store. With no name,
// the sources are the exports that the store remembers, or the workspace's own history.
func OpenSources(ctx context.Context, w *workspace.Workspace, names []string, opts SourceOptions) ([]source.Source, error) {
	if len(names) == 0 {
		return usualSources(ctx, w.Store, func() ([]source.Source, error) { return openSources(ctx, w, nil, opts) })
	}
	return openSources(ctx, w, names, opts)
}

func openSources(ctx context.Context, w *workspace.Workspace, names []string, opts SourceOptions) ([]source.Source, error) {
	if len(names) == 0 {
		if w.Repo == nil {
			return nil, errors.New("not in a git repository; name a source to learn from")
		}
		names = []string{w.Root}
	}
	var sources []source.Source
	for _, name := range names {
		src, err := openSource(ctx, name, opts)
		if err != nil {
			return nil, err
		}
		sources = append(sources, src)
	}
	return sources, nil
}

func openSource(ctx context.Context, name string, opts SourceOptions) (source.Source, error) {
	if src := export.Open(name); src != nil {
		return src, nil
	}
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return file.Open(name, file.Options{DateOrder: opts.DateOrder})
	}
	repo, err := git.Open(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	notes, err := gerrit.OpenNotes(ctx, filepath.ToSlash(repo.CommonDir), repo)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return notes, nil
}
