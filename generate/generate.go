// Package generate drafts a review comment for a method, given past reviews of
// similar code. It owns the prompts of RAG-Reviewer (Hong and Baik, arXiv
// 2506.11591), a few-shot form of them for models that were not fine-tuned,
// the token budget, and decoding. It does not know how exemplars are found or
// how a model is run: callers supply a [Model] and a [Tokenizer].
package generate

import (
	"context"
	"errors"
	"fmt"
)

// An Exemplar is a past review: the code, and what a reviewer said about it.
type Exemplar struct{ Code, Comment string }

// A Tokenizer converts between text and a model's token ids.
type Tokenizer interface {
	// Encode returns the ids of untrusted text. It never yields a control
	// token, even where the text spells one.
	Encode(text string) []int
	// EncodeMarkup returns the ids of trusted text, control tokens included.
	EncodeMarkup(markup string) []int
	// Decode returns the text of ids, without control tokens.
	Decode(ids []int) string
}

// A Model continues one sequence at a time, and keeps its key-value cache
// between calls. The logits it returns, one for each token of the vocabulary,
// are valid until the next call and are not modified.
type Model interface {
	// Start begins a new sequence and returns the logits of the first token of the answer.
	Start(ctx context.Context, prompt []int) ([]float32, error)
	// Next appends a token to the answer and returns the logits of the one after it.
	Next(ctx context.Context, token int) ([]float32, error)
}

// A SpeculativeModel can read several tokens in little more time than one.
// [Draft] then has it check a guess at how the answer goes on, taken from the
// exemplars' comments. A wrong guess costs only time.
type SpeculativeModel interface {
	Model
	// Append adds tokens to the answer, and returns the logits after each, one row after another.
	Append(ctx context.Context, tokens []int) ([]float32, error)
	// Drop takes back the last tokens of the answer.
	Drop(tokens int)
}

// A Strategy says how much of each exemplar a prompt holds.
type Strategy string

// The strategies of the paper.
const (
	Vanilla   Strategy = "vanilla"   // no exemplars
	Singleton Strategy = "singleton" // up to 30 comments
	Pair      Strategy = "pair"      // up to 8 comments, each with its code
)

var maxExemplars = map[Strategy]int{Vanilla: 0, Singleton: 30, Pair: 8}

// Config says how a model is prompted and when its answer ends. Fields may be
// added, so write it with their names.
type Config struct {
	Strategy Strategy
	// InputTokens bounds the whole prompt, and OutputTokens the answer.
	// The paper uses 512 and 128.
	InputTokens, OutputTokens int
	// Prefix and Suffix are markup around the whole prompt.
	Prefix, Suffix string
	// Stop lists the tokens that end an answer.
	Stop []int
	// Chat selects the few-shot form. Without it, the prompt is the paper's:
	// the method, then "[nsep]" comment, and for Pair "[csep]" code, for each exemplar.
	Chat *Chat
}

// Chat is a model's markup for the turns of a conversation.
type Chat struct{ System, User, Assistant Turn }

// A Turn is the markup before and after one message.
type Turn struct{ Open, Close string }

func (c Config) validate() error {
	if _, ok := maxExemplars[c.Strategy]; !ok {
		return fmt.Errorf("strategy %q is not one of %s, %s and %s", c.Strategy, Vanilla, Singleton, Pair)
	}
	if c.InputTokens <= 0 || c.OutputTokens <= 0 {
		return errors.New("the input and output budgets must be at least one token")
	}
	return nil
}

// A Result is a drafted comment.
type Result struct {
	// Text is empty if the model had nothing to say.
	Text string
	// Tokens are those that Text was decoded from. LogProbs holds the natural
	// logarithm of the probability that the model gave each.
	Tokens   []int
	LogProbs []float64
	Prompt   Prompt
}

// MeanLogProb returns the mean of LogProbs, or 0 if there are none.
func (r Result) MeanLogProb() float64 {
	var sum float64
	for _, p := range r.LogProbs {
		sum += p
	}
	return sum / float64(max(len(r.LogProbs), 1))
}

// Draft has the model comment on code, given exemplars with the best first.
// Decoding is greedy. In the few-shot form, it also leans towards the wording of
// the exemplars' comments, and is held to at most two sentences of prose that
// do not repeat themselves.
func Draft(ctx context.Context, model Model, tok Tokenizer, config Config, code string, exemplars []Exemplar) (Result, error) {
	prompt, err := BuildPrompt(tok, config, code, exemplars)
	if err != nil {
		return Result{}, err
	}
	var g guide = free(config.Stop)
	if config.Chat != nil {
		g = prose{tok, newEcho(tok, config, code, exemplars, prompt.Used)}
	}
	return decode(ctx, model, tok, g, prompt, config.OutputTokens)
}

// Search returns the model's own most likely comments on code, best first.
// Unlike [Draft], it neither leans towards the exemplars nor holds the answer to
// prose. With one beam or less it is greedy. With more, the model must be a
// [BeamModel], and there is a result for each beam.
func Search(ctx context.Context, model Model, tok Tokenizer, config Config, code string, exemplars []Exemplar, beams int) ([]Result, error) {
	if beams > MaxBeams {
		return nil, fmt.Errorf("a search has at most %d beams, not %d", MaxBeams, beams)
	}
	prompt, err := BuildPrompt(tok, config, code, exemplars)
	if err != nil {
		return nil, err
	}
	if beams > 1 {
		wide, ok := model.(BeamModel)
		if !ok {
			return nil, errors.New("this model cannot search with several beams; use one")
		}
		return beamSearch(ctx, wide, tok, config, prompt, beams)
	}
	r, err := decode(ctx, model, tok, free(config.Stop), prompt, config.OutputTokens)
	if err != nil {
		return nil, err
	}
	return []Result{r}, nil
}
