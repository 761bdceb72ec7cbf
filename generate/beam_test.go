package generate

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Package infer compares searches with those of transformers, on real graphs.

// A dice model has random scores for a few tokens, which depend on the whole answer.
type dice struct {
	seed    uint64
	answers [][]int
}

const faces = 4

func (m *dice) logProbs(answer []int) []float32 {
	var path uint64
	for _, token := range answer {
		path = path*(faces+1) + uint64(token) + 1
	}
	random := rand.New(rand.NewPCG(m.seed, path))
	logits := make([]float32, faces)
	for i := range logits {
		logits[i] = 4 * random.Float32()
	}
	LogSoftmax(logits)
	return logits
}

func (m *dice) Start(context.Context, []int) ([]float32, error) {
	m.answers = [][]int{nil}
	return m.logProbs(nil), nil
}

func (m *dice) Next(ctx context.Context, token int) ([]float32, error) {
	return m.Branch(ctx, []int{0}, []int{token})
}

func (m *dice) Branch(_ context.Context, parents, tokens []int) (logProbs []float32, _ error) {
	var answers [][]int
	for i, parent := range parents {
		answers = append(answers, append(slices.Clone(m.answers[parent]), tokens[i]))
		logProbs = append(logProbs, m.logProbs(answers[i])...)
	}
	m.answers = answers
	return logProbs, nil
}

func TestAWideSearchRanksEveryAnswer(t *testing.T) {
	type scored struct {
		tokens []int
		score  float64
	}
	config := configFor(Vanilla, nil, 64)
	config.OutputTokens = 3
	for seed := range uint64(50) {
		model := &dice{seed: seed}
		var all []scored
		var walk func(answer []int, sum float64)
		walk = func(answer []int, sum float64) {
			for token, logProb := range model.logProbs(answer) {
				longer, sum := append(slices.Clone(answer), token), sum+float64(logProb)
				switch score := sum / float64(len(longer)); {
				case token == endToken:
					all = append(all, scored{answer, score})
				case len(longer) == config.OutputTokens:
					all = append(all, scored{longer, score})
				default:
					walk(longer, sum)
				}
			}
		}
		walk(nil, 0)
		slices.SortFunc(all, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
		got, err := Search(t.Context(), model, newLexicon(), config, "code", nil, MaxBeams)
		if err != nil || !slices.EqualFunc(got, all, func(r Result, s scored) bool { return slices.Equal(r.Tokens, s.tokens) }) {
			t.Fatalf("seed %d: got %v, %v; want %v", seed, got, err, all)
		}
	}
}

type damaged struct{ dice }

func (*damaged) Branch(_ context.Context, parents, _ []int) ([]float32, error) {
	return slices.Repeat([]float32{float32(math.NaN())}, faces*len(parents)), nil
}

func TestSearchFailures(t *testing.T) {
	l, config := newLexicon(), configFor(Vanilla, nil, 64)
	for want, model := range map[string]Model{"cannot search with several beams": script(l, "Fine"), "not finite": &damaged{}} {
		if _, err := Search(t.Context(), model, l, config, "code", nil, 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Search(ctx, &dice{}, l, config, "code", nil, 2); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestGreedySearchIsNotHeldToProse(t *testing.T) {
	const answer = "This method is fine. It is. Really."
	l := newLexicon()
	got, err := Search(t.Context(), script(l, answer), l, configFor(Pair, chat, 256), "code", nil, 1)
	if err != nil || len(got) != 1 || got[0].Text != answer {
		t.Errorf("got %+v, %v", got, err)
	}
}
