package mine

import (
	"regexp"
	regexpsyntax "regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// A wording is a regular expression for comments, in any case, as the numbers of its alternatives among some wordings.
type wording []int

// Every comment is tried with hundreds of wordings, which have much in common, and the regexp package is slow on
// many alternatives. So each alternative is run alone, once, and only on a comment that has its words.
type wordings struct {
	alternatives []alternative
	numbers      map[string]int // by their source
}

type alternative struct {
	// Every match has one word of each of these lists, in lower case.
	needs    [][]string
	compiled func() *regexp.Regexp
}

func (all *wordings) add(source string) (w wording, _ error) {
	if all.numbers == nil {
		all.numbers = map[string]int{}
	}
	branches := []string{source}
	if !rareSyntax().MatchString(source) {
		branches = branchesOf(source)
	}
	for _, branch := range branches {
		if _, isKnown := all.numbers[branch]; !isKnown {
			expression, err := regexpsyntax.Parse(branch, regexpsyntax.Perl)
			if err != nil {
				return nil, err
			}
			all.numbers[branch] = len(all.alternatives)
			compile := func() *regexp.Regexp { return regexp.MustCompile("(?i)" + branch) }
			all.alternatives = append(all.alternatives, alternative{requiredWords(expression), sync.OnceValue(compile)})
		}
		w = append(w, all.numbers[branch])
	}
	return w, nil
}

// rareSyntax is what branchesOf does not follow: flags, names, quoting, and brackets inside a class.
var rareSyntax = lazy.Regexp(`\(\?[^:]|\\Q|\[\^?\]|\[:`)

// branchesOf cuts an expression into its outermost alternatives. It cuts the text, since printing
// a parsed expression takes milliseconds for each negated class.
func branchesOf(source string) (branches []string) {
	start, depth, inClass, firstClosed := 0, 0, false, -1
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\':
			i++
		case inClass || c == '[':
			inClass = c != ']'
		case c == '(':
			depth++
		case c == ')':
			if depth--; depth == 0 && firstClosed < 0 {
				firstClosed = i
			}
		case c == '|' && depth == 0:
			branches, start = append(branches, branchesOf(source[start:i])...), i+1
		}
	}
	switch {
	case start > 0:
		return append(branches, branchesOf(source[start:])...)
	case strings.HasPrefix(source, "(") && firstClosed == len(source)-1:
		return branchesOf(strings.TrimPrefix(source[1:firstClosed], "?:"))
	}
	return []string{source}
}

// matcher returns a function that reports whether a comment has one of the wordings.
func (all *wordings) matcher(comment string) func(wording) bool {
	lower := strings.ToLower(comment)
	isInComment := func(word string) bool { return strings.Contains(lower, word) }
	isLacking := func(words []string) bool { return !slices.ContainsFunc(words, isInComment) }
	wasTried, matches := make([]bool, len(all.alternatives)), make([]bool, len(all.alternatives))
	return func(w wording) bool {
		return slices.ContainsFunc(w, func(i int) bool {
			if a := all.alternatives[i]; !wasTried[i] {
				wasTried[i], matches[i] = true, !slices.ContainsFunc(a.needs, isLacking) && a.compiled().MatchString(comment)
			}
			return matches[i]
		})
	}
}

// requiredWords returns lists of lower-case texts, the most telling first. Every match of the expression has one of each.
func requiredWords(e *regexpsyntax.Regexp) (lists [][]string) {
	switch e.Op {
	case regexpsyntax.OpLiteral:
		return [][]string{{strings.ToLower(string(e.Rune))}}
	case regexpsyntax.OpCapture, regexpsyntax.OpPlus:
		return requiredWords(e.Sub[0])
	case regexpsyntax.OpAlternate:
		var words []string
		for _, branch := range e.Sub {
			more := requiredWords(branch)
			if more == nil {
				return nil
			}
			words = append(words, more[0]...)
		}
		return [][]string{words}
	case regexpsyntax.OpConcat:
		for _, part := range e.Sub {
			lists = append(lists, requiredWords(part)...)
		}
		slices.SortStableFunc(lists, func(a, b []string) int { return shortest(b) - shortest(a) })
	}
	return lists
}

func shortest(words []string) int {
	return len(slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) }))
}
