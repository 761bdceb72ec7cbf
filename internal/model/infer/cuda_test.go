//go:build cuda

package infer

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ragrev/ragrev-lsp/generate"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
)

// TestCUDA compares each model on the GPU with itself on the CPU. RAGREV_TEST_MODELS
// lists checkpoints, installed models or onnxruntime-genai's folders for CUDA, as PATH does, to
// take instead of the usual ones. Build such a folder with fuse_qk_norm_gqa=false, or the CPU cannot run it.
func TestCUDA(t *testing.T) {
	runtime, folders := CUDARuntime(t), filepath.SplitList(os.Getenv("RAGREV_TEST_MODELS"))
	if len(folders) == 0 {
		folders = []string{RealEncoder(t), RealGenerator(t)}
		for _, name := range []string{"unixcoder", "qwen2", "t5", "flan", "genai-qwen3-cuda"} {
			folders = append(folders, filepath.Join("..", "convert", "testdata", name))
		}
	}
	for _, dir := range folders {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			if _, err := os.Stat(filepath.Join(dir, manifest.FileName)); err != nil {
				dir = converted(t, dir, "")
			}
			m, opts := must(manifest.Load(dir))(t), Options{Runtime: runtime, Dir: dir}
			if _, ok := m.Forms[manifest.CUDA]; !ok {
				t.Fatal("the model was built for the CPU alone")
			}
			counts, strays, err := placement(t, opts, m)
			t.Logf("form: %+v; nodes: %v", m.Forms[manifest.CUDA], counts)
			if len(strays) > 0 {
				t.Errorf("these fall back to the CPU: %v", strays)
			}
			if err != nil || len(counts[cudaProvider]) == 0 {
				t.Errorf("the model does not run on CUDA: %v", err)
			}
			gpu := loadWith(t, opts, m)
			if gpu.status.Device != manifest.CUDA {
				t.Errorf("the model falls back: %+v; below, its form for CUDA runs on the CPU", gpu.status)
				gpu = loadHalf(t, runtime, dir)
			}
			opts.Device = manifest.CPU
			if cpu := loadWith(t, opts, m); m.Role == manifest.RoleEncoder {
				compareEncoders(t, cpu, gpu)
			} else {
				compareGenerators(t, cpu, gpu, m)
				if chats(m.Generator) {
					t.Run("answer", func(t *testing.T) { compareAnswers(t, cpu, gpu) })
					t.Run("shared context", func(t *testing.T) { checkSharing(t, gpu) })
				}
			}
		})
	}
}

// sampleMethod has a length that depends on n.
func sampleMethod(n int) string {
	return fmt.Sprintf("int total%d(List<Order> orders) {\n%sreturn total;\n}", n, strings.Repeat("total += orders.get(i).price();\n", 1+n%16))
}

// race logs the time that work takes on each side, once it has been done before.
func race(t *testing.T, cpu, gpu *worker, work func(*worker)) {
	t.Helper()
	var times []time.Duration
	for _, w := range []*worker{cpu, gpu} {
		start := time.Now()
		work(w)
		times = append(times, time.Since(start).Round(time.Millisecond/10))
	}
	t.Logf("%s: %v; %s: %v", cpu.status.Device, times[0], gpu.status.Device, times[1])
}

func compareEncoders(t *testing.T, cpu, gpu *worker) {
	var texts []string
	for n := range textsPerRequest {
		texts = append(texts, sampleMethod(n))
	}
	embed := func(w *worker) []float32 {
		return slices.Concat(must(w.encoder.embed(t.Context(), w.tokenizer, texts))(t)...)
	}
	d := distance(embed(cpu), embed(gpu))
	if t.Logf("%d unit vectors; largest difference: %.2g", len(texts), d); !(d < 0.002) {
		t.Error("the vectors differ")
	}
	race(t, cpu, gpu, func(w *worker) { embed(w) })
}

func compareGenerators(t *testing.T, cpu, gpu *worker, m *manifest.Manifest) {
	// Only the CPU rounds what it multiplies by quantised weights.
	limit := 0.001
	if form := m.Forms[manifest.CUDA]; form.Half || form.Precision != "fp32" {
		limit = 0.25
	}
	var exemplars []generate.Exemplar
	for n := range 8 {
		exemplars = append(exemplars, generate.Exemplar{Code: sampleMethod(n), Comment: "Loop over the orders instead of adding each price by hand."})
	}
	for _, beams := range []int{0, 1, 10} {
		name := map[int]string{0: "draft", 1: "greedy", 10: "10 beams"}[beams]
		t.Run(name, func(t *testing.T) {
			answers := func(model generate.Model) []generate.Result {
				if beams == 0 {
					return []generate.Result{must(generate.Draft(t.Context(), model, cpu.tokenizer, cpu.config, sampleMethod(3), exemplars))(t)}
				}
				return must(generate.Search(t.Context(), model, cpu.tokenizer, cpu.config, sampleMethod(3), exemplars, beams))(t)
			}
			both := &mirror{cpu: cpu.generator, gpu: gpu.generator}
			var want []generate.Result
			if _, ok := cpu.generator.(generate.SpeculativeModel); ok {
				want = answers(speculativeMirror{both})
			} else {
				want = answers(both)
			}
			worst := slices.Max(both.differences)
			t.Logf("%d tokens in, %d out; largest difference: %.2g; at first: %.2g", len(want[0].Prompt.Tokens), len(want[0].Tokens), worst, both.differences[:min(8, len(both.differences))])
			if !(worst < limit) {
				t.Errorf("the scores differ by over %g of their spread: %.2g", limit, both.differences)
			}
			var got []generate.Result
			race(t, cpu, gpu, func(w *worker) {
				if d, ok := w.generator.(*decoder); ok {
					d.chunks = nil // so that it is read again
				}
				got = answers(w.generator)
			})
			same := slices.EqualFunc(got, want, func(a, b generate.Result) bool { return slices.Equal(a.Tokens, b.Tokens) })
			t.Logf("left to itself, the second side gives the same answers: %v (the best has %d tokens)", same, len(got[0].Tokens))
		})
	}
}

