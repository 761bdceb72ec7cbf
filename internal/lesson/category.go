package lesson

import (
	"regexp"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// A Category says what is at stake in a request.
type Category string

// The categories.
const (
	Bug         Category = "bug"
	Security    Category = "security"
	Performance Category = "performance"
	Style       Category = "style"
	Docs        Category = "docs"
)

// Categories are all of them, the gravest first.
var Categories = []Category{Security, Bug, Performance, Docs, Style}

// CategoryNames returns Categories as users write them.
func CategoryNames() (names []string) {
	for _, c := range Categories {
		names = append(names, string(c))
	}
	return names
}

// Graver returns the category that has more at stake.
func Graver(a, b Category) Category {
	if slices.Index(Categories, b) < slices.Index(Categories, a) {
		return b
	}
	return a
}

// IsNit reports whether code that ignores the request still behaves as it should.
func (c Category) IsNit() bool { return c == Style || c == Docs }

// categoryCues are the words in which reviewers give their reason. They leave out
// what is also said of taste, such as "wrong", "error" and "exception".
var categoryCues = map[Category]func() *regexp.Regexp{
	Security: cues(`security|(?:in)?secure(?:ly)?|vulnerab\w+|injection|xss|csrf|xxe|cve|attackers?|exploit\w*|sanitiz\w+|sanitis\w+|untrusted|` +
		`sensitive (?:data|information)|(?:path|directory) traversal|(?:plain|clear) ?text|brute force|(?:log\w*|expos\w+|hard-?cod\w+) (?:\w+ )?(?:passwords?|secrets?|credentials)`),
	Bug: cues(`bugs?|buggy|npes?|null ?pointer\w*|(?:can|could|may|might) (?:be|return) null|leak\w*|race|races|racy|dead ?locks?|thread[- ]?safe\w*|` +
		`overflows?|off[- ]by[- ]one|out of bounds|crash\w*|corrupt\w*|infinite (?:loop|recursion)|(?:never|not) (?:be )?closed|swallow\w*|` +
		`(?:will|would|can|could|may) (?:fail|throw)|(?:always|never) (?:true|false)|los(?:e|es|ing|t) the (?:\w+ )?(?:cause|stack ?trace)|by identity`),
	Performance: cues(`performance|performant|faster|slow(?:er|ly)?|(?:in)?efficient(?:ly)?|efficiency|expensive|cheaper|costly|overhead|quadratic|` +
		`allocat(?:es|ing|ions?)|wasteful|hot (?:path|loop)|lazily`),
	Docs: cues(`java ?docs?|docs?|document(?:ed|ation)?|typos?|spelling|copyright|licen[cs]e header`),
}

func cues(words string) func() *regexp.Regexp { return lazy.Regexp(`(?i)\b(?:` + words + `)\b`) }

// CategoryOf returns the gravest category that a comment's words point to. With no such word it is Style.
func CategoryOf(comment string) Category {
	i := slices.IndexFunc(Categories, func(c Category) bool { return c == Style || categoryCues[c]().MatchString(comment) })
	return Categories[i]
}
