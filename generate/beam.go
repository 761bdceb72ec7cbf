package generate

import (
	"context"
	"math"
	"slices"
	"strings"
)

// MaxBeams bounds the width of a search, for which a model sets memory aside.
const MaxBeams = 100

// A BeamModel continues several answers to one prompt at once. Start begins
// one empty answer; after Branch, Next may not be called until the next Start.
type BeamModel interface {
	Model
	// Branch replaces the answers: the new answer i is the old answer parents[i]
	// followed by tokens[i]. For each in turn, it returns the log-probability of
	// every token of the vocabulary. They are valid until the next call.
	Branch(ctx context.Context, parents, tokens []int) ([]float32, error)
}

// A hypothesis is an answer, as a chain from its last token to its first.
// Sums are in single precision so that near ties fall as in transformers.
type hypothesis struct {
	previous     *hypothesis
	parent       int // the place of previous among the answers of its step
	token        int
	logProb, sum float32
	length       int
}

// score is what finished answers are ranked by: a length penalty of 1.
func (h *hypothesis) score() float32 { return h.sum / float32(h.length) }

// beamSearch follows the defaults of transformers' generate: an answer finishes
// only from among the best width candidates, and the search ends once width have
// finished and the best open answer, at its present length, beats none of them.
func beamSearch(ctx context.Context, model BeamModel, tok Tokenizer, config Config, prompt Prompt, width int) ([]Result, error) {
	logits, err := model.Start(ctx, prompt.Tokens)
	if err != nil {
		return nil, err
	}
	logProbs := slices.Clone(logits)
	LogSoftmax(logProbs)
	open := []*hypothesis{{}}
	var finished []*hypothesis
	for {
		// There must be width candidates left even if every answer may stop.
		candidates := bestCandidates(open, logProbs, width*(1+max(1, len(config.Stop))))
		if len(candidates) == 0 {
			return nil, errNotFinite
		}
		var parents, tokens []int
		open = nil
		for rank, h := range candidates {
			switch ends := h.length == config.OutputTokens || slices.Contains(config.Stop, h.token); {
			case ends && rank < width:
				finished = insertBest(finished, h, width, (*hypothesis).score)
			case !ends && len(open) < width:
				open, parents, tokens = append(open, h), append(parents, h.parent), append(tokens, h.token)
			}
		}
		if len(open) == 0 || len(finished) == width && open[0].score() <= finished[width-1].score() {
			break
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if logProbs, err = model.Branch(ctx, parents, tokens); err != nil {
			return nil, err
		}
	}
	results := make([]Result, len(finished))
	for i, h := range finished {
		if slices.Contains(config.Stop, h.token) {
			h = h.previous
		}
		r := Result{Prompt: prompt, Tokens: make([]int, h.length), LogProbs: make([]float64, h.length)}
		for ; h.length > 0; h = h.previous {
			r.Tokens[h.length-1], r.LogProbs[h.length-1] = h.token, float64(h.logProb)
		}
		r.Text = strings.TrimSpace(tok.Decode(r.Tokens))
		results[i] = r
	}
	return results, nil
}

// bestCandidates returns the most likely continuations of the open answers, best first.
func bestCandidates(open []*hypothesis, logProbs []float32, count int) []*hypothesis {
	var best []*hypothesis
	floor := float32(math.Inf(-1))
	vocabulary := len(logProbs) / len(open)
	for parent, h := range open {
		for token, logProb := range logProbs[parent*vocabulary:][:vocabulary] {
			if sum := h.sum + logProb; sum > floor {
				next := &hypothesis{h, parent, token, logProb, sum, h.length + 1}
				if best = insertBest(best, next, count, func(h *hypothesis) float32 { return h.sum }); len(best) == count {
					floor = best[count-1].sum
				}
			}
		}
	}
	return best
}

// insertBest adds h to a list of at most limit with the highest key first. Of equals, the earlier wins.
func insertBest(list []*hypothesis, h *hypothesis, limit int, key func(*hypothesis) float32) []*hypothesis {
	at := len(list)
	for at > 0 && key(list[at-1]) < key(h) {
		at--
	}
	list = slices.Insert(list, at, h)
	return list[:min(len(list), limit)]
}

// LogSoftmax turns logits into log-probabilities, in place.
func LogSoftmax(logits []float32) {
	total := logSumExp(logits)
	for i, logit := range logits {
		logits[i] = float32(float64(logit) - total)
	}
}
