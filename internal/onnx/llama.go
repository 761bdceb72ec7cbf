package onnx

import (
	"context"
	"fmt"
	"io"
)

// DecoderSignature returns the inputs and outputs of a converted decoder:
//
//	input_ids     int64 [batch, new]   the tokens that the cache lacks
//	last_position int32 [batch]        the position of the last of them
//	total_length  int32 [1]            the tokens in the cache once they are added
//	logits        float [batch, 1, vocab]  for the token after the last
//
// Then come each layer's key and value caches, float [batch, kv heads,
// capacity, head size]. Binding one buffer as both past and present updates it in place.
func DecoderSignature(layers int) Signature {
	sig := Signature{[]string{"input_ids", "last_position", "total_length"}, []string{"logits"}}
	for layer := range layers {
		for _, kind := range []string{"key", "value"} {
			sig.Inputs = append(sig.Inputs, fmt.Sprintf("past.%d.%s", layer, kind))
			sig.Outputs = append(sig.Outputs, fmt.Sprintf("present.%d.%s", layer, kind))
		}
	}
	return sig
}

// Output says where and how Convert writes weights.
type Output struct {
	// Bits is the size of a weight: 4 or 8, or 32 to leave them unquantised.
	Bits int
	// Weights receives the file that must lie beside the graph as WeightsName.
	Weights     io.Writer
	WeightsName string
	// Progress is told how many more bytes of the checkpoint have been read.
	Progress func(bytes int64)
}

// Convert streams the checkpoint's weights to out, and returns the ONNX model
// that uses them. It computes in single precision, for which attention runs on
// the CPU even under CUDA.
func (l *Llama) Convert(ctx context.Context, checkpoint *Checkpoint, out Output) ([]byte, error) {
	if out.Bits != 4 && out.Bits != 8 && out.Bits != 32 {
		return nil, fmt.Errorf("weights cannot have %d bits", out.Bits)
	}
	b := &builder{
		Llama: l, checkpoint: checkpoint, bits: out.Bits, sig: DecoderSignature(l.Layers),
		file: weightFile{ctx: ctx, name: out.WeightsName, w: out.Weights, progress: out.Progress},
	}
	b.build()
	if b.file.err != nil {
		return nil, b.file.err
	}
	return b.model("decoder"), nil
}

type builder struct {
	*Llama
	graph
	checkpoint *Checkpoint
	file       weightFile
	bits       int
	sig        Signature
	cos, sin   string
}

// A matrix is a linear layer's weights, already written: a row for each output.
type matrix struct {
	rows, cols, bits int
	data, scales     extent
}

// A part is one of the checkpoint's layers that are stacked into a matrix.
type part struct {
	name string
	rows int
}

func (b *builder) build() {
	ids := b.declare(graphInput, b.sig.Inputs[0], typeInt64, "batch", "new")
	b.declare(graphInput, b.sig.Inputs[1], typeInt32, "batch")
	b.declare(graphInput, b.sig.Inputs[2], typeInt32, 1)
	logits := b.declare(graphOutput, b.sig.Outputs[0], typeFloat, "batch", 1, b.Vocab)

	cos, sin := b.rotaryTables()
	b.cos = b.external(typeFloat, b.file.floats(cos), b.Positions, b.HeadSize/2)
	b.sin = b.external(typeFloat, b.file.floats(sin), b.Positions, b.HeadSize/2)

	// An error in the vocabulary's matrices goes straight into the logits, so they keep 8 bits.
	vocabBits := max(b.bits, 8)
	table := b.matrix(vocabBits, b.Hidden, part{"model.embed_tokens", b.Vocab})
	x := b.lookUp(table, ids)
	for layer := 0; layer < b.Layers && b.file.err == nil; layer++ {
		name := fmt.Sprintf("model.layers.%d.", layer)
		x = b.op("Add", []string{x, b.attention(b.norm(x, name+"input_layernorm"), name+"self_attn.", layer)})
		x = b.op("Add", []string{x, b.feedForward(b.norm(x, name+"post_attention_layernorm"), name+"mlp.")})
	}
	last := b.norm(b.op("Gather", []string{x, b.int64s(-1)}, intAttr("axis", 1)), "model.norm")
	if !b.tied {
		table = b.matrix(vocabBits, b.Hidden, part{"lm_head", b.Vocab})
	}
	b.node("", "Identity", []string{b.multiply(last, table)}, []string{logits})
}

