package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ragrev/ragrev-lsp/generate"
	"github.com/ragrev/ragrev-lsp/internal/base/chat"
)

// CanChoose reports whether Likelihoods tells how code usually goes: the model is a decoder, and was not tuned to write comments.
func (g *Generator) CanChoose() bool { return chats(g.manifest.Generator) }

// Likelihoods compares texts that start alike, as generate.Likelihoods does. If they do not fit, its error is chat.ErrTooLong.
func (g *Generator) Likelihoods(ctx context.Context, texts []string) ([]float64, error) {
	r, err := g.worker.call(ctx, request{Compare: texts})
	if err == nil && len(r.Likelihoods) < len(texts) {
		return nil, chat.ErrTooLong
	}
	return r.Likelihoods, err
}

func (w *worker) compare(ctx context.Context, texts []string) ([]float64, error) {
	model, isDecoder := w.generator.(generate.SpeculativeModel)
	if !isDecoder {
		return nil, errors.New("only a decoder can compare texts")
	}
	scores, err := generate.Likelihoods(ctx, model, w.tokenizer, w.config.InputTokens, texts)
	if errors.Is(err, generate.ErrTooUnlike) {
		return nil, nil // an error reaches the parent only as text
	}
	return scores, err
}

// Words returns the words that the model has a token for, which are the common ones, in lower case.
// It does not wait for the model, which most methods then turn out not to need.
func (g *Generator) Words(context.Context) (words []string, _ error) {
	if known := g.words.Load(); known != nil {
		return *known, nil
	}
	dir, m := g.options.Dir, g.manifest
	tok, err := loadTokenizer(dir, m)
	if err != nil {
		return nil, fmt.Errorf("running %s: %w", m.Name, cmp.Or(m.CheckSizes(dir), err))
	}
	for _, token := range tok.Texts() {
		word, startsWord := strings.CutPrefix(strings.ToLower(token), " ")
		if startsWord && word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" {
			words = append(words, word)
		}
	}
	g.words.Store(&words)
	return words, nil
}
