package onnx

import (
	"context"
	"fmt"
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
	return Signature{
		cacheNames([]string{"input_ids", "last_position", "total_length"}, "past", layers),
		cacheNames([]string{"logits"}, "present", layers),
	}
}

// Convert streams the checkpoint's weights to out, and returns the ONNX model
// that uses them. It computes in single precision, for which attention runs on
// the CPU even under CUDA.
func (l *Llama) Convert(ctx context.Context, checkpoint *Checkpoint, out Output) (Graphs, error) {
	base, err := newBuilder(ctx, checkpoint, out)
	if err != nil {
		return Graphs{}, err
	}
	b := &llamaBuilder{Llama: l, builder: base, sig: DecoderSignature(l.Layers)}
	b.build()
	return Graphs{Main: b.model("decoder")}, b.file.err
}

type llamaBuilder struct {
	*Llama
	*builder
	sig      Signature
	cos, sin string
}

func (b *llamaBuilder) build() {
	ids := b.declare(graphInput, b.sig.Inputs[0], typeInt64, "batch", "new")
	b.declare(graphInput, b.sig.Inputs[1], typeInt32, "batch")
	b.declare(graphInput, b.sig.Inputs[2], typeInt32, 1)
	logits := b.declare(graphOutput, b.sig.Outputs[0], typeFloat, "batch", 1, b.Vocab)

	cos, sin := b.rotaryTables()
	b.cos = b.external(typeFloat, b.file.floats(cos), b.Positions, b.HeadSize/2)
	b.sin = b.external(typeFloat, b.file.floats(sin), b.Positions, b.HeadSize/2)

	table := b.matrix(b.vocabBits(), b.Hidden, part{"model.embed_tokens", b.Vocab})
	x := b.lookUp(table, ids)
	for layer := 0; layer < b.Layers && b.file.err == nil; layer++ {
		name := fmt.Sprintf("model.layers.%d.", layer)
		x = b.op("Add", []string{x, b.attention(b.norm(x, name+"input_layernorm"), name+"self_attn.", layer)})
		x = b.op("Add", []string{x, b.feedForward(b.norm(x, name+"post_attention_layernorm"), name+"mlp.")})
	}
	last := b.norm(b.op("Gather", []string{x, b.int64s(-1)}, intAttr("axis", 1)), "model.norm")
	if !b.tied {
		table = b.matrix(b.vocabBits(), b.Hidden, part{"lm_head", b.Vocab})
	}
	b.alias(logits, b.multiply(last, table))
}

func (b *llamaBuilder) attention(x, name string, layer int) string {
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

func (b *llamaBuilder) feedForward(x, name string) string {
	gate := b.linear(x, b.Hidden, part{name + "gate_proj", b.Inner})
	gate = activations["silu"](&b.graph, gate)
	up := b.linear(x, b.Hidden, part{name + "up_proj", b.Inner})
	return b.linear(b.op("Mul", []string{gate, up}), b.Inner, part{name + "down_proj", b.Hidden})
}

func (b *llamaBuilder) norm(x, name string) string {
	weight := b.floats(name+".weight", b.Hidden)
	return b.op("SimplifiedLayerNormalization", []string{x, weight}, intAttr("axis", -1), floatAttr("epsilon", b.epsilon), intAttr("stash_type", 1))
}
