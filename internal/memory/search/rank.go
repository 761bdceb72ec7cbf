package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// A Term is one thing that a question asks about: a word, or a symbol such as Cart.total.
type Term struct {
	// Text is as it was written.
	Text string
	// isCode is set if it is spelled as only code is.
	isCode bool
}

var (
	// A name is an identifier, or several with dots, "#" or "::" between, perhaps quoted or called.
	namePattern = lazy.Regexp("[`\"]?[\\pL\\pN\\pM_]+(?:(?:\\.|#|::|\\$)[\\pL\\pN\\pM_]+)*(?:\\(|[`\"])?")
	codePattern = lazy.Regexp(`\p{Ll}\p{Lu}|\p{Lu}\p{Lu}\p{Ll}{2}|[._(` + "`]")
	separators  = strings.NewReplacer("#", ".", "::", ".", "$", ".")
)

// Terms returns what a question asks about. Stop words are left out unless they are quoted or called.
func Terms(question string) (terms []Term) {
	for _, written := range namePattern().FindAllString(joinNumbers(question), -1) {
		written = separators.Replace(written)
		name := strings.Trim(written, "`\"(")
		isLiteral := strings.HasSuffix(written, "(") || len(name) == len(written)-2
		if stopWords[strings.ToLower(name)] && !isLiteral {
			continue
		}
		if !slices.ContainsFunc(terms, func(t Term) bool { return t.Text == name }) {
			terms = append(terms, Term{name, codePattern().MatchString(written)})
		}
	}
	return terms
}

// A Hit is a thread that was found. Its score compares only with those of the same search.
type Hit struct {
	ID    int64
	Score float64
	date  uint64
}

// How well a thread matches a term, beside the 1 of one that says it over and over.
const (
	// onSymbol is for a thread on the class or member that the term names.
	onSymbol = 1
	// onWord is the same where the term may be a plain word, such as "close".
	onWord = 0.25
	// inParts is for a thread that has "read" and "line", but not readLine.
	inParts = 0.4
)

// asOneName is the share by which a score can rise if two terms in a row are a name in the thread, as "pack list" is packList.
const asOneName = 0.6

// minCoverage is the share of a question, with its terms weighed by rarity, that a thread must match beside the thread that matches most.
const minCoverage = 0.5

// Rank returns those of some threads that match the terms, the best first and otherwise the newest. With no terms, all match.
// It also returns the terms that no thread of the index has.
func (x Index) Rank(terms []Term, among Set) (hits []Hit, unknown []string) {
	threads := 0
	for range x.postings(dateKey) {
		threads++
	}
	type tally struct{ score, covered float64 }
	tallies, mostCovered := map[int64]tally{}, 0.0
	for _, term := range terms {
		matches, frequency := x.matches(term)
		if len(matches) == 0 {
			unknown = append(unknown, term.Text)
		}
		rarity := math.Log(1 + (float64(max(threads-frequency, 0))+0.5)/(float64(frequency)+0.5))
		for id, strength := range matches {
			if among.has(id) {
				t := tallies[id]
				t = tally{t.score + rarity*strength, t.covered + rarity}
				tallies[id], mostCovered = t, max(mostCovered, t.covered)
			}
		}
	}
	for i := 1; i < len(terms); i++ {
		for id, value := range x.postings(wordKey(newWord(terms[i-1].Text + terms[i].Text).whole)) {
			if t, ok := tallies[id]; ok {
				tallies[id] = tally{t.score * (1 + asOneName*float64(value)/fullStrength), t.covered}
			}
		}
	}
	for id, date := range x.postings(dateKey) {
		if t, matched := tallies[id]; matched && t.covered >= minCoverage*mostCovered {
			hits = append(hits, Hit{id, t.score * t.covered / mostCovered, date})
		} else if len(terms) == 0 && among.has(id) {
			hits = append(hits, Hit{ID: id, date: date})
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.date, a.date), cmp.Compare(b.ID, a.ID))
	})
	return hits, unknown
}

// strengths say how well each of some threads matches.
type strengths map[int64]float64

// matches also returns the number of threads by which the term's rarity is judged: those that have it whole, if any do.
func (x Index) matches(term Term) (matches strengths, frequency int) {
	names := withoutPackage(strings.Split(term.Text, "."))
	var wholes, parts []string
	for _, w := range (stemmer{}).words(strings.Join(names, " ")) {
		wholes = append(wholes, w.whole)
		if parts = append(parts, w.parts...); w.parts == nil {
			parts = append(parts, w.whole)
		}
	}
	matches = x.withAll(wholes)
	bonus := onWord
	if term.isCode {
		bonus = onSymbol
	} else if unicode.IsUpper([]rune(term.Text)[0]) {
		bonus = (onSymbol + onWord) / 2
	}
	for id := range x.postings(symbolKey(strings.Join(names, "."))) {
		matches[id] += bonus
	}
	frequency = len(matches)
	if len(parts) > len(wholes) && (frequency == 0 || len(names) == 1) {
		for id, strength := range x.withAll(parts) {
			matches[id] = max(matches[id], inParts*strength)
		}
	}
	return matches, cmp.Or(frequency, len(matches))
}

// withoutPackage returns the names from the first class on, as Cart and total of com.shop.Cart.total.
func withoutPackage(names []string) []string {
	class := slices.IndexFunc(names, func(name string) bool { return strings.IndexFunc(name, unicode.IsUpper) == 0 })
	return names[max(class, 0):]
}

// withAll returns the threads that have each of some stems, with the strength of the weakest.
func (x Index) withAll(stems []string) strengths {
	found := strengths{}
	for i, stem := range stems {
		next := strengths{}
		for id, value := range x.postings(wordKey(stem)) {
			if strength := float64(value) / fullStrength; i == 0 {
				next[id] = strength
			} else if weakest, ok := found[id]; ok {
				next[id] = min(weakest, strength)
			}
		}
		found = next
	}
	return found
}
