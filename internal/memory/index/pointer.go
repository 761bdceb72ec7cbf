package index

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
)

// format changes whenever the files of a generation do, or the parser in javaparse reads code otherwise.
// An index of another format is built anew from the store.
const format = 7

// The names within the store's folder, and within a generation's.
const (
	rootName       = "index"
	pointerName    = "current.json"
	lexicalName    = "lexical"
	basisName      = "basis.json"
	lessonsName    = "lessons.json"
	precedentsName = "precedents"
	tableName      = "table"
)

// A pointer names the generation in use. Replacing it is the one step that
// changes what readers see.
type pointer struct {
	Format     int    `json:"format"`
	Generation string `json:"generation"`
	// Revision is that of the store when the generation was built.
	Revision string `json:"revision"`
	Threads  int    `json:"threads"`
	// Miner is the digest of the code that learned its lessons.
	Miner string `json:"miner"`
	// KeepsLessons says that those are an earlier generation's, of an earlier revision.
	KeepsLessons bool `json:"keeps_lessons,omitempty"`
	// Dense is the generation's file of vectors, if any, which Encoder made for Embedded threads.
	Dense    string `json:"dense,omitempty"`
	Encoder  string `json:"encoder,omitempty"`
	Embedded int    `json:"embedded,omitempty"`
	// Reading is the generation's file of what was learned from a repository, if any.
	Reading string `json:"reading,omitempty"`
	// Files are by their paths in the generation, with slashes.
	Files map[string]file `json:"files"`
}

// A file is what shows that one is damaged.
type file struct {
	Size int64  `json:"size"`
	CRC  uint32 `json:"crc32"`
}

// PointerPath returns the file that changes whenever the store in dir has a new index.
func PointerPath(dir string) string { return filepath.Join(dir, pointerName) }

func (p *pointer) path(dir string, names ...string) string {
	return filepath.Join(append([]string{dir, rootName, p.Generation}, names...)...)
}

// readPointer returns the pointer as saved, and as understood if no file of its generation is missing or cut short.
func readPointer(dir string) (raw string, p *pointer, err error) {
	data, err := robustio.ReadFile(PointerPath(dir)) // Windows refuses while it is being replaced
	if err == nil {
		p, err = parsePointer(data)
	}
	if err == nil {
		err = p.checkSizes(dir)
	}
	if err != nil {
		return string(data), nil, fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	return string(data), p, nil
}

func parsePointer(data []byte) (p *pointer, err error) {
	if err := json.Unmarshal(data, &p); err != nil {
		return nil, err
	} else if p == nil || p.Format != format {
		return nil, ErrOtherVersion
	}
	// Files are removed by these names.
	names, needed := append(slices.Collect(maps.Keys(p.Files)), p.Generation), []string{lessonsName, precedentsName, tableName, cmp.Or(p.Dense, tableName), cmp.Or(p.Reading, tableName)}
	if slices.ContainsFunc(names, func(name string) bool { return !filepath.IsLocal(name) || filepath.Clean(name) == "." }) ||
		slices.ContainsFunc(needed, func(name string) bool { _, listed := p.Files[name]; return !listed }) {
		return nil, errors.New("it is damaged")
	}
	return p, nil
}

func damaged(name string) error { return fmt.Errorf("its file %s is missing or damaged", name) }

func (p *pointer) checkSizes(dir string) error {
	for name, want := range p.Files {
		if info, err := os.Stat(p.path(dir, name)); err != nil || info.Size() != want.Size {
			return damaged(name)
		}
	}
	return nil
}

// verify reads the whole generation, which a reader has no time for.
func (p *pointer) verify(dir string) error {
	for name, want := range p.Files {
		if got, err := measure(p.path(dir, name)); err != nil || got != want {
			return damaged(name)
		}
	}
	return nil
}

func measure(path string) (file, error) {
	in, err := os.Open(path)
	if err != nil {
		return file{}, err
	}
	defer in.Close()
	sum := crc32.NewIEEE()
	size, err := io.Copy(sum, in)
	return file{size, sum.Sum32()}, err
}

// record lists a new file of the generation, or those of a folder.
func (p *pointer) record(dir, name string) error {
	return filepath.WalkDir(p.path(dir, name), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, err := filepath.Rel(p.path(dir), path)
		if err == nil {
			p.Files[filepath.ToSlash(name)], err = measure(path)
		}
		return err
	})
}

// publish makes the generation the current one.
func (p *pointer) publish(dir string) error {
	data, _ := json.Marshal(p) // strings and numbers always marshal
	return safefile.Write(PointerPath(dir), data, 0o644)
}

// sweep removes all that the pointer does not name: earlier generations, and what a
// failed or killed build left. Windows keeps what a server has open; the next sweep tries again.
func sweep(dir string) {
	safefile.RemoveLeftovers(PointerPath(dir))
	data, err := os.ReadFile(PointerPath(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return
	}
	p, err := parsePointer(data)
	if err != nil {
		p = &pointer{}
	}
	removeUnless(filepath.Join(dir, rootName), func(name string) bool { return name == p.Generation })
	removeUnless(p.path(dir), func(name string) bool { _, listed := p.Files[name]; return listed || name == lexicalName })
}

func removeUnless(dir string, keep func(name string) bool) {
	entries, _ := os.ReadDir(dir) // there may be none
	for _, entry := range entries {
		if !keep(entry.Name()) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// RemoveSuperseded makes sure that no generation but the current one is left,
// which Update only tries. Windows keeps a file for as long as a server has it
// open, so this waits a little for servers to move on. The caller holds the store's lock.
func RemoveSuperseded(dir string) error {
	_, p, err := readPointer(dir)
	if err != nil {
		return err
	}
	generations, err := os.ReadDir(filepath.Join(dir, rootName))
	for _, generation := range generations {
		if generation.Name() == p.Generation {
			continue
		}
		if err := robustio.RemoveAll(filepath.Join(dir, rootName, generation.Name())); err != nil {
			return fmt.Errorf("%w; close editors that are using it", err)
		}
	}
	return err
}
