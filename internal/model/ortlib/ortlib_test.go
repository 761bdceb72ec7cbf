package ortlib

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const library = "\x7fELF and so on"

// TestMain lets the test binary stand in for pip and npm.
func TestMain(m *testing.M) {
	archive := os.Getenv("FAKE_PACKAGE")
	if archive == "" {
		os.Exit(m.Run())
	}
	if err := os.Rename(archive, filepath.Base(archive)); err != nil {
		fmt.Println("ERROR: No matching distribution")
		os.Exit(1)
	}
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}

func TestFindOrder(t *testing.T) {
	bin, cache := t.TempDir(), t.TempDir()
	if _, err := find("", bin, cache); !errors.Is(err, ErrNotFound) {
		t.Errorf("with nothing installed: %v", err)
	}
	check := func(setting, path string, origin Origin) {
		t.Helper()
		if lib, err := find(setting, bin, cache); err != nil || lib.Path != path || lib.Origin != origin {
			t.Errorf("got %+v, %v; want %s from the %s", lib, err, path, origin)
		}
	}
	for _, build := range slices.Backward(buildsFor(platform)) {
		check("", write(t, filepath.Join(cache, build.Name(), FileName()), library), FromCache)
	}
	check("", write(t, filepath.Join(bin, FileName()), library), FromBundle)
	own := write(t, filepath.Join(t.TempDir(), "own"), library)
	check(own, own, FromSetting)

	_, err := find(own+".gone", bin, cache)
	wantError(t, err, "does not exist")
	_, err = find(FileName(), bin, cache)
	wantError(t, err, "not a full path")
}

func TestLocate(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	write(t, filepath.Join("release", "lib", "libonnxruntime_providers_shared.so"), library)
	want := write(t, filepath.Join(dir, "release", "lib", "libonnxruntime.so.1.24.1"), library)
	for _, path := range []string{want, "release", filepath.Join("release", "lib")} {
		if got, err := Locate(path); got != want || err != nil {
			t.Errorf("Locate(%s) = %s, %v", path, got, err)
		}
	}
	for path, want := range map[string]string{
		"gone":                     "does not exist",
		".":                        "a folder without",
		write(t, "empty", ""):      "is empty",
		write(t, "notes", "hello"): "not a native library",
	} {
		_, err := Locate(path)
		wantError(t, err, want)
	}
}

func TestWhyThereIsNoSource(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := sources(t.Context(), "darwin/amd64", false)
	wantError(t, err, "no build of ONNX Runtime is published for darwin/amd64")
	wantError(t, err, "Reviews still work without it")
	_, err = sources(t.Context(), "darwin/arm64", true)
	wantError(t, err, "no CUDA build")
	_, err = sources(t.Context(), "linux/amd64", false)
	wantError(t, err, "needs pip or npm")
}

func pack(t *testing.T, tool, name, content string) string {
	t.Helper()
	var archive bytes.Buffer
	files := t.TempDir()
	write(t, filepath.Join(files, name), content)
	var err error
	if tool == "pip" {
		w := zip.NewWriter(&archive)
		err = errors.Join(w.AddFS(os.DirFS(files)), w.Close())
	} else {
		packed := gzip.NewWriter(&archive)
		w := tar.NewWriter(packed)
		err = errors.Join(w.AddFS(os.DirFS(files)), w.Close(), packed.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

func TestFetch(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	pinned := []member{{"capi/lib.1", int64(len(library)), fmt.Sprintf("%x", sha256.Sum256([]byte(library)))}}
	for tool, kind := range map[string]struct{ file, tag string }{"pip": {"p.whl", "any"}, "npm": {"p.tgz", ""}} {
		source := Source{Build{Package: "p", Version: "1", platform: platform, wheelTag: kind.tag, members: pinned}, tool, []string{self}}
		for name, test := range map[string]struct{ archive, err string }{
			"good":        {pack(t, tool, "capi/lib.1", library), ""},
			"tampered":    {pack(t, tool, "capi/lib.1", library+"!"), "does not match its pinned SHA-256"},
			"without it":  {pack(t, tool, "capi/other", library), "is unusable"},
			"no archive":  {"<html>", "is unusable"},
			"unavailable": {"", tool + " could not download p 1: ERROR: No matching distribution"},
		} {
			t.Run(tool+" "+name, func(t *testing.T) {
				archive, dir := filepath.Join(t.TempDir(), kind.file), t.TempDir()
				if test.archive != "" {
					write(t, archive, test.archive)
				}
				t.Setenv("FAKE_PACKAGE", archive)
				err := source.Fetch(t.Context(), dir)
				left, _ := os.ReadDir(dir)
				if test.err != "" {
					if wantError(t, err, test.err); len(left) > 0 {
						t.Errorf("left %v", left)
					}
					return
				}
				if err := errors.Join(err, source.Verify(dir)); err != nil || len(left) != 1 || left[0].Name() != FileName() {
					t.Fatalf("left %v, error %v", left, err)
				}
				write(t, filepath.Join(dir, FileName()), "changed")
				wantError(t, source.Verify(dir), "does not match")
			})
		}
	}
}
