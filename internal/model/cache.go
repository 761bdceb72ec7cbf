// Package model owns the cache of installed models and runtime libraries:
// filling it, listing it, and choosing from it by the user's settings. It must
// not know what a model is asked.
//
// Readers take no lock. Writers hold the cache's one lock, build in a staging
// folder and rename, so a model is either whole or absent.
package model

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// The entries of the cache's folder.
const (
	modelsDir    = "models"
	runtimeDir   = "runtime"
	downloadsDir = "downloads"
	stagingDir   = "staging"
	lockFile     = "install.lock"
)

// A Cache is a folder of installed models and runtime libraries.
type Cache struct{ Dir string }

// UserCache returns the cache of this user, which may not exist yet.
func UserCache() (Cache, error) {
	dir, err := config.CacheDir()
	return Cache{dir}, err
}

func (c Cache) path(parts ...string) string {
	return filepath.Join(append([]string{c.Dir}, parts...)...)
}

// A Model is one entry of the cache.
type Model struct {
	Name string
	Dir  string
	// Manifest is nil if it cannot be read.
	Manifest *manifest.Manifest
	// Err says why the model is unusable, as far as names and sizes show.
	Err error
}

// Verify reads the whole model and reports any damage.
func (m Model) Verify() error {
	if m.Err != nil {
		return m.Err
	}
	return m.Manifest.Verify(m.Dir)
}

// CheckRole reports an error unless the model is usable in role.
func (m Model) CheckRole(role manifest.Role) error {
	if m.Err != nil {
		return m.Err
	}
	return checkRole(m.Name, m.Manifest.Role, role)
}

func checkRole(name string, has, want manifest.Role) error {
	if has != want {
		return fmt.Errorf("%s cannot be the %s, since its role is %s; `ragrev-lsp model list` shows each model's role", name, want, has)
	}
	return nil
}

// List returns the installed models by name, damaged ones included.
func (c Cache) List() ([]Model, error) {
	entries, err := os.ReadDir(c.path(modelsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the cache: %w; set RAGREV_CACHE to a folder", err)
	}
	var list []Model
	for _, entry := range entries {
		if !entry.Type().IsRegular() && CheckName(entry.Name()) == nil {
			list = append(list, c.load(entry.Name()))
		}
	}
	return list, nil
}

func (c Cache) load(name string) Model {
	m := Model{Name: name, Dir: c.path(modelsDir, name)}
	if m.Manifest, m.Err = manifest.Load(m.Dir); m.Err == nil {
		m.Err = m.Manifest.CheckSizes(m.Dir)
	}
	return m
}

// Lookup returns the installed model with that name, or from that "owner/name".
// Case is ignored, so that a cache means the same on every file system.
func (c Cache) Lookup(name string) (model Model, ok bool, err error) {
	list, err := c.List()
	for _, m := range list {
		if strings.EqualFold(m.Name, name) || (m.repo() != "" && strings.EqualFold(m.repo(), name)) {
			return m, true, nil
		}
	}
	return Model{}, false, err
}

func (m Model) repo() string {
	if m.Manifest == nil {
		return ""
	}
	return m.Manifest.Source.Repo
}

// Remove deletes a model and any unfinished download of it, and returns its
// name as the cache spells it.
func (c Cache) Remove(ctx context.Context, name string, report progress.Reporter) (string, error) {
	model, installed, err := c.Lookup(name)
	if err != nil {
		return "", err
	}
	if installed {
		name = model.Name
	} else if CheckName(name) != nil || !isDir(c.path(downloadsDir, name)) {
		return "", fmt.Errorf("no model %q is installed; `ragrev-lsp model list` shows the names", name)
	}
	return name, c.locked(ctx, report, func() error {
		if err := c.retire(c.path(modelsDir, name)); err != nil {
			return err
		}
		return os.RemoveAll(c.path(downloadsDir, name))
	})
}

var namePattern = lazy.Regexp(`^[A-Za-z0-9]([\w.-]{0,94}\w)?$`)

// CheckName admits only names that are one plain folder name on every platform.
func CheckName(name string) error {
	if !namePattern().MatchString(name) || !filepath.IsLocal(name) {
		return fmt.Errorf("%q cannot name a model; use up to 96 letters, digits, dots, dashes and underscores, with --name", name)
	}
	return nil
}

// locked runs change as the cache's only writer, with an empty staging folder.
func (c Cache) locked(ctx context.Context, report progress.Reporter, change func() error) error {
	var unlock func()
	err := os.MkdirAll(c.Dir, 0o755)
	if err == nil {
		unlock, err = safefile.Lock(ctx, c.path(lockFile), func() error {
			report.Notef("Waiting for another ragrev-lsp that is changing %s", c.Dir)
			return nil
		})
	}
	if err != nil {
		return fmt.Errorf("cannot change the cache: %w; set RAGREV_CACHE to a writable folder", err)
	}
	defer func() {
		_ = os.RemoveAll(c.path(stagingDir))
		_ = os.Remove(c.path(downloadsDir)) // only if nothing is left to resume
		unlock()
	}()
	if err := os.RemoveAll(c.path(stagingDir)); err != nil { // left by a run that was killed
		return err
	}
	if err := os.Mkdir(c.path(stagingDir), 0o755); err != nil {
		return err
	}
	return change()
}

// publish has build fill an empty folder, which then replaces the folder final.
// The caller holds the lock.
func (c Cache) publish(final string, build func(dir string) error) error {
	fresh := c.path(stagingDir, "new")
	if err := errors.Join(os.RemoveAll(fresh), os.Mkdir(fresh, 0o755)); err != nil {
		return err
	}
	if err := build(fresh); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(final), 0o755); err != nil {
		return err
	}
	if safefile.Swap(fresh, final) == nil { // which leaves no moment without one of them
		return nil
	}
	if err := c.retire(final); err != nil {
		return err
	}
	if err := robustio.Rename(fresh, final); err != nil { // on Windows a virus scanner may be reading it
		_ = os.Rename(c.path(stagingDir, "old"), final)
		return err
	}
	return nil
}

// retire moves dir, if it exists, into the staging folder, so that it vanishes
// in one step. The caller holds the lock.
func (c Cache) retire(dir string) error {
	if err := os.Rename(dir, c.path(stagingDir, "old")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; close editors that are using it, and try again", err)
	}
	return nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
