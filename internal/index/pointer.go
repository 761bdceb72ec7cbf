package index

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ragrev/ragrev-lsp/internal/atomicfile"
)

// format changes whenever the files of a generation, or what goes into them, do.
// An index of another format is built anew from the store.
const format = 2

// The names within the store's folder, and within a generation's.
const (
	rootName    = "index"
	pointerName = "current.json"
	lexicalName = "lexical"
	lessonsName = "lessons.json"
	tableName   = "table"
)

// A pointer names the generation in use. Replacing it is the one step that
// changes what readers see.
type pointer struct {
	Format     int    `json:"format"`
	Generation string `json:"generation"`
	// Revision is that of the store when the generation was built.
	Revision string `json:"revision"`
	Threads  int    `json:"threads"`
	// Dense is the generation's file of vectors, if any, which Encoder made for Embedded threads.
	Dense    string `json:"dense,omitempty"`
	Encoder  string `json:"encoder,omitempty"`
	Embedded int    `json:"embedded,omitempty"`
	// Sizes has the size of each file, by which a truncated one is noticed.
	Sizes map[string]int64 `json:"sizes"`
}

// PointerPath returns the file that changes whenever the store in dir has a new index.
func PointerPath(dir string) string { return filepath.Join(dir, pointerName) }

func (p *pointer) path(dir string, names ...string) string {
	return filepath.Join(append([]string{dir, rootName, p.Generation}, names...)...)
}

// readPointer returns the pointer as saved, and as understood if its generation is whole.
func readPointer(dir string) (raw string, p *pointer, err error) {
	data, err := os.ReadFile(PointerPath(dir))
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	switch {
	case err != nil:
	case p == nil || p.Format != format:
		err = errors.New("it was built by another version")
	case !filepath.IsLocal(p.Generation) || p.Dense != "" && !filepath.IsLocal(p.Dense):
		err = errors.New("it is damaged")
	default:
		err = p.checkSizes(dir)
	}
	if err != nil {
		return string(data), nil, fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	return string(data), p, nil
}

func (p *pointer) checkSizes(dir string) error {
	for name, size := range p.Sizes {
		if info, err := os.Stat(p.path(dir, name)); err != nil || info.Size() != size {
			return fmt.Errorf("its file %s is missing or damaged", name)
		}
	}
	return nil
}

// publish makes the generation the current one, and removes every other.
func (p *pointer) publish(dir string) error {
	p.Sizes = map[string]int64{}
	err := filepath.Walk(p.path(dir), func(path string, info os.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		name, err := filepath.Rel(p.path(dir), path)
		p.Sizes[name] = info.Size()
		return err
	})
	if err != nil {
		return err
	}
	data, _ := json.Marshal(p) // strings and numbers always marshal
	if err := atomicfile.Write(PointerPath(dir), data, 0o644); err != nil {
		return err
	}
	others, err := os.ReadDir(filepath.Join(dir, rootName))
	for _, other := range others {
		if other.Name() != p.Generation {
			// Windows keeps what a server has open; the next build tries again.
			_ = os.RemoveAll(filepath.Join(dir, rootName, other.Name()))
		}
	}
	return err
}
