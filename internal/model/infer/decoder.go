package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/ragrev/ragrev-lsp/generate"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
	"github.com/ragrev/ragrev-lsp/internal/model/onnx"
)

// chunkTokens is how much of a prompt is read in one run. The next prompt
// reuses only whole chunks, so each position is always computed in a run of
// the same shape, and a draft does not depend on what was asked before it.
const chunkTokens = 256

var errUnknownGraph = errors.New("the generator's graph is not one that this version can run; upgrade ragrev-lsp, or install the model again with `ragrev-lsp model pull --force`")

// A decoder is a decoder-only model in the worker. It implements
// generate.BeamModel, generate.SpeculativeModel and constrain.Model.
type decoder struct {
	*session
	*batch       // of one sequence
	shape        manifest.Shape
	outputTokens int
	// draftTokens is the capacity that a draft needs.
	draftTokens int
	// opening is how many tokens the prompts of all drafts start with.
	opening int
	// chunks holds the tokens at the start of the cache that were read as a prompt, run by run.
	chunks     [][]int
	tokensRead int

	// beams holds the answers of a search, each after its own copy of the prompt.
	beams *batch

	// genAI is nil for a converted model. Other graphs give more logits than are wanted, in one of the two buffers.
	genAI     *manifest.GenAI
	allLogits []float32
	allHalves []byte
}

// A batch is the state of some sequences of equal length.
type batch struct {
	rows, capacity, length int
	// cache holds each layer's keys and values, in data. The same tensors are a
	// run's past and its present, so on the CPU the graph extends them in place.
	// The binding has no tensor in a GPU's memory, even in v1.38, so there they are copied both ways.
	cache []ort.Value
	data  []byte
	// headBytes is the size of one head's key or value for one token.
	headBytes int
	logits    []float32
	owned     scope
}

func (d *decoder) newBatch(rows, capacity int) *batch {
	elem, size := ort.TensorElementDataType(ort.TensorElementDataTypeFloat), 4
	if d.half {
		elem, size = ort.TensorElementDataTypeFloat16, 2
	}
	b := &batch{rows: rows, capacity: capacity, headBytes: size * d.shape.HeadSize}
	b.data = make([]byte, 2*d.shape.Layers*rows*d.shape.KVHeads*capacity*b.headBytes)
	for part := range slices.Chunk(b.data, len(b.data)/(2*d.shape.Layers)) {
		b.owned.keep(ort.NewCustomDataTensor(int64s([]int{rows, d.shape.KVHeads, capacity, d.shape.HeadSize}), part, elem))
	}
	b.cache = b.owned.values
	return b
}

