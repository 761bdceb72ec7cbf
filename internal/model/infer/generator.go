package infer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync/atomic"

	"github.com/ragrev/ragrev-lsp/generate"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
)

// A Draft is a generated comment.
type Draft struct {
	// Text is empty if the model had nothing to say.
	Text string
	// LogProb is the mean log-probability of its tokens.
	LogProb float64
	// Exemplars is how many fitted in the prompt, and Used holds their indexes.
	Exemplars int
	Used      []int

	PromptTokens, Tokens int
	// IDs are the tokens of Text, without the one that ended it.
	IDs []int
}

// A Generator drafts review comments. It is safe for concurrent use; callers take turns.
type Generator struct {
	model
	options Options
	// What Limits and Words give, once it is known.
	contextTokens atomic.Int64
	words         atomic.Pointer[[]string]
}

// NewGenerator reads the model's manifest. The worker starts on first use.
func NewGenerator(opts Options) (*Generator, error) {
	m, err := open(opts, manifest.RoleGenerator)
	if err != nil {
		return nil, err
	}
	if form := m.manifest.Generator.Prompt; form != manifest.PromptChat && form != manifest.PromptPaper {
		return nil, fmt.Errorf("model %s needs a %q prompt, which this version cannot write; upgrade ragrev-lsp", m.Name(), form)
	}
	return &Generator{model: m, options: m.worker.load.Options}, nil
}

// ID changes when the model's files do, as when it is trained again under the same name.
func (g *Generator) ID() string {
	return fmt.Sprintf("%s-%x", g.Name(), sha256.Sum256(fmt.Append(nil, g.manifest.Files))) // a map prints in order
}

// Tuned reports whether the model was trained on its prompts.
func (g *Generator) Tuned() bool { return g.manifest.Generator.Tuned }

// Draft comments on code, given past reviews of similar code with the best first.
func (g *Generator) Draft(ctx context.Context, code string, exemplars []generate.Exemplar) (Draft, error) {
	r, err := g.worker.call(ctx, request{Draft: &draftRequest{code, exemplars}})
	return r.Draft, err
}

// SearchOptions adjust Search.
type SearchOptions struct {
	// Beams is the width of the search. With 1 or less it is greedy.
	Beams int
	// Strategy, if set, replaces the one in the model's manifest.
	Strategy generate.Strategy
}

// Search returns the model's own most likely comments, best first and one for
// each beam. Unlike Draft, it neither filters them nor leans towards the exemplars.
func (g *Generator) Search(ctx context.Context, code string, exemplars []generate.Exemplar, opts SearchOptions) ([]Draft, error) {
	r, err := g.worker.call(ctx, request{Search: &searchRequest{code, exemplars, opts}})
	return r.Drafts, err
}

// PromptConfig returns how the manifest says that a model is prompted.
func PromptConfig(g *manifest.Generator) generate.Config {
	config := generate.Config{
		Strategy:     generate.Strategy(g.Strategy),
		InputTokens:  g.InputTokens,
		OutputTokens: g.OutputTokens,
		Prefix:       g.Prefix,
		Suffix:       g.Suffix,
		Stop:         g.Stop,
	}
	if g.Prompt == manifest.PromptChat {
		config.Chat = &generate.Chat{
			System:    generate.Turn(g.Chat.System),
			User:      generate.Turn(g.Chat.User),
			Assistant: generate.Turn(g.Chat.Assistant),
		}
	}
	return config
}
