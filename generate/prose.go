package generate

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

const (
	maxSentences = 2
	// repeatWords is the length of a phrase that may not occur twice. It counts
	// words, since one identifier is several tokens and may well recur.
	repeatWords = 4
	// repeatTokens catches a loop within a word.
	repeatTokens = 12
)

// badOpening matches how a small model starts to describe the code, to
// rewrite it, or to chat, instead of reviewing it.
var badOpening = lazy.Regexp(`^(?:` + "```" + `|[@#*/{>-]|\d|(?:public|private|protected|static|void|import|package|class|Here|Sure|Yes|No|Nothing)\b|` +
	`(?:This|The|Your) (?:code|method|function|class|Java|given|provided|snippet)\b|This (?:is an?|looks)\b)`)

// sentenceEnd is the punctuation after a word, where the word is not an abbreviation.
var (
	sentenceEnd  = lazy.Regexp(`[^\s.][.?!]\s`)
	abbreviation = strings.NewReplacer("e.g.", "eg", "i.e.", "ie", "etc.", "etc", "vs.", "vs")
	codeSpan     = lazy.Regexp("`[^`]*(`|$)")
)

// prose holds a model that was not fine-tuned to the form of a review comment.
type prose struct {
	tok Tokenizer
	echo
}

func (p prose) judge(answer []int, token int) verdict {
	next := append(slices.Clip(answer), token)
	before, text := strings.TrimSpace(p.tok.Decode(answer)), strings.TrimLeft(p.tok.Decode(next), " ")
	added := strings.TrimLeft(strings.TrimPrefix(text, before), " ")
	switch {
	case slices.Contains(p.stop, token), strings.HasPrefix(added, "\n"):
		if before == "" {
			return refuse
		}
		return end
	case sentences(text) >= maxSentences && sentences(before+" ") >= maxSentences:
		return end
	case strings.ContainsAny(text, "\r\n"), strings.Contains(text, "```"),
		repeats(strings.Fields(text), repeatWords), repeats(next, repeatTokens):
		return refuse
	case badOpening().MatchString(text) && !badOpening().MatchString(before) && !p.quotes(next):
		return refuse
	}
	return accept
}

// sentences counts the sentences of text that are complete and followed by a space.
func sentences(text string) int {
	return len(sentenceEnd().FindAllString(abbreviation.Replace(codeSpan().ReplaceAllString(text, "code")), -1))
}

// repeats reports whether the last n items also occur earlier.
func repeats[T comparable](items []T, n int) bool {
	for start := 0; start+n < len(items); start++ {
		if slices.Equal(items[start:start+n], items[len(items)-n:]) {
			return true
		}
	}
	return false
}

// trim drops what follows the last whole sentence, if there is one, from an
// answer that was cut off or that announces code which will not be shown.
func (p prose) trim(answer []int, cutOff bool) int {
	text := strings.TrimSpace(p.tok.Decode(answer))
	if !cutOff && !strings.HasSuffix(text, ":") {
		return len(answer)
	}
	count := sentences(text + " ")
	for keep := len(answer); count > 0 && keep > 0; keep-- {
		if sentences(p.tok.Decode(answer[:keep-1])+" ") < count {
			return keep
		}
	}
	return len(answer)
}
