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

// A dense file is the magic, a centre for each of the two kinds of vector,
// blocks of up to blockRows documents, and a footer with the dimension and the
// number of documents. A block has its IDs and then a column for each kind. All
// is little-endian, as is every platform that the encoder runs on.
const (
	denseMagic = "rgrvden2"
	blockRows  = 256
	footerSize = 16
)

// The kinds of vector.
const (
	ofMethod = iota
	ofLines
	kinds
)

// A column holds one kind of vector for a block. Codes are the vectors less the
// centre, in 8 bits: some encoders put all texts so close together that little
// would be left of their differences otherwise. A bias is the product of the centre and that difference.
type column struct {
	scales, biases []float32
	codes          []int8
	vectors        []float32
}

// A DenseDocument is a document's two embeddings.
type DenseDocument struct {
	ID            int64
	Method, Lines []float32
}

// A Dense is an index of vectors, mapped from a file rather than read.
// It is immutable, and may be searched from several goroutines.
type Dense struct {
	data       mmap.MMap
	dim, count int
}

// WriteDense writes an index for OpenDense. It stops at the first error of the sequence.
func WriteDense(w io.Writer, documents iter.Seq2[DenseDocument, error]) error {
	out := denseWriter{Writer: bufio.NewWriter(w)} // which keeps its first error for Flush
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
		out.ids = append(out.ids, d.ID)
		out.vectors[ofMethod], out.vectors[ofLines] = append(out.vectors[ofMethod], d.Method...), append(out.vectors[ofLines], d.Lines...)
		if count++; len(out.ids) == blockRows {
			out.endBlock(dim)
		}
	}
	if len(out.ids) > 0 {
		out.endBlock(dim)
	}
	put(out, []int64{int64(dim), int64(count)})
	return out.Flush()
}

type denseWriter struct {
	*bufio.Writer
	ids              []int64
	vectors, centres [kinds][]float32
}

// endBlock writes the pending documents. The centres are the means of the first block.
func (w *denseWriter) endBlock(dim int) {
	for kind, vectors := range w.vectors {
		if w.centres[kind] == nil {
			w.centres[kind] = make([]float32, dim)
			for vector := range slices.Chunk(vectors, dim) {
				vek32.Add_Inplace(w.centres[kind], vector)
			}
			vek32.DivNumber_Inplace(w.centres[kind], float32(len(w.ids)))
			put(w, w.centres[kind])
		}
	}
	put(w, w.ids)
	width := padded(dim)
	for kind, centre := range w.centres {
		c := column{codes: make([]int8, len(w.ids)*width)}
		for i := range w.ids {
			vector := w.vectors[kind][i*dim:][:dim]
			c.scales = append(c.scales, quantise(c.codes[i*width:][:width], vector, centre))
			c.biases = append(c.biases, vek32.Dot(centre, vek32.Sub(vector, centre)))
		}
		put(w, c.scales)
		put(w, c.biases)
		put(w, c.codes)
		put(w, w.vectors[kind])
		w.vectors[kind] = w.vectors[kind][:0]
	}
	w.ids = w.ids[:0]
}

type number interface{ int8 | int64 | float32 }

func put[T number](w io.Writer, values []T) {
	_, _ = w.Write(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)*int(unsafe.Sizeof(values[0]))))
}

// take returns the first n values of some data, and moves past them.
func take[T number](data *[]byte, n int) []T {
	first := (*T)(unsafe.Pointer(&(*data)[0]))
	*data = (*data)[n*int(unsafe.Sizeof(*first)):]
	return unsafe.Slice(first, n)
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
	if len(data) >= len(denseMagic)+footerSize && bytes.HasPrefix(data, []byte(denseMagic)) {
		footer := data[len(data)-footerSize:]
		dim, count := binary.LittleEndian.Uint64(footer), binary.LittleEndian.Uint64(footer[8:])
		d := &Dense{data, int(dim), int(count)}
		if dim < 1<<16 && count < 1<<32 && (dim > 0) == (count > 0) && d.offset(d.count)+footerSize == len(data) {
			return d, nil
		}
	}
	return nil, errors.Join(fmt.Errorf("the dense index %s is damaged", path), data.Unmap())
}

// Close releases the index.
func (d *Dense) Close() error { return d.data.Unmap() }

// offset returns the size of the file up to the end of a block with some number of documents so far.
func (d *Dense) offset(documents int) int {
	return len(denseMagic) + kinds*4*d.dim + documents*(8+kinds*(4+4+padded(d.dim)+4*d.dim))
}

func (d *Dense) centre(kind int) []float32 {
	data := d.data[len(denseMagic)+kind*4*d.dim:]
	return take[float32]((*[]byte)(&data), d.dim)
}

func (d *Dense) block(number, kind int) (ids []int64, c column) {
	n := min(blockRows, d.count-number*blockRows)
	data := []byte(d.data[d.offset(number*blockRows):])
	ids = take[int64](&data, n)
	for range kind + 1 {
		c = column{take[float32](&data, n), take[float32](&data, n), take[int8](&data, n*padded(d.dim)), take[float32](&data, n*d.dim)}
	}
	return ids, c
}
