package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/ragrev/ragrev-lsp/generate"
	"github.com/ragrev/ragrev-lsp/internal/manifest"
	"github.com/ragrev/ragrev-lsp/internal/onnx"
)

// chunkTokens is how much of a prompt is read in one run. The next prompt
// reuses only whole chunks, so each position is always computed in a run of
// the same shape, and a draft does not depend on what was asked before it.
const chunkTokens = 64

var errUnknownGraph = errors.New("the generator's graph is not one that this version can run; upgrade ragrev-lsp, or install the model again")

// A decoder is a decoder-only model in the worker. It implements generate.BeamModel.
type decoder struct {
	*session
	*batch       // of one sequence
	shape        manifest.Shape
	outputTokens int
	prompt       []int // the tokens at the start of the cache that were read as a prompt

	// beams holds the answers of a search, each after its own copy of the prompt.
	beams *batch
}

// A batch is the state of some sequences of equal length.
type batch struct {
	rows, capacity, length int
	// cache holds each layer's keys and values, in data. The same tensors are a
	// run's past and its present, so the graph extends them in place.
	cache        []ort.Value
	data, logits []float32
	output       ort.Value
	owned        scope
}

func newBatch(shape manifest.Shape, rows, capacity int) *batch {
	b := &batch{rows: rows, capacity: capacity, logits: make([]float32, rows*shape.Vocab)}
	b.data = make([]float32, 2*shape.Layers*rows*shape.KVHeads*capacity*shape.HeadSize)
	b.output = tensor(&b.owned, b.logits, rows, 1, shape.Vocab)
	b.cache = cacheTensors(&b.owned, b.data, shape, rows, capacity)
	return b
}

// cacheTensors cuts data into each layer's keys and values.
func cacheTensors(s *scope, data []float32, shape manifest.Shape, rows, positions int) (cache []ort.Value) {
	for part := range slices.Chunk(data, len(data)/(2*shape.Layers)) {
		cache = append(cache, tensor(s, part, rows, shape.KVHeads, positions, shape.HeadSize))
	}
	return cache
}

func newDecoder(s *session, g *manifest.Generator) (*decoder, error) {
	if !slices.Equal(s.inputs, onnx.DecoderSignature(g.Shape.Layers).Inputs) {
		return nil, errUnknownGraph
	}
	d := &decoder{session: s, batch: newBatch(g.Shape, 1, g.InputTokens+g.OutputTokens), shape: g.Shape, outputTokens: g.OutputTokens}
	return d, d.owned.err
}

func (d *decoder) free() {
	d.dropBeams()
	d.owned.free()
}

func (d *decoder) dropBeams() {
	if d.beams != nil {
		d.beams.owned.free()
		d.beams = nil
	}
}

func (d *decoder) Start(ctx context.Context, prompt []int) ([]float32, error) {
	d.dropBeams()
	// The last token is always read again, since its logits are not kept.
	shared := 0
	for shared < min(len(d.prompt), len(prompt)-1) && d.prompt[shared] == prompt[shared] {
		shared++
	}
	d.length = shared - shared%chunkTokens
	d.prompt = d.prompt[:d.length]
	for chunk := range slices.Chunk(prompt[d.length:], chunkTokens) {
		if err := d.extend(ctx, d.batch, chunk); err != nil {
			return nil, err
		}
		d.prompt = append(d.prompt, chunk...)
	}
	return d.logits, nil
}

func (d *decoder) Next(ctx context.Context, token int) ([]float32, error) {
	return d.logits, d.extend(ctx, d.batch, []int{token})
}

func (d *decoder) Branch(ctx context.Context, parents, tokens []int) ([]float32, error) {
	if old := cmp.Or(d.beams, d.batch); d.beams == nil || old.rows != len(parents) {
		wider := newBatch(d.shape, len(parents), len(d.prompt)+d.outputTokens)
		wider.length = old.length
		d.copyRows(wider, old, parents, 0)
		d.dropBeams()
		d.beams = wider
	} else {
		d.copyRows(old, old, parents, len(d.prompt))
	}
	if err := d.extend(ctx, d.beams, tokens); err != nil {
		return nil, err
	}
	for row := range slices.Chunk(d.beams.logits, d.shape.Vocab) {
		generate.LogSoftmax(row)
	}
	return d.beams.logits, nil
}

// copyRows gives each row of dst the cache of its parent in src, from a position on. The two may be one batch.
func (d *decoder) copyRows(dst, src *batch, parents []int, from int) {
	size := (src.length - from) * d.shape.HeadSize
	at := func(b *batch, part, row, head int) []float32 {
		return b.data[(((part*b.rows+row)*d.shape.KVHeads+head)*b.capacity+from)*d.shape.HeadSize:][:size]
	}
	saved := make([]float32, len(parents)*size)
	for part := range 2 * d.shape.Layers {
		for head := range d.shape.KVHeads {
			for row, parent := range parents {
				copy(saved[row*size:], at(src, part, parent, head))
			}
			for row := range parents {
				copy(at(dst, part, row, head), saved[row*size:])
			}
		}
	}
}

// extend adds an equal share of tokens to each row, and leaves the logits that follow them.
func (d *decoder) extend(ctx context.Context, b *batch, tokens []int) error {
	total := b.length + len(tokens)/b.rows
	if total > b.capacity {
		return fmt.Errorf("%d tokens are more than the model's budget of %d", total, b.capacity)
	}
	var s scope
	defer s.free()
	inputs := append([]ort.Value{
		tensor(&s, int64s(tokens), b.rows, len(tokens)/b.rows),
		tensor(&s, slices.Repeat([]int32{int32(total - 1)}, b.rows), b.rows),
		tensor(&s, []int32{int32(total)}, 1),
	}, b.cache...)
	if err := cmp.Or(s.err, b.owned.err); err != nil {
		return err
	}
	if err := d.run(ctx, inputs, append([]ort.Value{b.output}, b.cache...)); err != nil {
		return err
	}
	b.length = total
	return nil
}

func int64s(values []int) []int64 {
	wide := make([]int64, len(values))
	for i, v := range values {
		wide[i] = int64(v)
	}
	return wide
}
