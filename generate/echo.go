package generate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// pull is added to the logit of a token that continues the best exemplar's
// comment; the second best has half of it, the third a third. A small model
// left alone borrows a comment's tone and invents its substance. At this
// strength it keeps to the wording unless the code clearly calls for another word.
const pull = 4

// maxGuess bounds how far a model reads ahead of the answer.
const maxGuess = 15

// hole stands for a token of a name that means nothing in the method under review.
const hole = -1

var word = lazy.Regexp(`[\pL\pN_$]+`)

// An echo steers an answer along the comments of the exemplars in its prompt,
// and leaves it to the model to put this method's names in place of theirs.
type echo struct {
	comments [][]int
	stop     []int
}

func newEcho(tok Tokenizer, config Config, code string, exemplars []Exemplar, used []int) echo {
	e := echo{stop: config.Stop}
	here := words(code)
	for _, i := range used {
		e.comments = append(e.comments, template(tok, exemplars[i], here))
	}
	return e
}

func words(text string) map[string]bool {
	set := map[string]bool{}
	for _, w := range word().FindAllString(text, -1) {
		set[w] = true
	}
	return set
}

// template returns the tokens of an exemplar's comment, with holes for the
// names that it takes from its own code and that are not among here.
func template(tok Tokenizer, e Exemplar, here map[string]bool) []int {
	ids := tok.Encode(oneLine(e.Comment))
	text, there := tok.Decode(ids), words(e.Code)
	ends := make([]int, len(ids))
	for i := range ids {
		ends[i] = len(tok.Decode(ids[:i+1]))
	}
	for _, span := range word().FindAllStringIndex(text, -1) {
		name := text[span[0]:span[1]]
		quoted := strings.Count(text[:span[0]], "`")%2 == 1
		if !there[name] || here[name] || !quoted && !looksLikeCode(name) {
			continue
		}
		start := 0
		for i, end := range ends {
			if start < span[1] && end > span[0] {
				ids[i] = hole
			}
			start = end
		}
	}
	return ids
}

// looksLikeCode tells "readLine" and "5000" from words such as "try" and "Use".
func looksLikeCode(name string) bool {
	return strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }) ||
		slices.ContainsFunc([]rune(name)[1:], unicode.IsUpper)
}

// bias returns what to add to the logits of the token after answer.
func (e echo) bias(answer []int) map[int]float32 {
	bias := map[int]float32{}
	for rank, comment := range e.comments {
		at, matched := resume(comment, answer)
		if matched == 0 && len(answer) > 0 {
			continue
		}
		next := e.stop
		if at < len(comment) {
			next = comment[at : at+1]
		}
		for _, token := range next {
			bias[token] = max(bias[token], pull/float32(rank+1))
		}
	}
	return bias
}

// guess goes on with the comment that answer has followed for longest, up to
// its next hole. The longer it has been followed, the further it is trusted.
func (e echo) guess(answer []int) (rest []int) {
	longest := 0
	for _, comment := range e.comments {
		if at, matched := resume(comment, answer); matched > longest {
			rest, longest = comment[at:], matched
		}
	}
	if end := slices.Index(rest, hole); end >= 0 {
		rest = rest[:end]
	}
	return rest[:min(len(rest), 3*longest, maxGuess)]
}

// quotes reports whether a reviewer's comment starts as answer does.
func (e echo) quotes(answer []int) bool {
	return slices.ContainsFunc(e.comments, func(comment []int) bool {
		return slices.Equal(comment[:min(len(comment), len(answer))], answer)
	})
}

// resume returns the place in comment that is preceded by the longest end of
// answer, and that end's length. Of equals, it takes the one nearest to the answer's own length.
func resume(comment, answer []int) (at, longest int) {
	distance := func(i int) int { return max(i-len(answer), len(answer)-i) }
	for i := 1; i <= len(comment); i++ {
		n := 0
		for n < min(i, len(answer)) && comment[i-1-n] == answer[len(answer)-1-n] {
			n++
		}
		if n > longest || n == longest && n > 0 && distance(i) < distance(at) {
			at, longest = i, n
		}
	}
	return at, longest
}
