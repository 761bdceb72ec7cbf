// Package safefile replaces files so that a reader, or the next run after a
// crash, sees either the old content or the new and never a part of it. It
// also locks files, so that there is one writer at a time.
package safefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

// Write replaces the file at path with data.
func Write(path string, data []byte, perm fs.FileMode) error {
	return WriteFunc(path, perm, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// WriteFunc replaces the file at path with what write produces. If write
// fails, the old file is left as it was.
func WriteFunc(path string, perm fs.FileMode, write func(io.Writer) error) error {
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.tmp")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, Cause(err)) // the temporary name would only confuse
	}
	err = write(temp)
	if err == nil {
		err = errors.Join(temp.Chmod(perm), temp.Sync())
	}
	if err = errors.Join(err, temp.Close()); err == nil {
		err = robustio.Rename(temp.Name(), path) // Windows refuses while another program reads either file
	}
	if err != nil {
		_ = os.Remove(temp.Name())
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// RemoveLeftovers removes the temporary files of writes to some paths that were
// killed. It would make one that is still running fail.
func RemoveLeftovers(paths ...string) {
	names := map[string]map[string]bool{} // by folder
	for _, path := range paths {
		dir := filepath.Dir(path)
		if names[dir] == nil {
			names[dir] = map[string]bool{}
		}
		names[dir]["."+filepath.Base(path)+"."] = true
	}
	for dir, isWritten := range names {
		entries, _ := os.ReadDir(dir) // the write that follows says what is wrong
		for _, entry := range entries {
			numbered, isTemporary := strings.CutSuffix(entry.Name(), ".tmp")
			if name := strings.TrimRight(numbered, "0123456789"); isTemporary && name != numbered && isWritten[name] {
				_ = os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
	}
}

// RemoveOlder removes the files of a folder, which need not exist, that were last changed longer ago than some age.
func RemoveOlder(dir string, age time.Duration) {
	entries, _ := os.ReadDir(dir) // there may be none
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // the next run tries again
		}
	}
}

// Cause strips the operation and path from an error, for a caller that names the file itself.
func Cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
