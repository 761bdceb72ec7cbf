package learn

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/forge"
	"github.com/ragrev/ragrev-lsp/internal/memory/export"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

const (
	// maxListed is how many known names a message about an unknown one gives.
	maxListed = 20
	// fetchedName is the folder, within the store's, of the commits fetched from forges.
	fetchedName = "git"
)

// Forget removes a source, a thread or a person from the store in dir, from its
// file and from its index, and keeps them from being learned again. If it is
// stopped, running it again completes it.
func Forget(ctx context.Context, dir string, kind store.Kind, name string, reporter progress.Reporter) (removed store.Removed, err error) {
	err = withExistingStore(ctx, dir, reporter, func(s *store.Store) error {
		err := bySpelling(kind, name, func(name string) (err error) {
			removed, err = s.Forget(ctx, kind, name)
			return err
		})
		if errors.Is(err, store.ErrUnknown) {
			return fmt.Errorf("the %s %q is %w; %s", kind, name, err, hint(ctx, s, kind))
		} else if err != nil {
			return err
		}
		// What was fetched holds the same code, and can be fetched again.
		err = errors.Join(os.RemoveAll(filepath.Join(dir, fetchedName)), os.RemoveAll(filepath.Join(dir, store.DraftsFolder)), s.Scrub(ctx), updateIndex(ctx, s, reporter))
		if err == nil {
			err = index.RemoveSuperseded(dir)
		}
		if err != nil {
			return fmt.Errorf("removed from the memory, but traces remain until the command is run again: %w", err)
		}
		return nil
	})
	return removed, err
}

// Allow lets the next run learn again what Forget removed under this name.
func Allow(ctx context.Context, dir string, kind store.Kind, name string, reporter progress.Reporter) error {
	return withExistingStore(ctx, dir, reporter, func(s *store.Store) error {
		err := bySpelling(kind, name, func(name string) error { return s.Allow(ctx, kind, name) })
		if errors.Is(err, store.ErrUnknown) {
			return fmt.Errorf("the %s %q was not forgotten; name it as it was named to `forget`", kind, name)
		}
		return err
	})
}

// withExistingStore looks before it locks, since a lock would make the folder.
func withExistingStore(ctx context.Context, dir string, reporter progress.Reporter, job func(*store.Store) error) error {
	s, err := store.Open(ctx, dir)
	if errors.Is(err, store.ErrNone) {
		return fmt.Errorf("%w in %s; name another memory with --store", err, dir)
	} else if err != nil {
		return err
	}
	_ = s.Close()
	return withStore(ctx, dir, reporter, store.Open, job)
}

// bySpelling tries each name that the store may know the thing by. A source can
// be named as it was to `learn`, even if it is no longer there.
func bySpelling(kind store.Kind, name string, try func(string) error) error {
	spellings := []string{name}
	if kind == store.KindSource && name != "" {
		spellings = append(spellings, sourceNames(name)...)
	}
	for _, spelling := range spellings {
		if err := try(spelling); !errors.Is(err, store.ErrUnknown) {
			return err
		}
	}
	return store.ErrUnknown
}

// sourceNames guesses without the network what learning from name would call the source.
func sourceNames(name string) []string {
	if src := export.Open(name); src != nil {
		return []string{src.Name()}
	}
	if forge.IsAddress(name) {
		_, project, isURL := strings.Cut(name, "://")
		if !isURL {
			project = strings.Replace(name, ":", "/", 1)
		}
		project = strings.TrimSuffix(strings.TrimSuffix(project[strings.LastIndexByte(project, '@')+1:], "/"), ".git")
		return []string{project, strings.ToLower(project)}
	}
	path, _ := filepath.Abs(name) // without a working directory, the base name is still worth a try
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return []string{filepath.ToSlash(path), filepath.ToSlash(filepath.Join(path, ".git")), filepath.Base(name)}
}

func hint(ctx context.Context, s *store.Store, kind store.Kind) string {
	var names []string // without them the message is only shorter
	switch kind {
	case store.KindThread:
		return `give the "thread" or the "url" that ` + "`review --format json` prints for it"
	case store.KindPerson:
		names, _ = s.Reviewers(ctx)
	case store.KindSource:
		sources, _ := s.Sources(ctx)
		for _, src := range sources {
			names = append(names, src.Name)
		}
		readings, _ := s.ReadingNames(ctx)
		names = append(names, slices.DeleteFunc(readings, func(name string) bool { return slices.Contains(names, name) })...)
	}
	if len(names) == 0 || len(names) > maxListed {
		return "spell it as `review --format json` does in its evidence"
	}
	return "it has " + strings.Join(names, ", ")
}
