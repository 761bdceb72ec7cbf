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

func decode(ctx context.Context, model Model, tok Tokenizer, config Config, prompt Prompt) (Result, error) {
	r := Result{Prompt: prompt}
	judge := func(_ []int, token int) verdict {
		if slices.Contains(config.Stop, token) {
			return end
		}
		return accept
	}
	if config.Chat != nil {
		judge = prose{tok, config.Stop}.judge
	}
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
			return Result{}, errors.New("the model's scores are not finite numbers; its weights may be damaged")
		}
		token, ok := choose(logits, func(token int) verdict { return judge(r.Tokens, token) })
		if !ok {
			break
		}
		r.Tokens = append(r.Tokens, token)
		r.LogProbs = append(r.LogProbs, float64(logits[token])-total)
		if len(r.Tokens) == config.OutputTokens {
			if config.Chat != nil {
				keep := wholeSentences(tok, r.Tokens)
				r.Tokens, r.LogProbs = r.Tokens[:keep], r.LogProbs[:keep]
			}
			break
		}
		logits, err = model.Next(ctx, token)
	}
	r.Text = strings.TrimSpace(tok.Decode(r.Tokens))
	return r, nil
}

// A verdict is what becomes of a candidate for the next token.
type verdict int

const (
	accept verdict = iota
	refuse         // try the next most likely
	end            // the answer is complete without it
)

// choose returns the most likely token that is not refused, or false at the end of the answer.
func choose(logits []float32, judge func(token int) verdict) (int, bool) {
	var refused []int
	for len(refused) < min(maxRefusals, len(logits)) {
		best := -1
		for token, logit := range logits {
			if (best < 0 || logit > logits[best]) && !slices.Contains(refused, token) {
				best = token
			}
		}
		if v := judge(best); v != refuse {
			return best, v == accept
		}
		refused = append(refused, best)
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
