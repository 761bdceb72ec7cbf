package infer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/ragrev/ragrev-lsp/internal/manifest"
	"github.com/ragrev/ragrev-lsp/internal/onnx"
)

// chunkTokens is how much of a prompt is read in one run. The next prompt
// reuses only whole chunks, so each position is always computed in a run of
// the same shape, and a draft does not depend on what was asked before it.
const chunkTokens = 64

// A decoder is a decoder-only model in the worker. It implements generate.Model.
type decoder struct {
	*session
	capacity int

	// cache holds each layer's keys and values. The same tensors are a run's
	// past and its present, so the graph extends them in place.
	cache  []ort.Value
	logits []float32
	output ort.Value
	owned  scope

	length int   // positions in the cache
	prompt []int // the tokens at its start that were read as a prompt
}

func newDecoder(s *session, g *manifest.Generator) (*decoder, error) {
	shape := g.Shape
	if !slices.Equal(s.inputs, onnx.DecoderSignature(shape.Layers).Inputs) {
		return nil, errors.New("the generator's graph is not one that this version can run; upgrade ragrev-lsp, or install the model again")
	}
	d := &decoder{session: s, capacity: g.InputTokens + g.OutputTokens, logits: make([]float32, shape.Vocab)}
	d.output = tensor(&d.owned, d.logits, 1, 1, shape.Vocab)
	for range 2 * shape.Layers {
		data := make([]float32, shape.KVHeads*d.capacity*shape.HeadSize)
		d.cache = append(d.cache, tensor(&d.owned, data, 1, shape.KVHeads, d.capacity, shape.HeadSize))
	}
	return d, d.owned.err
}

func (d *decoder) Start(ctx context.Context, prompt []int) ([]float32, error) {
	// The last token is always read again, since its logits are not kept.
	shared := 0
	for shared < min(len(d.prompt), len(prompt)-1) && d.prompt[shared] == prompt[shared] {
		shared++
	}
	d.length = shared - shared%chunkTokens
	d.prompt = d.prompt[:d.length]
	for chunk := range slices.Chunk(prompt[d.length:], chunkTokens) {
		if err := d.extend(ctx, chunk); err != nil {
			return nil, err
		}
		d.prompt = append(d.prompt, chunk...)
	}
	return d.logits, nil
}

func (d *decoder) Next(ctx context.Context, token int) ([]float32, error) {
	return d.logits, d.extend(ctx, []int{token})
}

// extend adds tokens to the cache and leaves the logits that follow them.
func (d *decoder) extend(ctx context.Context, tokens []int) error {
	total := d.length + len(tokens)
	if total > d.capacity {
		return fmt.Errorf("%d tokens are more than the model's budget of %d", total, d.capacity)
	}
	ids := make([]int64, len(tokens))
	for i, token := range tokens {
		ids[i] = int64(token)
	}
	var s scope
	defer s.free()
	inputs := append([]ort.Value{
		tensor(&s, ids, 1, len(ids)),
		tensor(&s, []int32{int32(total - 1)}, 1),
		tensor(&s, []int32{int32(total)}, 1),
	}, d.cache...)
	if s.err != nil {
		return s.err
	}
	if err := d.run(ctx, inputs, append([]ort.Value{d.output}, d.cache...)); err != nil {
		return err
	}
	d.length = total
	return nil
}
