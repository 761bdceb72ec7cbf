package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/history/file"
	"github.com/ragrev/ragrev-lsp/internal/history/forge"
	"github.com/ragrev/ragrev-lsp/internal/history/gerrit"
	"github.com/ragrev/ragrev-lsp/internal/history/github"
	"github.com/ragrev/ragrev-lsp/internal/history/gitlab"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
	"github.com/ragrev/ragrev-lsp/internal/memory/export"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

// SourceOptions says what the names of sources cannot.
type SourceOptions struct {
	// DateOrder is that of file.Options.
	DateOrder string
	// Forge is the kind of forge at a project's URL, or empty to find out.
	Forge string
	// GitHubToken is that of forge.Options.
	GitHubToken string
	// NoReviews has a Plan read only a repository's code and commits.
	NoReviews bool
}

// OpenSources checks every named source, and writes to no store. With no name,
// the sources are the exports that the store remembers, or the workspace's own history.
func OpenSources(ctx context.Context, w *workspace.Workspace, names []string, opts SourceOptions) ([]source.Source, error) {
	if len(names) == 0 {
		return usualSources(ctx, w.Store, func() ([]source.Source, error) {
			if w.Repo == nil {
				return nil, errors.New("not in a git repository; name a source to learn from")
			}
			return OpenSources(ctx, w, []string{w.Root}, opts)
		})
	}
	var sources []source.Source
	for _, name := range names {
		src, err := openSource(ctx, w, name, opts)
		if err != nil {
			return nil, err
		}
		sources = append(sources, src)
	}
	return sources, nil
}

func openSource(ctx context.Context, w *workspace.Workspace, name string, opts SourceOptions) (source.Source, error) {
	if src := export.Open(name); src != nil {
		return src, nil
	}
	switch info, err := os.Stat(name); {
	case err != nil && forge.IsAddress(name):
		return openProject(ctx, w, w.Repo, name, opts)
	case err != nil || !info.IsDir():
		return file.Open(name, file.Options{DateOrder: opts.DateOrder})
	default:
		return openRepository(ctx, w, name, opts)
	}
}

// maxClones is how far a clone of a clone is followed. Origins can form a circle.
const maxClones = 3

// openRepository returns a repository's Gerrit notes or, without any, the reviews of its origin.
func openRepository(ctx context.Context, w *workspace.Workspace, name string, opts SourceOptions) (source.Source, error) {
	dir := name
	for range maxClones {
		repo, err := git.Open(ctx, dir)
		if err != nil && dir == name {
			return nil, fmt.Errorf("%s: %w", name, err)
		} else if err != nil {
			break
		}
		notes, err := gerrit.OpenNotes(ctx, filepath.ToSlash(repo.CommonDir), repo)
		if err == nil {
			return notes, nil
		} else if !errors.Is(err, gerrit.ErrNoNotes) {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		origin := repo.Origin(ctx)
		if forge.IsAddress(origin) {
			return openClone(ctx, w, repo, origin, opts)
		} else if origin == "" {
			break
		}
		if dir = originFolder(origin); !filepath.IsAbs(dir) {
			dir = filepath.Join(cmp.Or(repo.Root, repo.GitDir), dir)
		}
	}
	return nil, fmt.Errorf("%s: %w, and no origin on GitHub, GitLab or Gerrit; name the project's URL or a file of reviews", name, gerrit.ErrNoNotes)
}

// originFolder returns the path in an origin on this machine. A URL has a slash before a Windows drive.
func originFolder(origin string) string {
	path := strings.TrimPrefix(origin, "file://")
	if rest := strings.TrimPrefix(path, "/"); strings.HasSuffix(filepath.VolumeName(rest), ":") {
		return rest
	}
	return path
}

// openProject returns the source for a project on a server. Local may be a clone of it, or nil.
func openProject(ctx context.Context, w *workspace.Workspace, local *git.Repo, url string, opts SourceOptions) (forge.Source, error) {
	project, err := forge.Locate(ctx, url, forge.Kind(strings.ToLower(opts.Forge)))
	if err != nil {
		return forge.Source{}, err
	}
	return newProjectSource(project, forge.Options{Cache: filepath.Join(w.Store, fetchedName), Local: local, GitHubToken: opts.GitHubToken}), nil
}

func newProjectSource(project forge.Project, options forge.Options) forge.Source {
	switch project.Kind {
	case forge.GitHub:
		return github.New(project, options)
	case forge.GitLab:
		return gitlab.New(project, options)
	default:
		return gerrit.NewREST(project, options)
	}
}

// usualSources returns what a run that names no source reads: the exports that
// the store remembers, or else the workspace's own history. Beside an export,
// that history is read only if it was before, since sparing everyone the forge
// is what a team exports for.
func usualSources(ctx context.Context, dir string, own func() ([]source.Source, error)) ([]source.Source, error) {
	s, err := store.Open(ctx, dir)
	if errors.Is(err, store.ErrNone) {
		return own()
	} else if err != nil {
		return nil, err
	}
	defer s.Close()
	addresses, err := s.Remembered(ctx)
	if err != nil {
		return nil, err
	}
	var sources []source.Source
	for _, address := range addresses {
		if src := export.Open(address); src != nil {
			sources = append(sources, src)
		}
	}
	if len(sources) == 0 {
		return own()
	}
	known, err := s.Sources(ctx)
	if err != nil || len(known) == len(sources) {
		return sources, err
	}
	history, _ := own() // a workspace need not have one
	return append(slices.DeleteFunc(history, func(src source.Source) bool {
		return !slices.ContainsFunc(known, func(k store.Source) bool { return k.Name == src.Name() })
	}), sources...), nil
}
