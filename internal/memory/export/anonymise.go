package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
)

const (
	nobody = "someone"
	// maxRemembered bounds the comments of code that are not searched twice.
	maxRemembered = 1 << 18
)

var (
	email = lazy.Regexp(`[\w.+-]+@[\w-]+(?:\.[\w-]+)+`)
	word  = lazy.Regexp(`(?:\{@|\B@)?[\pL\pN_]+(?:[.-][\pL\pN_]+)*`)
	// credit matches from where a comment in code starts to name people, to the end of its line.
	credit = lazy.Regexp(`(?i)(@author|^[/* \t]+(?-i:Author:|Created by)|\bcopyright(?: \(c\)| ©)?[ \d,-]*\d|\bcopyright (?:\(c\)|©))[^*]*`)
	// javadocTag matches what looks like a mention, and is none.
	javadocTag = lazy.Regexp(`^@(?:author|code|deprecated|exception|formatter|hidden|index|inheritDoc|interface|link|linkplain|literal|` +
		`apiNote|implNote|implSpec|no[a-z]+|params?|returns?|see|serial\w*|since|snippet|summary|throws|value|version|javax?\..*)$`)
)

// An anonymiser takes names out of threads and code. It never changes the number of lines.
type anonymiser struct {
	// phrases replaces the names of several words, and words holds those of one.
	phrases    *strings.Replacer
	words      map[string]bool
	pseudonyms map[string]string
	comments   map[string]string
}

func newAnonymiser(reviewers []string) *anonymiser {
	a := &anonymiser{words: map[string]bool{}, pseudonyms: map[string]string{}, comments: map[string]string{}}
	var pairs []string
	for _, name := range slices.SortedFunc(slices.Values(reviewers), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		parts := word().FindAllString(name, -1)
		if len(parts) > 1 && !strings.Contains(name, "\n") {
			pairs = append(pairs, name, nobody)
		}
		for _, part := range parts {
			part = strings.TrimPrefix(part, "@")
			first, _ := utf8.DecodeRuneInString(part)
			// Of "account 7" and "Jo van Dam", only "Dam" is a name on its own.
			if len(part) > 2 && unicode.IsLetter(first) && (len(parts) == 1 || !unicode.IsLower(first)) {
				a.words[part] = true
			}
		}
	}
	a.phrases = strings.NewReplacer(pairs...)
	return a
}

// thread leaves a thread's files to the caller. Its reviewer gets a number,
// since a request counts for more the more people have made it.
func (a *anonymiser) thread(t *thread.Thread) {
	if t.Reviewer != "" {
		if a.pseudonyms[t.Reviewer] == "" {
			a.pseudonyms[t.Reviewer] = fmt.Sprintf("reviewer %d", len(a.pseudonyms)+1)
		}
		t.Reviewer = a.pseudonyms[t.Reviewer]
	}
	t.URL, t.Comment, t.Verbatim = "", a.prose(a.code(t.Comment)), a.prose(t.Verbatim)
	if t.Code = a.code(t.Code); !strings.Contains(t.Code, t.Selection) {
		t.Selection = ""
	}
	if t.Suggestion != nil {
		*t.Suggestion = a.code(*t.Suggestion)
	}
	if r := t.Revision; r != nil {
		r.Code, r.Lines = a.code(r.Code), a.code(r.Lines)
	}
}

// prose takes a word after "@" for a person, unless it is spelled like an annotation or a Javadoc tag.
func (a *anonymiser) prose(text string) string {
	return word().ReplaceAllStringFunc(a.phrases.Replace(email().ReplaceAllString(text, nobody)), func(w string) string {
		name, mention := strings.CutPrefix(w, "@")
		first, _ := utf8.DecodeRuneInString(name)
		if a.words[name] || mention && !unicode.IsUpper(first) && !javadocTag().MatchString(w) {
			return nobody
		}
		return w
	})
}

// code takes names out of comments. It goes by each line alone, so that a few
// lines come out the same as they do within their file.
func (a *anonymiser) code(code string) string {
	var out strings.Builder
	out.Grow(len(code))
	for line := range strings.Lines(code) {
		body := strings.TrimSuffix(line, "\n")
		start := commentStart(body)
		out.WriteString(body[:start])
		if start < len(body) {
			out.WriteString(a.comment(body[start:]))
		}
		out.WriteString(line[len(body):])
	}
	return out.String()
}

func commentStart(line string) int {
	if rest := strings.TrimLeft(line, " \t"); strings.HasPrefix(rest, "*") {
		return len(line) - len(rest)
	}
	start := len(line)
	for _, mark := range []string{"//", "/*"} {
		if at := strings.Index(line[:min(start+1, len(line))], mark); at >= 0 {
			start = at
		}
	}
	return start
}

func (a *anonymiser) comment(text string) string {
	clean, ok := a.comments[text]
	if !ok {
		if len(a.comments) >= maxRemembered {
			clear(a.comments)
		}
		text = strings.Clone(text) // or it would keep its whole file in memory
		clean = a.prose(credit().ReplaceAllString(text, "$1 "+nobody))
		a.comments[text] = clean
	}
	return clean
}
