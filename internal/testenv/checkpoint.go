package testenv

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// The sizes of the tiny checkpoint: the smallest that the converter takes.
const (
	tinyWidth = 32
	tinyVocab = 128
)

// WriteCheckpoint fills dir with a Llama checkpoint of about 50 KB whose
// weights are random. It converts and runs in milliseconds, for tests of
// installation that do not care what a model says.
func WriteCheckpoint(t testing.TB, dir string, seed uint64) {
	t.Helper()
	vocab := map[string]int{}
	for id := range tinyVocab {
		vocab[string(rune(id))] = id
	}
	files := map[string][]byte{
		"config.json": encode(t, map[string]any{
			"model_type": "llama", "vocab_size": tinyVocab, "hidden_size": tinyWidth, "intermediate_size": tinyWidth,
			"num_hidden_layers": 1, "num_attention_heads": 2, "tie_word_embeddings": true, "eos_token_id": 0,
		}),
		"tokenizer.json": encode(t, map[string]any{
			"model":   map[string]any{"type": "BPE", "vocab": vocab, "merges": []string{}},
			"decoder": map[string]any{"type": "Fuse"},
		}),
		"model.safetensors": randomWeights(t, seed),
		"README.md":         []byte("No conversion reads this file.\n"),
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// randomWeights returns a safetensors file.
func randomWeights(t testing.TB, seed uint64) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	header := map[string]any{}
	var data []byte
	add := func(name string, shape ...int) {
		start, count := len(data), 1
		for _, size := range shape {
			count *= size
		}
		for range count {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(random.Float32()-0.5))
		}
		header[fmt.Sprintf("model.%s.weight", name)] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{start, len(data)}}
	}
	add("embed_tokens", tinyVocab, tinyWidth)
	for _, name := range []string{"norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"} {
		add(name, tinyWidth)
	}
	for _, name := range []string{"self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"} {
		add("layers.0."+name+"_proj", tinyWidth, tinyWidth)
	}
	head := encode(t, header)
	return append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(head))), head...), data...)
}

func encode(t testing.TB, value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
