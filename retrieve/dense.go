package retrieve

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"unsafe"

	"github.com/edsrzf/mmap-go"
	"github.com/viterin/vek/vek32"
)

// A dense file is the magic, a row for each document, and a footer. A row is the
// document's ID and its two vectors; the footer is the dimension and the number
// of rows. All is little-endian, as is every platform that the encoder runs on.
const (
	denseMagic = "rgrvden1"
	idSize     = 8
	footerSize = 16
)

// A DenseDocument is a document's two embeddings.
type DenseDocument struct {
	ID            int64
	Method, Lines []float32
}

// A Dense is an exact index of vectors, mapped from a file rather than read.
// It is immutable, and may be searched from several goroutines.
type Dense struct {
	data       mmap.MMap
	dim, count int
}

// WriteDense writes an index for OpenDense. It stops at the first error of the sequence.
func WriteDense(w io.Writer, documents iter.Seq2[DenseDocument, error]) error {
	out := bufio.NewWriter(w) // which keeps its first error for Flush
	_, _ = out.WriteString(denseMagic)
	dim, count := 0, 0
	for d, err := range documents {
		if err != nil {
			return err
		}
		if count == 0 {
			dim = len(d.Method)
		}
		if dim == 0 || len(d.Method) != dim || len(d.Lines) != dim {
			return fmt.Errorf("document %d has vectors of %d and %d numbers, not %d", d.ID, len(d.Method), len(d.Lines), dim)
		}
		for _, value := range []any{d.ID, d.Method, d.Lines} {
			_ = binary.Write(out, binary.LittleEndian, value)
		}
		count++
	}
	_ = binary.Write(out, binary.LittleEndian, []int64{int64(dim), int64(count)})
	return out.Flush()
}

// OpenDense opens a file that WriteDense wrote.
func OpenDense(path string) (*Dense, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("open the dense index %s: %w", path, err)
	}
	if rows := len(data) - len(denseMagic) - footerSize; rows >= 0 && bytes.HasPrefix(data, []byte(denseMagic)) {
		footer := data[len(data)-footerSize:]
		dim, count := binary.LittleEndian.Uint64(footer), binary.LittleEndian.Uint64(footer[8:])
		if dim < 1<<16 && count < 1<<32 && count*(idSize+8*dim) == uint64(rows) && (dim > 0 || count == 0) {
			return &Dense{data, int(dim), int(count)}, nil
		}
	}
	return nil, errors.Join(fmt.Errorf("the dense index %s is damaged", path), data.Unmap())
}

// Close releases the index.
func (d *Dense) Close() error { return d.data.Unmap() }

// Search returns the best k documents by the inner product of their method
// vectors with method, and the best k by that of their line vectors with any
// one of lines. Either may be nil.
func (d *Dense) Search(method []float32, lines [][]float32, k int) (byMethod, byLines []Hit, err error) {
	if d.count == 0 || k <= 0 {
		return nil, nil, nil
	}
	if method != nil && len(method) != d.dim || slices.ContainsFunc(lines, func(v []float32) bool { return len(v) != d.dim }) {
		return nil, nil, fmt.Errorf("the index has vectors of %d numbers and the query does not; they come from different encoders", d.dim)
	}
	for i := range d.count {
		row := d.data[len(denseMagic)+i*(idSize+8*d.dim):]
		id := int64(binary.LittleEndian.Uint64(row))
		vectors := unsafe.Slice((*float32)(unsafe.Pointer(&row[idSize])), 2*d.dim)
		if method != nil {
			byMethod = keep(byMethod, Hit{id, float64(vek32.Dot(method, vectors[:d.dim]))}, k)
		}
		if len(lines) > 0 {
			score := vek32.Dot(lines[0], vectors[d.dim:])
			for _, line := range lines[1:] {
				score = max(score, vek32.Dot(line, vectors[d.dim:]))
			}
			byLines = keep(byLines, Hit{id, float64(score)}, k)
		}
	}
	return byMethod, byLines, nil
}

// keep adds a hit to a sorted list of the best k.
func keep(top []Hit, hit Hit, k int) []Hit {
	if len(top) == k && hit.Score < top[k-1].Score {
		return top
	}
	at, _ := slices.BinarySearchFunc(top, hit, byScore)
	top = slices.Insert(top, at, hit)
	return top[:min(len(top), k)]
}
