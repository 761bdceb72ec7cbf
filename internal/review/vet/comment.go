package vet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

const (
	// maxComment and maxQuote are the most bytes of a comment, and of the code that it quotes.
	maxComment, maxQuote = 1000, 4000
	// minCopied is the share of a comment's words that, if they are another's in order, make it a copy.
	minCopied = 0.85
	// minCopiedSentence is the fewest words of a sentence that two people would not both write.
	minCopiedSentence = 9
)

// A Fault is why a comment is not shown. It completes "it".
type Fault string

// The faults.
const (
	Sound       Fault = ""
	NoSuchCode  Fault = "quoted code that is not under review"
	NoSuchName  Fault = "named something that does not exist"
	SaysNothing Fault = "said nothing"
	Babbles     Fault = "rambled"
	Leans       Fault = "leaned on other code"
	Links       Fault = "had a link"
)

var (
	// leaning matches words that mean something only beside another comment, or in another version of the file.
	leaning = lazy.Regexp(`(?i)^(?:(?:and|nit:?) )?(?:(?:the )?same(?: \w+)? (?:here|as|applies|for)|same[.,:]|ditto|likewise|as (?:above|below|before)|(?:also )?here (?:too|as well))|` +
		`\b(?:lines? #?\d+|L\d{2,}|see (?:above|below|my|(?:the )?(?:other|previous|earlier) comment)|(?:my|previous|earlier) comments?|as (?:mentioned|noted|said|discussed)|patch ?set|PS ?\d)\b|\[[DEPR]\d+\]`)
	sentenceEnd = lazy.Regexp(`[.?!]\s`)
	codeSpan    = lazy.Regexp("`[^`]*`")
	address     = lazy.Regexp(`(?i)\b(?:https?|ftp|file)://`)
	// rowStart is what a brief puts before a line.
	rowStart = lazy.Regexp(`(?m)^ *(?:\d+ [+ ]|\+) `)
)

// Wording returns what is wrong with a comment, whatever code it is on.
func Wording(comment string) Fault {
	words := lex.Parts(comment)
	distinct := slices.Compact(slices.Sorted(slices.Values(words)))
	prose := codeSpan().ReplaceAllString(strings.TrimSpace(comment), "code")
	switch {
	case len(words) < 2, thread.IsPraise(comment):
		return SaysNothing
	case len(comment) > maxComment, 3*len(distinct) <= len(words):
		return Babbles
	case leaning().MatchString(prose):
		return Leans
	case address().MatchString(prose): // no check could say where it leads
		return Links
	}
	return Sound
}

// IsCopyOf reports whether a comment is in the words of another or of a part of it, or has a whole sentence of it.
func IsCopyOf(comment, other string) bool {
	spaced := func(s string) string { return " " + strings.Join(lex.Parts(s), " ") + " " }
	for _, sentence := range sentenceEnd().Split(other, -1) {
		if words := spaced(sentence); len(strings.Fields(words)) >= minCopiedSentence && strings.Contains(spaced(comment), words) {
			return true
		}
	}
	words, original := lex.Parts(comment), lex.Parts(other)
	own := 0
	for _, h := range diff.Hunks(original, words) {
		own += h.NewEnd - h.New
	}
	isEnough := len(words) >= 6 || len(words) == len(original)
	return isEnough && float64(len(words)-own) >= minCopied*float64(len(words))
}

// Locate finds quoted code, however it is spaced, within some spans. Of several places it takes the one nearest to a line.
func Locate(lines *text.Lines, within []text.Span, quote string, line int) (best text.Span, found bool) {
	if len(quote) > maxQuote {
		return best, false
	}
	distance := func(span text.Span) int { return max(lines.Line(span.Start)-line, line-lines.Line(span.Start)) }
	for _, form := range []string{quote, rowStart().ReplaceAllString(quote, "")} {
		words := strings.Fields(strings.ToValidUTF8(form, ""))
		for i, word := range words {
			words[i] = regexp.QuoteMeta(word)
		}
		pattern, err := regexp.Compile(strings.Join(words, `\s*`))
		if err != nil || len(words) == 0 {
			continue
		}
		for _, span := range within {
			for _, at := range pattern.FindAllStringIndex(span.Of(lines.Content()), -1) {
				if place := (text.Span{Start: span.Start + at[0], End: span.Start + at[1]}); !found || distance(place) < distance(best) {
					best, found = place, true
				}
			}
		}
		if found {
			break
		}
	}
	return best, found
}
