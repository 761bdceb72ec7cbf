package infer

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
)

const (
	// instructionsFile, in a model's folder, has a key, the keys and values of each head, and their CRC-32.
	// It holds nothing of a user's. One with another key, or that is damaged, is written again.
	instructionsFile = "instructions.cache"
	// instructionsVersion is part of the key.
	instructionsVersion = 1
)

// savedInstructions are a decoder's cache for the tokens that every request of a kind starts with. Reading
// a brief's instructions takes a CPU several times as long as loading the model, and a new worker would have to.
type savedInstructions struct {
	path   string
	key    [sha256.Size]byte
	tokens []int
}

func (w *worker) savedInstructions(tokens []int) savedInstructions {
	maskWidth := 0
	if d := w.generator.(*decoder); d.padsMask() {
		maskWidth = d.capacity
	}
	about := fmt.Append(nil, instructionsVersion, w.manifest.Files, w.status.Device, w.status.RuntimeVersion, chunkTokens, maskWidth, tokens)
	return savedInstructions{filepath.Join(w.dir, instructionsFile), sha256.Sum256(about), tokens}
}

// heads yields the part of each head's cache that the instructions fill.
func (s savedInstructions) heads(d *decoder) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for head := range slices.Chunk(d.data, d.capacity*d.headBytes) {
			if !yield(head[:len(s.tokens)*d.headBytes]) {
				return
			}
		}
	}
}

// restore reports whether the decoder's cache now starts with the instructions.
func (s savedInstructions) restore(d *decoder) bool {
	chunks := chunksOf(s.tokens)
	if len(d.chunks) >= len(chunks) && slices.EqualFunc(d.chunks[:len(chunks)], chunks, slices.Equal) {
		return true
	}
	file, err := os.Open(s.path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	nextIs := func(want []byte) bool {
		got := make([]byte, len(want))
		_, err := io.ReadFull(file, got)
		return err == nil && bytes.Equal(got, want)
	}
	if !nextIs(s.key[:]) {
		return false
	}
	d.chunks = nil
	sum := crc32.NewIEEE()
	for head := range s.heads(d) {
		if _, err := io.ReadFull(io.TeeReader(file, sum), head); err != nil {
			return false
		}
	}
	if !nextIs(sum.Sum(nil)) {
		return false
	}
	d.chunks = chunks
	return true
}

// save needs a decoder whose cache starts with the instructions.
func (s savedInstructions) save(d *decoder) error {
	safefile.RemoveLeftovers(s.path)
	return safefile.WriteFunc(s.path, 0o644, func(w io.Writer) error {
		if _, err := w.Write(s.key[:]); err != nil {
			return err
		}
		sum := crc32.NewIEEE()
		for head := range s.heads(d) {
			if _, err := io.MultiWriter(w, sum).Write(head); err != nil {
				return err
			}
		}
		_, err := w.Write(sum.Sum(nil))
		return err
	})
}
