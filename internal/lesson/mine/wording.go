package mine

import (
	"regexp"
	regexpsyntax "regexp/syntax"
	"slices"
	"strings"
	"sync"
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

func (all *wordings) add(source string) (wording, error) {
	expression, err := regexpsyntax.Parse(source, regexpsyntax.Perl|regexpsyntax.FoldCase)
	if err != nil {
		return nil, err
	}
	if all.numbers == nil {
		all.numbers = map[string]int{}
	}
	return all.addBranches(expression), nil
}

func (all *wordings) addBranches(e *regexpsyntax.Regexp) (w wording) {
	if e.Op == regexpsyntax.OpAlternate || e.Op == regexpsyntax.OpCapture {
		for _, branch := range e.Sub {
			w = append(w, all.addBranches(branch)...)
		}
		return w
	}
	source := e.String()
	if _, isKnown := all.numbers[source]; !isKnown {
		all.numbers[source] = len(all.alternatives)
		compile := func() *regexp.Regexp { return regexp.MustCompile(source) }
		all.alternatives = append(all.alternatives, alternative{requiredWords(e), sync.OnceValue(compile)})
	}
	return wording{all.numbers[source]}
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
