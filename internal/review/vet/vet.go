// Package vet checks, without a model, whether a comment that was generated or copied
// from another review can be about the code at hand, and whether its replacement can be offered.
package vet

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// version matches a release's number, which a draft can only have copied from an old comment.
var version = lazy.Regexp(`\b\d+(?:\.\d+)+\b`)

// Objection returns why a draft on a member's code is not worth showing, or "".
// The draft may name what any of the known texts has, such as the member's file.
func Objection(draft, code string, known ...string) string {
	words := lex.Parts(draft)
	distinct := slices.Compact(slices.Sorted(slices.Values(words)))
	names := lex.Parts(code)
	isNamed := func(word string) bool { return len(word) > 3 && slices.Contains(names, word) }
	isForeign := func(number string) bool { return !strings.Contains(code, number) }
	squeezed := text.Squeezed(strings.Trim(draft, "`"))
	switch {
	case len(words) < 3:
		return "too short to mean anything"
	case thread.IsPraise(draft):
		return "praise"
	case 2*len(distinct) <= len(words), strings.Contains(text.Squeezed(code), squeezed):
		return "repetition"
	case NamesOtherCode(draft, known...):
		return "about other code"
	case slices.ContainsFunc(version().FindAllString(draft, -1), isForeign):
		return "about another release"
	case strings.HasSuffix(draft, "?") && len(lex.Mentions(draft)) == 0 && !slices.ContainsFunc(words, isNamed):
		return "a question about nothing"
	}
	return ""
}

// SaysTheSame reports whether most of the longer words of a comment are in another.
func SaysTheSame(comment, other string) bool {
	words := slices.DeleteFunc(lex.Parts(comment), func(word string) bool { return len(word) <= 3 })
	others, shared := lex.Parts(other), 0
	for _, word := range words {
		if slices.Contains(others, word) {
			shared++
		}
	}
	return 2*shared > len(words)
}

// Recommended returns the classes and methods that a thread's fix brought in, which
// are what its comment recommends rather than what its code had.
func Recommended(t *thread.Thread) string {
	if t.Revision == nil {
		return ""
	}
	var names []string
	tokens := lex.Code(t.Revision.Lines)
	for i, token := range tokens {
		isCalled := i > 0 && i+1 < len(tokens) && tokens[i-1].Text == "." && tokens[i+1].Text == "("
		isClassOrMethod := token.Kind == lex.Word && (syntax.Capitalised(token.Text) || isCalled)
		if isClassOrMethod && !hasWord(t.Code, token.Text) {
			names = append(names, token.Text)
		}
	}
	return strings.Join(names, " ")
}

// NamesOtherCode reports whether prose names an identifier that none of the known texts has.
func NamesOtherCode(prose string, known ...string) bool {
	return slices.ContainsFunc(lex.Mentions(prose), func(name string) bool {
		return !slices.ContainsFunc(known, func(code string) bool { return hasWord(code, name) })
	})
}

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

func hasWord(code, word string) bool {
	for rest := code; ; {
		before, after, found := strings.Cut(rest, word)
		if !found {
			return false
		}
		last, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		if !isInWord(last) && !isInWord(next) {
			return true
		}
		rest = strings.TrimLeftFunc(after, isInWord)
	}
}
