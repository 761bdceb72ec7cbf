package generate

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
)

// maxRefusals bounds the search for a token that the rules of prose accept.
const maxRefusals = 32

var errNotFinite = errors.New("the model's scores are not finite numbers; its weights may be damaged")

// A guide has a say in each token of an answer.
type guide interface {
	// bias returns what to add to the logits of the token after answer.
	bias(answer []int) map[int]float32
	// guess returns the tokens that are likely to follow answer, if any are.
	guess(answer []int) []int
	judge(answer []int, token int) verdict
	// trim returns how much to keep of an answer that ended, or was cut off by the budget.
	trim(answer []int, cutOff bool) int
}

// free lets a fine-tuned model write what it will, up to one of these stop tokens.
type free []int

func (free) bias([]int) map[int]float32    { return nil }
func (free) guess([]int) []int             { return nil }
func (free) trim(answer []int, _ bool) int { return len(answer) }

func (stop free) judge(_ []int, token int) verdict {
	if slices.Contains(stop, token) {
		return end
	}
	return accept
}

// decode continues the prompt by at most limit tokens. The log-probabilities
// are the model's own, whatever the guide preferred.
func decode(ctx context.Context, model Model, tok Tokenizer, g guide, prompt Prompt, limit int) (Result, error) {
	r := Result{Prompt: prompt}
	ahead := lookahead{model: model}
	logits, err := model.Start(ctx, prompt.Tokens)
	for {
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return Result{}, err
		}
		total := logSumExp(logits)
		if math.IsNaN(total) || math.IsInf(total, 0) {
			return Result{}, errNotFinite
		}
		token, ok := choose(logits, g, r.Tokens)
		if !ok {
			break
		}
		r.Tokens = append(r.Tokens, token)
		r.LogProbs = append(r.LogProbs, float64(logits[token])-total)
		if len(r.Tokens) == limit {
			break
		}
		logits, err = ahead.next(ctx, token, g.guess(r.Tokens), limit-len(r.Tokens)-1)
	}
	keep := g.trim(r.Tokens, len(r.Tokens) == limit)
	r.Tokens, r.LogProbs = r.Tokens[:keep], r.LogProbs[:keep]
	r.Text = strings.TrimSpace(tok.Decode(r.Tokens))
	return r, nil
}

// A lookahead continues an answer, and reads guessed tokens along with each one that is certain.
type lookahead struct {
	model Model
	// guessed holds the tokens that the model has read beyond the answer, and logits a row for each.
	guessed []int
	logits  []float32
}

// next returns the logits after token. Of guess, at most room tokens are read.
func (l *lookahead) next(ctx context.Context, token int, guess []int, room int) ([]float32, error) {
	model, ok := l.model.(SpeculativeModel)
	if !ok {
		return l.model.Next(ctx, token)
	}
	if len(l.guessed) == 0 || l.guessed[0] != token {
		model.Drop(len(l.guessed))
		l.guessed = append([]int{token}, guess[:min(len(guess), room)]...)
		var err error
		if l.logits, err = model.Append(ctx, l.guessed); err != nil {
			return nil, err
		}
	}
	row := l.logits[:len(l.logits)/len(l.guessed)]
	l.guessed, l.logits = l.guessed[1:], l.logits[len(row):]
	return row, nil
}

// A verdict is what becomes of a candidate for the next token.
type verdict int

const (
	accept verdict = iota
	refuse         // try the next most likely
	end            // the answer is complete without it
)

// choose returns the best token that is not refused, or false at the end of the answer.
func choose(logits []float32, g guide, answer []int) (int, bool) {
	scores := slices.Clone(logits)
	for token, bias := range g.bias(answer) {
		if token >= 0 && token < len(scores) {
			scores[token] += bias
		}
	}
	for range min(maxRefusals, len(scores)) {
		best := slices.Index(scores, slices.Max(scores))
		if v := g.judge(answer, best); v != refuse {
			return best, v == accept
		}
		scores[best] = float32(math.Inf(-1))
	}
	return 0, false
}

func logSumExp(logits []float32) float64 {
	if len(logits) == 0 {
		return math.NaN()
	}
	top := slices.Max(logits)
	var sum float64
	for _, logit := range logits {
		sum += math.Exp(float64(logit - top))
	}
	return float64(top) + math.Log(sum)
}
