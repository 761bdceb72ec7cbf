package search

import (
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

// maxWord leaves out hashes and encoded data.
const maxWord = 64

// A word is a run of letters and digits, as stems. The whole of readLine is "readlin", and its parts are "read" and "line".
type word struct {
	whole string
	// parts is empty if there is only one.
	parts []string
}

// A stemmer remembers its answers, since a history uses the same words again and again.
type stemmer map[string]word

func (s stemmer) words(text string) (words []word) {
	for _, spelling := range spellings(text) {
		w, known := s[spelling]
		if !known {
			w = newWord(spelling)
			s[strings.Clone(spelling)] = w
		}
		if w.whole != "" {
			words = append(words, w)
		}
	}
	return words
}

func newWord(spelling string) word {
	if len(spelling) > maxWord {
		return word{}
	}
	w := word{whole: stem(strings.ToLower(strings.ReplaceAll(spelling, "_", "")))}
	parts := append(lex.Parts(spelling), strings.FieldsFunc(spelling, func(r rune) bool { return !unicode.IsDigit(r) })...)
	if len(parts) > 1 {
		for _, part := range parts {
			w.parts = append(w.parts, stem(part))
		}
	}
	return w
}

// spellings cuts text into words. Scripts that are written without spaces are cut into characters.
func spellings(text string) (all []string) {
	for run := range strings.FieldsFuncSeq(joinNumbers(text), func(r rune) bool { return !isInWord(r) }) {
		start := 0
		for i, r := range run {
			if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
				if i > start {
					all = append(all, run[start:i])
				}
				all, start = append(all, string(r)), i+len(string(r))
			}
		}
		if start < len(run) {
			all = append(all, run[start:])
		}
	}
	return all
}

var numberedName = lazy.Regexp(`\b([A-Z]{2,}|sha|utf)-(\d)`)

// joinNumbers spells SHA-1 and UTF-8 as code does.
func joinNumbers(text string) string {
	if !strings.Contains(text, "-") {
		return text
	}
	return numberedName().ReplaceAllString(text, "$1$2")
}

func isInWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '_'
}

// otherForms are those that the stemmer does not bring together.
var otherForms = strings.NewReplacer("isation", "ization", "ising", "izing", "alise", "alize", "onise", "onize", "imise", "imize", "iour", "ior")

var irregular = map[string]string{
	"threw": "throw", "thrown": "throw", "caught": "catch", "wrote": "write", "written": "write", "built": "build", "sent": "send",
	"kept": "keep", "held": "hold", "broke": "break", "broken": "break", "hid": "hide", "hidden": "hide", "ran": "run", "lost": "lose",
	"overridden": "override", "overwritten": "overwrite", "rewritten": "rewrite", "indices": "index", "children": "child",
}

func stem(lower string) string {
	if regular, ok := irregular[lower]; ok {
		lower = regular
	}
	env := snowballstem.NewEnv(otherForms.Replace(lower))
	english.Stem(env)
	return env.Current()
}

// stopWords say nothing of what a question is about.
var stopWords = func() map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(`a about all also am an and any anybody anyone are aren as at be because been being but by can cannot code
		could couldn d decide decided did didn discuss discussed do does doesn doing don ever for from had has have he here how i if in instead
		into is isn it its just like ll m made make me my need needed needs no not of on or our rather re reason really reviewer reviewers s
		said say she should shouldn so some t than that the their them then there these they this those to us use used uses using ve was wasn
		way we were what when where whether which who why will with won would wouldn you your`) {
		set[w] = true
	}
	return set
}()
