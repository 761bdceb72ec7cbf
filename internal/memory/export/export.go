// Package export owns the one file in which a memory travels: it writes a store
// to it, and reads it, from a path or an address, as a source. What it reads is
// untrusted. It knows nothing of indexes.
//
// An export is a skippable Zstandard frame that holds "ragrev-lsp memory", and
// then a Zstandard stream of JSON Lines:
//
//	{"version": 1}
//	{"stub": {"path": …, "text": …}}
//	{"thread": …, "file": …, "merged_file": …, "world": …, "vectors": …}
//	{"addition": …, "file": …, "world": …}
//	{"drop_stubs": true}
//	{"repository": {"version": 1, "commit": …, "lessons": …}}
//	{"end": true}
//
// The additions of one change follow each other. Vectors are little-endian
// float32 in base64, with the encoder's ID. A file is a list of steps
// {"keep": BYTES, "drop": BYTES, "add": TEXT} from the last file with the same
// base name, or from nothing if there is none. All such files are dropped once
// they exceed 128 MiB. A stub's text is written in the same way, but from the stubs
// alone, and a world lists stubs by number. The repository is a store.Reading, which has a version
// of its own. A reader ignores fields and lines that it does not know.
package export

import (
	"errors"
	"path"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

const (
	// Version is the newest format this program reads, and the one it writes. A
	// field or a kind of line that older programs may ignore needs no new version.
	Version = 1
	// Extension is how the address of an export ends.
	Extension = ".ragrev"

	// magic is a Zstandard frame that decompressors skip. JSON Lines follow, compressed.
	magic = "\x50\x2a\x4d\x18\x12\x00\x00\x00ragrev-lsp memory\n"

	maxLine = 32 << 20
	// maxHeld is how much text a codec remembers. It is part of the format.
	maxHeld = 128 << 20
)

// A line is the header, a stub, a thread, an addition, a drop of the stubs, a repository or the end.
type line struct {
	Version int `json:"version,omitempty"`

	// Thread and Addition have no files of their own: those are File and MergedFile.
	Thread     *thread.Thread   `json:"thread,omitempty"`
	Addition   *thread.Addition `json:"addition,omitempty"`
	File       *[]diff.Step     `json:"file,omitempty"`
	MergedFile *[]diff.Step     `json:"merged_file,omitempty"`
	Vectors    *vectors         `json:"vectors,omitempty"`
	World      *world           `json:"world,omitempty"`

	Stub      *stubLine `json:"stub,omitempty"`
	DropStubs bool      `json:"drop_stubs,omitempty"`

	Repository *store.Reading `json:"repository,omitempty"`

	End bool `json:"end,omitempty"`
}

// vectors are little-endian float32.
type vectors struct {
	Encoder string `json:"encoder"`
	Method  []byte `json:"method"`
	Lines   []byte `json:"lines"`
}

// A codec writes each file as its edits from the last one of the same base
// name, since a history holds thousands of versions of the same files.
type codec struct {
	last map[string]string
	held int
}

func (c *codec) encode(filePath, content string) *[]diff.Step {
	if content == "" {
		return nil
	}
	name := path.Base(filePath)
	edits := append([]diff.Step{}, diff.Steps(c.last[name], content)...) // not nil, which would read as no file
	c.hold(name, content)
	return &edits
}

func (c *codec) decode(filePath string, edits *[]diff.Step) (string, error) {
	if edits == nil {
		return "", nil
	}
	name := path.Base(filePath)
	content, ok := diff.Apply(c.last[name], *edits)
	if !ok || len(content) > maxLine {
		return "", errors.New("its edits do not fit the file before it")
	}
	c.hold(name, content)
	return content, nil
}

func (c *codec) hold(name, content string) {
	const overhead = 64 // of an entry, so that many small ones count too
	if c.last == nil || c.held > maxHeld {
		c.last, c.held = map[string]string{}, 0
	}
	if old, ok := c.last[name]; ok {
		c.held -= len(old)
	} else {
		c.held += len(name) + overhead
	}
	c.last[name] = content
	c.held += len(content)
}
