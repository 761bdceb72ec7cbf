package generate

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// A lexicon is a tokenizer whose tokens are words, each with the space before
// it, and single other characters. It numbers them as it meets them.
type lexicon struct{ spellings []string }

var (
	controls   = []string{"<end>", "[nsep]", "[csep]", "<s>", "<system>", "<user>", "<assistant>"}
	plainToken = regexp.MustCompile(`(?s) ?\w+|.`)
	anyToken   = regexp.MustCompile(`<\w+>|\[\w+\]|` + plainToken.String())
)

const (
	endToken   = 0
	vocabulary = 400
)

func newLexicon() *lexicon { return &lexicon{slices.Clone(controls)} }

func (l *lexicon) ids(pieces []string) (ids []int) {
	for _, piece := range pieces {
		if !slices.Contains(l.spellings, piece) {
			l.spellings = append(l.spellings, piece)
		}
		ids = append(ids, slices.Index(l.spellings, piece))
	}
	return ids
}

func (l *lexicon) Encode(text string) []int { return l.ids(plainToken.FindAllString(text, -1)) }

func (l *lexicon) EncodeMarkup(markup string) []int { return l.ids(anyToken.FindAllString(markup, -1)) }

func (l *lexicon) Decode(ids []int) string {
	return l.show(slices.DeleteFunc(slices.Clone(ids), func(id int) bool { return id < len(controls) || id >= len(l.spellings) }))
}

// show is Decode with the control tokens left in.
func (l *lexicon) show(ids []int) string {
	var out strings.Builder
	for _, id := range ids {
		out.WriteString(l.spellings[id])
	}
	return out.String()
}

var chat = &Chat{Turn{"<system>", "<end>"}, Turn{"<user>", "<end>"}, Turn{"<assistant>", "<end>"}}

func configFor(strategy Strategy, chat *Chat, input int) Config {
	return Config{Strategy: strategy, InputTokens: input, OutputTokens: 32, Stop: []int{endToken}, Chat: chat}
}

// A scripted model wants to give one of its answers and then stop. It likes the
// first best, and each further one a little less.
type scripted struct {
	answers      [][]int
	prompt, said []int
}

func script(l *lexicon, answers ...string) *scripted {
	m := &scripted{}
	for _, answer := range answers {
		m.answers = append(m.answers, append(l.Encode(answer), endToken))
	}
	return m
}

func (m *scripted) Start(_ context.Context, prompt []int) ([]float32, error) {
	m.prompt, m.said = prompt, nil
	return m.logits(), nil
}

func (m *scripted) Next(_ context.Context, token int) ([]float32, error) {
	m.said = append(m.said, token)
	return m.logits(), nil
}

func (m *scripted) logits() []float32 {
	logits := make([]float32, vocabulary)
	logits[endToken] = 10
	for rank, answer := range slices.Backward(m.answers) {
		if n := len(m.said); n < len(answer) && slices.Equal(answer[:n], m.said) {
			logits[answer[n]] = float32(20 - rank)
		}
	}
	return logits
}
