package generate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The paper's separators: before each exemplar, and between its comment and its code.
const (
	exemplarSeparator = "[nsep]"
	codeSeparator     = "[csep]"
)

// maxTokenBytes is more than any token of real code spans on average. It
// bounds how much of a huge text is tokenised only to be thrown away.
const maxTokenBytes = 64

// A Prompt is a model's input.
type Prompt struct {
	Tokens []int
	// Used holds the indexes of the exemplars that fitted, in increasing order.
	Used []int
	// Cut says that the end of the method did not fit.
	Cut bool
}

// BuildPrompt returns the prompt that [Draft] gives the model. It has at most
// config.InputTokens tokens. A method that is too long is cut; an exemplar is
// used whole or not at all.
func BuildPrompt(tok Tokenizer, config Config, code string, exemplars []Exemplar) (Prompt, error) {
	if err := config.validate(); err != nil {
		return Prompt{}, err
	}
	if strings.TrimSpace(code) == "" {
		return Prompt{}, errors.New("there is no code to comment on")
	}
	prefix, suffix := tok.EncodeMarkup(config.Prefix), tok.EncodeMarkup(config.Suffix)
	room := config.InputTokens - len(prefix) - len(suffix)
	var p Prompt
	if config.Chat != nil {
		p = chatPrompt(tok, config, room, code, exemplars)
	} else {
		p = paperPrompt(tok, config.Strategy, room, code, exemplars)
	}
	if len(p.Tokens) == 0 {
		return Prompt{}, fmt.Errorf("an input budget of %d tokens leaves no room for the code; raise it", config.InputTokens)
	}
	p.Tokens = slices.Concat(prefix, p.Tokens, suffix)
	return p, nil
}

// encodeUpTo returns at most limit tokens of text, and whether there were more.
func encodeUpTo(tok Tokenizer, text string, limit int) (ids []int, cut bool) {
	limit = max(limit, 0)
	if len(text)/maxTokenBytes > limit {
		text, cut = text[:(limit+1)*maxTokenBytes], true
	}
	ids = tok.Encode(text)
	return ids[:min(len(ids), limit)], cut || len(ids) > limit
}

// paperPrompt stops at the first exemplar that does not fit, so that a
// fine-tuned model always sees the top of the ranking without gaps.
func paperPrompt(tok Tokenizer, strategy Strategy, room int, code string, exemplars []Exemplar) Prompt {
	var p Prompt
	if p.Tokens, p.Cut = encodeUpTo(tok, code, room); p.Cut {
		return p
	}
	nsep, csep := tok.EncodeMarkup(exemplarSeparator), tok.EncodeMarkup(codeSeparator)
	for i, e := range exemplars[:min(len(exemplars), maxExemplars[strategy])] {
		comment, cut := encodeUpTo(tok, e.Comment, room)
		ids := slices.Concat(nsep, comment)
		if strategy == Pair {
			past, pastCut := encodeUpTo(tok, e.Code, room)
			ids, cut = slices.Concat(ids, csep, past), cut || pastCut
		}
		if cut || len(p.Tokens)+len(ids) > room {
			break
		}
		p.Tokens, p.Used = append(p.Tokens, ids...), append(p.Used, i)
	}
	return p
}
