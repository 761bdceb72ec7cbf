package generate

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestGreedyDecoding(t *testing.T) {
	const answer = "This code\nrepeats a b c d a b c d. And on. And on."
	tok := newLexicon()
	model, config := script(tok, answer, "Other"), configFor(Pair, nil, 512)
	r, err := Draft(t.Context(), model, tok, config, method, past)
	if err != nil || r.Text != answer || !slices.Equal(model.prompt, r.Prompt.Tokens) || len(r.LogProbs) != len(r.Tokens) {
		t.Fatalf("got %+v, %v", r, err)
	}
	want := 20 - math.Log(math.Exp(20)+math.Exp(19)+math.Exp(10)+vocabulary-3)
	if math.Abs(r.LogProbs[0]-want) > 1e-6 || math.Abs(r.MeanLogProb()-want/float64(len(r.Tokens))) > 1e-3 {
		t.Errorf("the log-probabilities are %v, want %g and then about 0", r.LogProbs, want)
	}
	config.OutputTokens = 2
	if r, err = Draft(t.Context(), model, tok, config, method, past); err != nil || r.Text != "This code" || len(model.said) != 1 {
		t.Errorf("with two tokens: got %q, %v after %d steps", r.Text, err, len(model.said))
	}
}

func TestFewShotAnswersAreProse(t *testing.T) {
	for name, c := range map[string]struct {
		answers []string
		want    string
	}{
		"two sentences":      {[]string{"Close it. It leaks. Really."}, "Close it. It leaks."},
		"abbreviation":       {[]string{"Use a set, e.g. `a. b` here. It is fast. More."}, "Use a set, e.g. `a. b` here. It is fast."},
		"one line":           {[]string{"Close it\nvoid f() {}"}, "Close it"},
		"description":        {[]string{"This method adds.", "This can overflow."}, "This can overflow."},
		"code":               {[]string{"public int x;", "Hide it."}, "Hide it."},
		"silence":            {[]string{"", "Hide it."}, "Hide it."},
		"repetition":         {[]string{"Do not do it and Do not do it", "Do not do it and Do not do that"}, "Do not do it and Do not do that"},
		"announced code":     {[]string{"Close it. Like this:\ncode"}, "Close it."},
		"cut off mid-phrase": {[]string{"Close it. A b c d e f g h i j k l m n o p q r s t u v w x y z 1 2 3 4 5 6 7"}, "Close it."},
	} {
		tok := newLexicon()
		r, err := Draft(t.Context(), script(tok, c.answers...), tok, configFor(Vanilla, chat, 512), method, nil)
		if err != nil || r.Text != c.want || len(r.LogProbs) != len(r.Tokens) {
			t.Errorf("%s: got %q, %v; want %q", name, r.Text, err, c.want)
		}
	}
}

func TestFewShotAnswersFollowTheExemplar(t *testing.T) {
	exemplars := []Exemplar{{"Reader oldReader = open();", "Close oldReader afterwards"}}
	answers := []string{"Rename it", "Close newReader soon", "Close newReader afterwards", "Close oldReader afterwards"}
	for code, want := range map[string]string{
		"Reader oldReader = make();": "Close oldReader afterwards",
		"Reader newReader = make();": "Close newReader", // a foreign name is not put forward
	} {
		tok := newLexicon()
		r, err := Draft(t.Context(), script(tok, answers...), tok, configFor(Pair, chat, 512), code, exemplars)
		if err != nil || !strings.HasPrefix(r.Text, want) {
			t.Fatalf("got %q, %v; want %q", r.Text, err, want)
		}
		if r.LogProbs[0] > -1 {
			t.Errorf("the steered token has the log-probability %g, which is not the model's own", r.LogProbs[0])
		}
	}
}

// A hasty model is a scripted one that reads ahead, and counts its runs.
type hasty struct {
	*scripted
	runs, longest int
}

func (h *hasty) Append(ctx context.Context, tokens []int) (logits []float32, err error) {
	for _, token := range tokens {
		row, _ := h.Next(ctx, token)
		logits = append(logits, row...)
	}
	h.runs, h.longest = h.runs+1, max(h.longest, len(h.said))
	return logits, nil
}

func (h *hasty) Drop(tokens int) { h.said = h.said[:len(h.said)-tokens] }

func TestGuessingNeverChangesADraft(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	sentence := func() []string {
		words := make([]string, 1+random.IntN(30))
		for i := range words {
			words[i] = string(rune('a' + random.IntN(12)))
		}
		return words
	}
	var runs, steps int
	for range 200 {
		words := sentence()
		exemplars := []Exemplar{{"x", strings.Join(sentence(), " ")}, {"y", strings.Join(words, " ")}}
		for range random.IntN(3) {
			words[random.IntN(len(words))] = "other"
		}
		tok, config := newLexicon(), configFor(Pair, chat, 512)
		config.OutputTokens = 1 + random.IntN(32)
		plain, ahead := script(tok, strings.Join(words, " ")), &hasty{scripted: script(tok, strings.Join(words, " "))}
		want, wantErr := Draft(t.Context(), plain, tok, config, method, exemplars)
		got, err := Draft(t.Context(), ahead, tok, config, method, exemplars)
		if err != nil || wantErr != nil || !reflect.DeepEqual(got, want) || ahead.longest >= config.OutputTokens {
			t.Fatalf("got %+v, %v after reading %d of %d tokens; want %+v, %v", got, err, ahead.longest, config.OutputTokens, want, wantErr)
		}
		runs, steps = runs+ahead.runs, steps+len(plain.said)
	}
	if runs > steps/2 {
		t.Errorf("%d tokens took %d runs", steps, runs)
	}
}

// A faulty model does something else for its second token.
type faulty struct {
	*scripted
	next func() ([]float32, error)
}

func (f faulty) Next(context.Context, int) ([]float32, error) { return f.next() }

func TestDecodingFailures(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, c := range []struct {
		want string
		next func() ([]float32, error)
	}{
		{"out of memory", func() ([]float32, error) { return nil, errors.New("out of memory") }},
		{"not finite", func() ([]float32, error) { return []float32{1, float32(math.NaN())}, nil }},
		{"not finite", func() ([]float32, error) { return nil, nil }},
		{context.Canceled.Error(), func() ([]float32, error) { cancel(); return []float32{0, 1}, nil }},
	} {
		tok := newLexicon()
		r, err := Draft(ctx, faulty{script(tok, "Close it"), c.next}, tok, configFor(Pair, nil, 512), method, nil)
		if err == nil || !strings.Contains(err.Error(), c.want) || r.Text != "" {
			t.Errorf("got %q, %v; want %q", r.Text, err, c.want)
		}
	}
}