func (b *builder) attention(x, name string, layer int) string {
	width, kvWidth := b.Heads*b.HeadSize, b.KVHeads*b.HeadSize
	qkv := b.linear(x, b.Hidden, part{name + "q_proj", width}, part{name + "k_proj", kvWidth}, part{name + "v_proj", kvWidth})
	past, present := b.sig.Inputs[3+2*layer:], b.sig.Outputs[1+2*layer:]
	for i := range 2 {
		b.declare(graphInput, past[i], typeFloat, "batch", b.KVHeads, "past", b.HeadSize)
		b.declare(graphOutput, present[i], typeFloat, "batch", b.KVHeads, "present", b.HeadSize)
	}
	out := b.fresh("attention")
	b.node(contrib, "GroupQueryAttention",
		[]string{qkv, "", "", past[0], past[1], b.sig.Inputs[1], b.sig.Inputs[2], b.cos, b.sin},
		[]string{out, present[0], present[1]},
		intAttr("num_heads", b.Heads), intAttr("kv_num_heads", b.KVHeads), intAttr("do_rotary", 1))
	return b.linear(out, width, part{name + "o_proj", b.Hidden})
}

func (b *builder) feedForward(x, name string) string {
	gate := b.linear(x, b.Hidden, part{name + "gate_proj", b.Inner})
	gate = b.op("Mul", []string{gate, b.op("Sigmoid", []string{gate})})
	up := b.linear(x, b.Hidden, part{name + "up_proj", b.Inner})
	return b.linear(b.op("Mul", []string{gate, up}), b.Inner, part{name + "down_proj", b.Hidden})
}

func (b *builder) norm(x, name string) string {
	weight := b.external(typeFloat, b.file.plain(b.find(nil, name+".weight", b.Hidden)), b.Hidden)
	return b.op("SimplifiedLayerNormalization", []string{x, weight}, intAttr("axis", -1), floatAttr("epsilon", b.epsilon), intAttr("stash_type", 1))
}

// linear applies the parts as one layer, with their biases if they have any.
func (b *builder) linear(x string, cols int, parts ...part) string {
	m := b.matrix(b.bits, cols, parts...)
	y := b.multiply(x, m)
	if b.checkpoint.tensors[parts[0].name+".bias"] == nil {
		return y
	}
	var biases []*tensor
	for _, p := range parts {
		biases = b.find(biases, p.name+".bias", p.rows)
	}
	return b.op("Add", []string{y, b.external(typeFloat, b.file.plain(biases), m.rows)})
}

// find appends the named tensor, or records why it cannot.
func (b *builder) find(list []*tensor, name string, shape ...int) []*tensor {
	t, err := b.checkpoint.find(name, shape...)
	if err == nil {
		return append(list, t)
	}
	if b.file.err == nil {
		b.file.err = err
	}
	return list
}

func (b *builder) matrix(bits, cols int, parts ...part) matrix {
	m := matrix{cols: cols, bits: bits}
	var weights []*tensor
	for _, p := range parts {
		weights = b.find(weights, p.name+".weight", p.rows, cols)
		m.rows += p.rows
	}
	if bits == 32 {
		m.data = b.file.plain(weights)
	} else {
		m.data, m.scales = b.file.quantized(weights, bits)
	}
	return m
}

func (b *builder) multiply(x string, m matrix) string {
	if m.bits == 32 {
		return b.op("MatMul", []string{x, b.op("Transpose", []string{b.external(typeFloat, m.data, m.rows, m.cols)})})
	}
	const int8Arithmetic = 4
	blocks := m.cols / blockSize
	codes := b.external(typeUint8, m.data, m.rows, blocks, blockSize*m.bits/8)
	y := b.fresh("MatMulNBits")
	b.node(contrib, "MatMulNBits", []string{x, codes, b.external(typeFloat, m.scales, m.rows, blocks)}, []string{y},
		intAttr("K", m.cols), intAttr("N", m.rows), intAttr("bits", m.bits),
		intAttr("block_size", blockSize), intAttr("accuracy_level", int8Arithmetic))
	return y
}

// lookUp returns the rows of m for ids. It reads the very bytes that multiply
// does, so tied embeddings are stored once.
func (b *builder) lookUp(m matrix, ids string) string {
	if m.bits == 32 {
		return b.op("Gather", []string{b.external(typeFloat, m.data, m.rows, m.cols), ids})
	}
	blocks := m.cols / blockSize
	codes := b.op("Gather", []string{b.external(typeUint8, m.data, m.rows, blocks, blockSize), ids})
	scales := b.op("Gather", []string{b.external(typeFloat, m.scales, m.rows, blocks, 1), ids})
	centred := b.op("Sub", []string{b.op("Cast", []string{codes}, intAttr("to", typeFloat)), b.scalar(128)})
	return b.op("Reshape", []string{b.op("Mul", []string{centred, scales}), b.int64s(0, 0, m.cols)})
}
