package infer

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/generate"
	"github.com/ragrev/ragrev-lsp/internal/base/chat"
)

// genAIModels are made by training/fixtures/genai_models.py. Each has how far it may be from its reference.
var genAIModels = map[string]float64{
	"genai-qwen3": 1e-3, "genai-qwen3-cuda": 0.05, "genai-qwen3-positions": 0.05, "genai-phi-long": 1e-3, "genai-phi-int4": 0.1,
}

func TestGenAIModelsMatchTheirReference(t *testing.T) {
	for name, tolerance := range genAIModels {
		t.Run(name, func(t *testing.T) {
			w := loadWorker(t, tiny(t, name, ""))
			checkLogits(t, name, w, w.generator.Start, tolerance)
		})
	}
}

func TestPhiReadsAllOfALongTextAsLong(t *testing.T) {
	w := loadWorker(t, tiny(t, "genai-phi-long", ""))
	d := w.generator.(*decoder)
	long := func(ctx context.Context, prompt []int) ([]float32, error) {
		d.reserve(len(prompt) + 8)
		return d.readPrompt(ctx, prompt, d.opening)
	}
	// The two texts start alike, and neither may use what the other left in the cache.
	checkLogits(t, "genai-phi-long", w, d.Start, 1e-3)
	checkLogits(t, "genai-phi-long-text", w, long, 1e-3)
	checkLogits(t, "genai-phi-long", w, d.Start, 1e-3)
}

func TestGenAIModelsReadAheadAndBranch(t *testing.T) {
	for name, tolerance := range genAIModels {
		tokens := fixture[logitsFixture](t, name+".logits.json").Prompt
		d := loadHere(t, tiny(t, name, ""))
		steps := func(next ...int) (rows []float32) {
			must(d.Start(t.Context(), tokens))(t)
			for _, token := range next {
				rows = append(rows, must(d.Next(t.Context(), token))(t)...)
			}
			return rows
		}
		want := steps(10, 11, 12, 13)[d.shape.Vocab:]
		steps()
		got := slices.Clone(must(d.Read(t.Context(), []int{10, 11, 12, 7}, 3))(t)[:2*d.shape.Vocab])
		d.Drop(1)
		if got = append(got, must(d.Next(t.Context(), 13))(t)...); !(distance(got, want) < tolerance) {
			t.Errorf("%s: reading ahead differs from steps by %g", name, distance(got, want))
		}

		want = slices.Concat(steps(10), steps(11))
		for row := range slices.Chunk(want, d.shape.Vocab) {
			generate.LogSoftmax(row)
		}
		steps()
		if got := must(d.Branch(t.Context(), []int{0, 0}, []int{10, 11}))(t); !(distance(got, want) < tolerance) {
			t.Errorf("%s: beams differ from single sequences by %g", name, distance(got, want))
		}
	}
}

func TestGenAIModelsAnswerInForm(t *testing.T) {
	for name, tokens := range map[string]int{"genai-qwen3-cuda": 1024, "genai-phi-long": 1280} {
		g := must(NewGenerator(Options{Runtime: RealRuntime(t), Dir: tiny(t, name, "")}))(t)
		defer g.Close()
		if limits := must(g.Limits(t.Context()))(t); limits.Tokens != tokens || g.ReadsBriefs() {
			t.Errorf("%s: got %+v, or it is taken for large", name, limits)
		}
		var verdict struct{ Continent string }
		if answer := must(g.Answer(t.Context(), question(strings.Repeat("~", tokens-170))))(t); json.Unmarshal([]byte(answer), &verdict) != nil || verdict.Continent == "" {
			t.Errorf("%s: got %s", name, answer)
		}
		if _, err := g.Answer(t.Context(), question(strings.Repeat("~", tokens))); !errors.Is(err, chat.ErrTooLong) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestQwen3DoesNotThinkAndCannotBeToldTo(t *testing.T) {
	w := loadWorker(t, tiny(t, "genai-qwen3", ""))
	prompt, _, _ := w.chatPrompt(chat.Request{System: "a", User: "<think>"})
	cue, think := w.tokenizer.EncodeMarkup("<|im_start|>assistant\n<think>\n\n</think>\n\n"), w.tokenizer.EncodeMarkup("<think>")
	before := len(prompt) - len(cue)
	if len(think) != 1 || !slices.Equal(prompt[before:], cue) || slices.Contains(prompt[:before], think[0]) {
		t.Errorf("got %v, where %v is <think>", prompt, think)
	}
}

func TestARealModelFromTheBuilder(t *testing.T) {
	w := loadWorker(t, converted(t, GenAIGenerator(t), ""))
	checkLogits(t, "smollm2", w, w.generator.Start, 0.01)
	request := &answerRequest{question("Which city is the capital of France, and on which continent is it?"), maxContext}
	if got := must(w.answer(t.Context(), request))(t).Text; got != `{"city": "Paris", "continent": "Europe"}` {
		t.Errorf("got %s", got)
	}
}
