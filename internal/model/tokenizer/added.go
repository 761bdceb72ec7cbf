package tokenizer

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// An addedToken is matched whole, before the model sees the text.
type addedToken struct {
	ID         int    `json:"id"`
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word"`
	LStrip     bool   `json:"lstrip"`
	RStrip     bool   `json:"rstrip"`
	Normalized bool   `json:"normalized"`
	Special    bool   `json:"special"`
}

var tag = lazy.Regexp(`^<\S+>$`)

// addedSets holds the tokens that are matched before normalising, and after.
type addedSets struct{ raw, normalized addedSet }

// An addedSet lists tokens by their first byte, longest first.
type addedSet [256][]addedToken

func (t *Tokenizer) add(token addedToken) error {
	if token.SingleWord {
		return unsupported("added-token option", "single_word")
	}
	if token.ID < 0 {
		return fmt.Errorf("token %q has a negative id", token.Content)
	}
	if token.Normalized {
		token.Content = t.normalize(token.Content)
	}
	t.tokens[token.ID] = token.Content
	if token.Content == "" {
		return nil
	}
	t.markup.add(token)
	if !t.control[token.ID] {
		t.text.add(token)
		if !t.tags[token.ID] {
			t.plain.add(token)
		}
	}
	return nil
}

func (s *addedSets) add(token addedToken) {
	list := &s.raw[token.Content[0]]
	if token.Normalized {
		list = &s.normalized[token.Content[0]]
	}
	at, _ := slices.BinarySearchFunc(*list, token, func(a, b addedToken) int { return len(b.Content) - len(a.Content) })
	*list = slices.Insert(*list, at, token)
}

// cut yields the pieces of text in order: each added token with its id, and
// the non-empty text between them with none.
func (s *addedSet) cut(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for i := 0; i < len(text); i++ {
			list := s[text[i]]
			at := slices.IndexFunc(list, func(a addedToken) bool { return strings.HasPrefix(text[i:], a.Content) })
			if at < 0 {
				continue
			}
			token := list[at]
			before, after := text[:i], text[i+len(token.Content):]
			if token.LStrip {
				before = strings.TrimRightFunc(before, unicode.IsSpace)
			}
			if token.RStrip {
				after = strings.TrimLeftFunc(after, unicode.IsSpace)
			}
			if before != "" && !yield(before, none) || !yield(token.Content, token.ID) {
				return
			}
			text, i = after, -1
		}
		if text != "" {
			yield(text, none)
		}
	}
}
