// Package testenv gives tests the real ONNX Runtime and real models. It
// installs them on first use into a cache of its own, and fails a test rather
// than skip it when it cannot. For tests of installation itself, it has a
// local hub and a tiny checkpoint. Only tests may import it.
package testenv

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/model"
)

// These are read before any test can change its home or working directory.
var (
	cacheDir, errCacheDir = findCache()
	rootDir, errRootDir   = findRoot()
)

// findRoot returns the top of the checkout.
func findRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.Join(errors.New("tests must run inside the module's checkout"), err)
}

func findCache() (string, error) {
	if dir := os.Getenv("RAGREV_TEST_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "ragrev-lsp-test"), err
}

// Cache returns a value for RAGREV_CACHE that holds the runtime, the encoder
// and the generator. Tests share it, and must not change it.
func Cache(t testing.TB) string {
	t.Helper()
	Runtime(t)
	Encoder(t)
	Generator(t)
	return cacheDir
}

// Runtime returns the path of the ONNX Runtime library.
func Runtime(t testing.TB) string {
	t.Helper()
	return library(t, cache(t), false)
}

// libraries has the path of each cache's runtime once it has been checked, which means hashing it.
var libraries sync.Map

func library(t testing.TB, c model.Cache, cuda bool) string {
	t.Helper()
	if path, isChecked := libraries.Load(c.Dir); isChecked {
		return fmt.Sprint(path)
	}
	path, err := c.EnsureRuntime(t.Context(), cuda, progress.New(t.Output()))
	if err != nil {
		t.Fatalf("install ONNX Runtime in %s for tests: %v", c.Dir, err)
	}
	libraries.Store(c.Dir, path)
	return path
}

// CUDARuntime returns the path of the library for NVIDIA GPUs, or else
// RAGREV_TEST_CUDA_RUNTIME. It has a cache of its own, since it would hide the other.
func CUDARuntime(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("RAGREV_TEST_CUDA_RUNTIME"); path != "" {
		return path
	}
	return library(t, model.Cache{Dir: filepath.Join(cache(t).Dir, "cuda")}, true)
}

// Encoder returns the model folder of the default encoder.
func Encoder(t testing.TB) string {
	t.Helper()
	return installed(t, model.DefaultEncoder)
}

// Generator returns the model folder of the smallest generator.
func Generator(t testing.TB) string {
	t.Helper()
	return installed(t, model.SmallGenerator)
}

// Neovim returns the path of the Neovim that RAGREV_TEST_NVIM names, or else of the
// one that `make test` installed, or else of the one on the PATH.
func Neovim(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("RAGREV_TEST_NVIM"); path != "" {
		return path
	}
	return tool(t, "nvim")
}

func cache(t testing.TB) model.Cache {
	t.Helper()
	if errCacheDir != nil {
		t.Fatalf("%v; set RAGREV_TEST_CACHE to a folder", errCacheDir)
	}
	return model.Cache{Dir: cacheDir}
}

func installed(t testing.TB, name string) string {
	t.Helper()
	dir, err := ensure(t, cache(t), name)
	if err != nil {
		t.Fatalf("install %s for tests: %v", name, err)
	}
	return dir
}

// ensure installs a model unless the converter in this checkout already has:
// a model kept from before a change to the converter would hide its bugs.
func ensure(t testing.TB, c model.Cache, name string) (string, error) {
	want, err := converterHash()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(c.Dir, 0o755); err != nil {
		return "", err
	}
	stamp := filepath.Join(c.Dir, name+".converter")
	lock := flock.New(stamp + ".lock") // go test runs packages side by side
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()

	have, _ := os.ReadFile(stamp)
	if m, ok, _ := c.Lookup(name); ok && m.Err == nil && string(have) == want {
		return m.Dir, nil
	}
	m, err := c.Pull(t.Context(), name, model.PullOptions{Force: true}, progress.New(t.Output()))
	if err != nil {
		return "", err
	}
	return m.Dir, safefile.Write(stamp, []byte(want), 0o644)
}

// converterHash identifies the source of the packages that write a model.
func converterHash() (string, error) {
	if errRootDir != nil {
		return "", errRootDir
	}
	sum := sha256.New()
	for _, pkg := range []string{"convert", "manifest", "onnx"} {
		dir := filepath.Join(rootDir, "internal", "model", pkg)
		entries, err := os.ReadDir(dir)
		if err != nil {
			return "", err
		}
		for _, entry := range entries {
			if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
				source, err := os.ReadFile(filepath.Join(dir, name))
				if err != nil {
					return "", err
				}
				sum.Write(source)
			}
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}