func newDecoder(s *session, g *manifest.Generator, opening int) (*decoder, error) {
	if g.GenAI == nil && !slices.Equal(s.inputs, onnx.DecoderSignature(g.Shape.Layers).Inputs) {
		return nil, errUnknownGraph
	}
	d := &decoder{session: s, shape: g.Shape, outputTokens: g.OutputTokens, draftTokens: g.InputTokens + g.OutputTokens, opening: opening, genAI: g.GenAI}
	d.batch = d.newBatch(1, d.draftTokens)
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

// padsMask reports whether what the model computes depends on the capacity of its cache.
func (d *decoder) padsMask() bool { return d.genAI != nil && d.genAI.PadsMask }

// reserve makes the cache hold some tokens, and keeps the chunks of the last prompt that fit. It shrinks
// only where spare room costs something: on a GPU, where all of it is copied in each run, and with a padded mask.
func (d *decoder) reserve(tokens int) {
	tokens = max(tokens, d.draftTokens)
	if tokens == d.capacity || tokens < d.capacity && d.device == manifest.CPU && !d.padsMask() {
		return
	}
	if d.padsMask() {
		d.chunks = nil
	}
	for d.promptLength() > tokens {
		d.chunks = d.chunks[:len(d.chunks)-1]
	}
	old := d.batch
	old.length, d.batch = d.promptLength(), d.newBatch(1, tokens)
	d.copyRows(d.batch, old, []int{0}, 0)
	old.owned.free()
	debug.FreeOSMemory() // a large model's cache takes gigabytes
}

func (d *decoder) promptLength() (n int) {
	for _, chunk := range d.chunks {
		n += len(chunk)
	}
	return n
}

func (d *decoder) Start(ctx context.Context, prompt []int) ([]float32, error) {
	d.reserve(d.draftTokens)
	return d.readPrompt(ctx, prompt, d.opening)
}

// chunksOf cuts a copy of a prompt. A chunk ends after each of the openings, which are lengths in rising order.
func chunksOf(prompt []int, openings ...int) (chunks [][]int) {
	prompt, from := slices.Clone(prompt), 0
	for _, end := range append(slices.Clip(openings), len(prompt)) {
		end = min(end, len(prompt))
		chunks, from = slices.AppendSeq(chunks, slices.Chunk(prompt[from:end], chunkTokens)), end
	}
	return chunks
}

// readPrompt begins a new sequence. The openings are the lengths at which other prompts are likely to part from it.
func (d *decoder) readPrompt(ctx context.Context, prompt []int, openings ...int) ([]float32, error) {
	d.dropBeams()
	chunks := chunksOf(prompt, openings...)
	// The last chunk is always read again, since its logits are not kept.
	shared := 0
	for shared < min(len(d.chunks), len(chunks)-1) && slices.Equal(d.chunks[shared], chunks[shared]) {
		shared++
	}
	d.chunks = d.chunks[:shared]
	d.length = d.promptLength()
	for _, chunk := range chunks[shared:] {
		if err := d.extend(ctx, d.batch, chunk, 1); err != nil {
			return nil, err
		}
		d.chunks = append(d.chunks, chunk)
	}
	return d.logits, nil
}

func (d *decoder) Next(ctx context.Context, token int) ([]float32, error) {
	return d.Append(ctx, []int{token})
}

func (d *decoder) Append(ctx context.Context, tokens []int) ([]float32, error) {
	return d.Read(ctx, tokens, len(tokens))
}

func (d *decoder) Read(ctx context.Context, tokens []int, count int) ([]float32, error) {
	err := d.extend(ctx, d.batch, tokens, count)
	return d.logits, err
}

func (d *decoder) Drop(tokens int) { d.length -= tokens }

func (d *decoder) Branch(ctx context.Context, parents, tokens []int) ([]float32, error) {
	if old := cmp.Or(d.beams, d.batch); d.beams == nil || old.rows != len(parents) {
		capacity := d.promptLength() + d.outputTokens
		if d.padsMask() {
			capacity = d.capacity
		}
		wider := d.newBatch(len(parents), capacity)
		wider.length = old.length
		d.copyRows(wider, old, parents, 0)
		d.dropBeams()
		d.beams = wider
	} else {
		d.copyRows(old, old, parents, d.promptLength())
	}
	if err := d.extend(ctx, d.beams, tokens, 1); err != nil {
		return nil, err
	}
	for row := range slices.Chunk(d.beams.logits, d.shape.Vocab) {
		generate.LogSoftmax(row)
	}
	return d.beams.logits, nil
}

// copyRows gives each row of dst the cache of its parent in src, from a position on. The two may be one batch.
func (d *decoder) copyRows(dst, src *batch, parents []int, from int) {
	size := (src.length - from) * src.headBytes
	at := func(b *batch, part, row, head int) []byte {
		return b.data[(((part*b.rows+row)*d.shape.KVHeads+head)*b.capacity+from)*b.headBytes:][:size]
	}
	saved := make([]byte, len(parents)*size)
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

// extend adds an equal share of tokens to each row, and leaves the logits
// that follow each of the last count of them.
func (d *decoder) extend(ctx context.Context, b *batch, tokens []int, count int) error {
	total := b.length + len(tokens)/b.rows
	if total > b.capacity {
		return fmt.Errorf("%d tokens are more than the model's budget of %d", total, b.capacity)
	}
	b.logits = resize(b.logits, b.rows*count*d.shape.Vocab)
	run := d.runConverted
	if d.genAI != nil {
		run = d.runGenAI
	}
	if err := run(ctx, b, tokens, count); err != nil {
		return err
	}
	b.length, d.tokensRead = total, d.tokensRead+len(tokens)
	return nil
}

// runConverted writes the tokens into the batch's cache, and fills its logits.
func (d *decoder) runConverted(ctx context.Context, b *batch, tokens []int, count int) error {
	share := len(tokens) / b.rows
	total := b.length + share
	scored := make([]int64, count)
	for i := range scored {
		scored[i] = int64(share - count + i)
	}
	var s scope
	defer s.free()
	inputs := append([]ort.Value{
		tensor(&s, int64s(tokens), b.rows, share),
		tensor(&s, slices.Repeat([]int32{int32(total - 1)}, b.rows), b.rows),
		tensor(&s, []int32{int32(total)}, 1),
		tensor(&s, scored, count),
	}, b.cache...)
	output := tensor(&s, b.logits, b.rows, count, d.shape.Vocab)
	if err := cmp.Or(s.err, b.owned.err); err != nil {
		return err
	}
	return d.run(ctx, inputs, append([]ort.Value{output}, b.cache...))
}

// openingTokens returns how many tokens two prompts share that have nothing else in common.
func openingTokens(tok generate.Tokenizer, config generate.Config) int {
	// A budget that is too small gives no prompt, and its error comes with the first draft.
	bare, _ := generate.BuildPrompt(tok, config, "a", nil)
	full, _ := generate.BuildPrompt(tok, config, "b", []generate.Exemplar{{Code: "c", Comment: "d"}})
	return commonPrefix(bare.Tokens, full.Tokens)
}

func commonPrefix(a, b []int) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func int64s(values []int) []int64 {
	wide := make([]int64, len(values))
	for i, v := range values {
		wide[i] = int64(v)
	}
	return wide
}