// compareAnswers has the cache grow, and shrink again on the GPU.
func compareAnswers(t *testing.T, cpu, gpu *worker) {
	ask := func(w *worker, user string) string {
		return must(w.answer(t.Context(), &answerRequest{question(user), maxContext}))(t).Text
	}
	long := strings.Repeat("~ ", 100)
	for len(cpu.tokenizer.EncodePlain(long)) < 800 {
		long += "~ "
	}
	for _, user := range []string{long, "Which city is the capital of France?"} {
		race(t, cpu, gpu, func(w *worker) {
			answer := ask(w, user)
			if t.Logf("%s: %s", w.status.Device, answer); !json.Valid([]byte(answer)) {
				t.Error("that is not JSON")
			}
		})
		var logits [2][]float32
		for i, w := range []*worker{cpu, gpu} {
			prompt, instructions, _ := w.chatPrompt(question(user))
			logits[i] = must(w.generator.(*decoder).readPrompt(t.Context(), prompt, instructions))(t)
		}
		want, got := logits[0], logits[1]
		d := spread(len(want), func(i int) float32 { return got[i] - want[i] }) / spread(len(want), func(i int) float32 { return want[i] })
		if t.Logf("after %d bytes, the scores differ by %.2g of their spread", len(user), d); !(d < 0.25) {
			t.Error("that is too much")
		}
	}
}

// checkSharing holds a cache that was kept, and one that was saved, to what a first reading gives.
func checkSharing(t *testing.T, w *worker) {
	d := w.generator.(*decoder)
	w.dir = t.TempDir()
	want, _ := askInTurn(t, func() *worker {
		d.chunks = nil
		_ = os.Remove(filepath.Join(w.dir, instructionsFile))
		return w
	})
	kept, read := askInTurn(t, func() *worker { return w })
	restored, _ := askInTurn(t, func() *worker {
		d.chunks = nil
		return w
	})
	if slices.Max(read) > 0 || !slices.EqualFunc(kept, want, slices.Equal) || !slices.EqualFunc(restored, want, slices.Equal) {
		t.Errorf("read %d hundred tokens again, or the answers differ", read)
	}
}

// A mirror takes both models through the answers of the first, since a near tie would part them.
type mirror struct {
	cpu, gpu generate.BeamModel
	// differences holds, for each step, the standard deviation of the
	// difference between the scores, over that of the scores.
	differences []float64
}

func (m *mirror) step(run func(generate.BeamModel) ([]float32, error)) ([]float32, error) {
	got, err := run(m.gpu)
	if err != nil {
		return nil, fmt.Errorf("step %d on the second side: %w", len(m.differences), err)
	}
	want, err := run(m.cpu)
	if err == nil {
		difference := spread(len(want), func(i int) float32 { return got[i] - want[i] })
		m.differences = append(m.differences, difference/spread(len(want), func(i int) float32 { return want[i] }))
	}
	return want, err
}

func spread(n int, value func(int) float32) float64 {
	var sum, squares float64
	for i := range n {
		v := float64(value(i))
		sum, squares = sum+v, squares+v*v
	}
	return math.Sqrt(max(0, squares-sum*sum/float64(n)) / float64(n))
}

func (m *mirror) Start(ctx context.Context, prompt []int) ([]float32, error) {
	return m.step(func(side generate.BeamModel) ([]float32, error) { return side.Start(ctx, prompt) })
}

func (m *mirror) Next(ctx context.Context, token int) ([]float32, error) {
	return m.step(func(side generate.BeamModel) ([]float32, error) { return side.Next(ctx, token) })
}

func (m *mirror) Branch(ctx context.Context, parents, tokens []int) ([]float32, error) {
	return m.step(func(side generate.BeamModel) ([]float32, error) { return side.Branch(ctx, parents, tokens) })
}

type speculativeMirror struct{ *mirror }

func (m speculativeMirror) Append(ctx context.Context, tokens []int) ([]float32, error) {
	return m.step(func(side generate.BeamModel) ([]float32, error) { return side.(*decoder).Append(ctx, tokens) })
}

func (m speculativeMirror) Drop(tokens int) {
	m.cpu.(*decoder).Drop(tokens)
	m.gpu.(*decoder).Drop(tokens)
}
