package workspace

import (
	"sync"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
)

// blobPatience is how long git waits for the next blob of a listing to be asked for.
const blobPatience = 2 * time.Second

// A blobReader reads the blobs of one listing through one git process, from any goroutine. An editor keeps a
// listing for hours, so the process ends once each blob has been read, or none has for a while, and starts again if need be.
type blobReader struct {
	mu     sync.Mutex
	reader *git.Reader
	idle   *time.Timer
	// read has those of listed that the running process has given.
	listed, read map[string]bool
}

func newBlobReader(reader *git.Reader) *blobReader {
	return &blobReader{reader: reader, listed: map[string]bool{}, read: map[string]bool{}}
}

// add returns the function that reads a blob, or nil for an empty ID.
func (b *blobReader) add(id string) func() ([]byte, error) {
	if id == "" {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.listed[id] = true
	return func() ([]byte, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		data, err := b.reader.Object(id)
		switch b.read[id] = true; {
		case len(b.read) == len(b.listed):
			b.closeLocked()
		case b.idle == nil:
			b.idle = time.AfterFunc(blobPatience, b.close)
		default:
			b.idle.Reset(blobPatience)
		}
		return data, err
	}
}

func (b *blobReader) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closeLocked()
}

func (b *blobReader) closeLocked() {
	if b.idle != nil {
		b.idle.Stop()
	}
	b.reader.Close()
	clear(b.read)
}

// withPast has a file compared with a blob, unless that is "".
func (b *blobReader) withPast(file File, id string) File {
	file.Past, file.ReadOld = id, b.add(id)
	return file
}

func byPath(changes []git.FileChange) map[string]git.FileChange {
	all := make(map[string]git.FileChange, len(changes))
	for _, c := range changes {
		all[c.Path] = c
	}
	return all
}
