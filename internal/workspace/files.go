package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/text"
)

// maxRead is one byte past the largest Java file that is parsed, saved as UTF-16.
const maxRead = 8<<20 + 3

// A File is a Java file to review.
type File struct {
	// Path is relative to the root, with slashes.
	Path string
	// Named says that the user asked for this very file.
	Named bool
	// Read returns its bytes. It may be called from any goroutine.
	Read func() ([]byte, error)
	// ReadOld returns the bytes to compare with. It is nil if all lines count.
	ReadOld func() ([]byte, error)
}

// Files lists the named files, and the Java files below the named folders.
func (w *Workspace) Files(paths []string) ([]File, error) {
	var files []File
	seen := map[string]bool{}
	add := func(path string, named bool) {
		if rel := w.Rel(path); !seen[rel] {
			seen[rel] = true
			files = append(files, File{Path: rel, Named: named, Read: func() ([]byte, error) { return readFile(path) }})
		}
	}
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", root, cause(err))
		}
		if !info.IsDir() {
			add(root, true)
			continue
		}
		// The separator makes the walk follow a link that the user named.
		err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				files = append(files, File{Path: w.Rel(path), Read: func() ([]byte, error) { return nil, cause(err) }})
			case entry.IsDir() && strings.HasPrefix(entry.Name(), ".") && filepath.Clean(path) != filepath.Clean(root):
				return fs.SkipDir
			case !entry.IsDir() && IsJava(path):
				add(path, false)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, cause(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxRead))
	return data, cause(err)
}

// cause strips the operation and path from an error, for a caller that names the file itself.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// Decode reads a file's text.
func (f File) Decode() (string, text.Encoding, error) {
	data, err := f.Read()
	if err != nil {
		return "", text.Encoding{}, err
	}
	return text.Decode(data)
}
