package infer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/base/chat"
	"github.com/ragrev/ragrev-lsp/internal/model/constrain"
	"github.com/ragrev/ragrev-lsp/internal/model/machine"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
	"github.com/ragrev/ragrev-lsp/internal/model/onnx"
)

const (
	// minBriefParameters admits the models sold as "3B". Smaller ones copy what they are shown, or give vague advice.
	minBriefParameters = 2_800_000_000
	// maxContext is set by patience: a CPU takes minutes to read as much, and a GPU is sent the cache for each token.
	maxContext = 8192
	// minContext is allowed however little memory seems to be left, since less is of no use.
	minContext = 2048
	// cacheStep lets the briefs of a file share one size of cache, since a new size costs a copy or, with a padded mask, a second reading.
	cacheStep = 1024
)

var _ chat.Model = (*Generator)(nil)

// chats reports whether the model has the markup of a conversation, and was not tuned on another prompt.
func chats(g *manifest.Generator) bool {
	return g.Prompt == manifest.PromptChat && g.EncoderDecoder == nil && !g.Tuned
}

// ReadsBriefs reports whether the model should be asked for a review through
// Answer: it is an untuned chat model, and large enough, unless Options.Briefs overrules that.
func (g *Generator) ReadsBriefs() bool {
	switch {
	case !chats(g.manifest.Generator), g.options.Briefs == "never":
		return false
	case g.options.Briefs == "always":
		return true
	}
	followsInstructions := g.manifest.Generator.Chat.System.Open != "" // a base model has a bare transcript
	return followsInstructions && g.manifest.Parameters() >= minBriefParameters
}

// Limits gives the model's context, as far as memory and patience allow. It does not load the model.
func (g *Generator) Limits(ctx context.Context) (chat.Limits, error) {
	if !chats(g.manifest.Generator) {
		return chat.Limits{}, fmt.Errorf("model %s takes only the prompt that it was trained on", g.Name())
	}
	if known := g.contextTokens.Load(); known > 0 {
		return chat.Limits{Tokens: int(known), AtOnce: 1}, nil
	}
	own, err := g.positions()
	if err != nil {
		return chat.Limits{}, err
	}
	tokens := min(own, affordableTokens(g.manifest, machine.Memory()))
	g.contextTokens.Store(int64(tokens))
	return chat.Limits{Tokens: tokens, AtOnce: 1}, ctx.Err()
}

// positions returns how many tokens the model itself has room for.
func (g *Generator) positions() (int, error) {
	if about := g.manifest.Generator.GenAI; about != nil {
		return about.Context, nil
	}
	return onnx.DecoderPositions(manifest.Path(g.options.Dir, g.manifest.Forms[manifest.CPU].File))
}

// affordableTokens gives the cache half of the memory that the weights leave.
func affordableTokens(m *manifest.Manifest, memory int64) int {
	if memory == 0 {
		return maxContext
	}
	shape, size := m.Generator.Shape, 4
	if m.Forms[manifest.CPU].Half {
		size = 2
	}
	tokens := (memory - m.Size()) / 2 / int64(2*shape.Layers*shape.KVHeads*shape.HeadSize*size)
	return int(min(max(tokens-tokens%chunkTokens, minContext), maxContext))
}

// Answer returns JSON of the request's form, and the same each time. If the model
// outruns the room for its answer or starts to repeat itself, the answer is closed early.
func (g *Generator) Answer(ctx context.Context, question chat.Request) (string, error) {
	limits, err := g.Limits(ctx)
	if err != nil {
		return "", err
	}
	if question.AnswerTokens < 1 {
		return "", errors.New("the request leaves no room for an answer")
	}
	if bytes := len(question.System) + len(question.User); bytes/maxTokenBytes > limits.Tokens {
		return "", fmt.Errorf("%w: it has %d bytes, and %s takes %d tokens", chat.ErrTooLong, bytes, g.Name(), limits.Tokens)
	}
	r, err := g.worker.call(ctx, request{Answer: &answerRequest{question, limits.Tokens}})
	if r.Answer.Needs > limits.Tokens {
		return "", fmt.Errorf("%w: with its answer it needs %d tokens, and %s takes %d", chat.ErrTooLong, r.Answer.Needs, g.Name(), limits.Tokens)
	}
	return r.Answer.Text, err
}

// chatPrompt returns the tokens of a request, how many of them are the same in every request of its kind, and how many in the next few.
func (w *worker) chatPrompt(question chat.Request) (prompt []int, instructions, shared int) {
	markup, turns := w.tokenizer.EncodeMarkup, w.config.Chat
	head := slices.Concat(markup(w.config.Prefix+turns.System.Open), w.tokenizer.EncodePlain(question.System), markup(turns.System.Close+turns.User.Open))
	user := w.tokenizer.EncodePlain(question.User)
	shared = len(head) + commonPrefix(user, w.tokenizer.EncodePlain(question.User[:min(max(question.Shared, 0), len(question.User))]))
	return slices.Concat(head, user, markup(turns.User.Close+turns.Assistant.Open+w.config.Suffix)), len(head), shared
}

func (w *worker) answer(ctx context.Context, req *answerRequest) (a answerReply, err error) {
	prompt, instructions, shared := w.chatPrompt(req.Request)
	if a.Needs = len(prompt) + req.AnswerTokens; a.Needs > req.Limit {
		return a, nil
	}
	d := w.generator.(*decoder)
	if d.device == manifest.CPU || d.padsMask() {
		d.reserve(min((a.Needs+cacheStep-1)/cacheStep*cacheStep, req.Limit))
	} else {
		d.reserve(a.Needs)
	}
	last, saved := len(prompt)-1, w.savedInstructions(prompt[:instructions])
	mustSave := instructions >= chunkTokens && !saved.restore(d)
	if _, err := d.readPrompt(ctx, prompt[:last], instructions, shared); err != nil {
		return a, err
	}
	if mustSave {
		_ = saved.save(d) // at worst, the next worker reads them again
	}
	if w.vocabulary == nil {
		w.vocabulary = constrain.NewVocabulary(w.tokenizer.Texts(), w.config.Stop, w.tokenizer.EncodePlain)
	}
	a.Text, err = constrain.Write(ctx, d, w.vocabulary, prompt[last], req.Form, req.AnswerTokens)
	return a, err
}
