package mine

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

const (
	// minSurprise is how unlikely by chance, in nats, the sharing of a word must be.
	minSurprise = 6
	// minShare is the share of a group's changes whose comments must use a word.
	minShare = 0.12
)

var (
	wordPattern = lazy.Regexp(`[\pL][\pL\pN_]*|==|!=|<>|->|::`)
	linkPattern = lazy.Regexp(`https?://\S+`)
	// filler is English that says nothing of what is asked. Java's keywords that
	// are also such words go with it.
	filler = wordSet(`a about above again all also always an and any are as at be because been being below better both but by can could
		d did do does doesn don either etc even first for from get had has have here how i if in instead into is isn it its just know
		let like line lines ll look looks m make may maybe me might minor more much must need needs needed new nit no not now of on one only or other our out
		perhaps please pls prefer probably rather re really s same see seems shall should so some something still style sure t than that the their them
		then there these they think this those to too up us use used uses using ve want was way we well were what when where which while why will with would you your`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func stem(word string) string {
	env := snowballstem.NewEnv(strings.ToLower(word))
	english.Stem(env)
	return env.Current()
}

// wordsOf returns the distinct stems of a text, sorted.
func wordsOf(prose string) []string {
	var words []string
	for _, word := range wordPattern().FindAllString(linkPattern().ReplaceAllString(prose, " "), 200) {
		if lower := strings.ToLower(word); lex.IsKeyword(lower) && !filler[lower] {
			words = append(words, lower)
		} else if !filler[lower] {
			words = append(words, stem(word))
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// A vocabulary counts the comments that use each word.
type vocabulary struct {
	uses     map[string]int
	comments int
}

func newVocabulary(comments []*comment) *vocabulary {
	v := &vocabulary{map[string]int{}, len(comments)}
	for _, c := range comments {
		for _, word := range c.words {
			v.uses[word]++
		}
	}
	return v
}

// changesByWord holds the changes in which each word occurs.
type changesByWord[Change comparable] map[string]map[Change]bool

func (c changesByWord[Change]) add(words []string, change Change) {
	for _, word := range words {
		if c[word] == nil {
			c[word] = map[Change]bool{}
		}
		c[word][change] = true
	}
}

// typical returns the words that a group's comments share far more often than
// others do, each with the share of the group's changes that has it. A word of
// the request's own needs less evidence, since it was not searched for.
func (v *vocabulary) typical(group []*ask, own []string) map[string]float64 {
	uses, changes := map[string]int{}, changesByWord[string]{}
	for _, a := range group {
		changes.add(a.words, a.change)
		for _, word := range a.words {
			uses[word]++
		}
	}
	n := float64(countChanges(group))
	typical := map[string]float64{}
	for word, in := range changes {
		k, isOwn := float64(len(in)), slices.Contains(own, word)
		// As if there were a hundred more comments, which a small history needs.
		usual := (float64(v.uses[word]-uses[word]) + 1) / (float64(v.comments-len(group)) + 100)
		// The first use is what suggests any other word, so it is no evidence for it.
		surprise := (n - 1) * divergence((k-1)/(n-1), usual)
		if isOwn {
			surprise = 1.5 * n * divergence(k/n, usual)
		}
		isShared := k >= 2 && (k/n >= minShare || isOwn)
		if isShared && k/n > 3*usual && surprise >= minSurprise {
			typical[word] = k / n
		}
	}
	return typical
}

// distinctive returns the typical words of which one is enough to show what a comment
// asks for. A word such as "method" may be typical, and yet be in comments of every kind.
func (v *vocabulary) distinctive(typical map[string]float64, own []string) []string {
	lift := func(word string) float64 {
		return math.Log(typical[word] * float64(v.comments+100) / float64(v.uses[word]))
	}
	best := 0.0
	for word := range typical {
		best = max(best, lift(word))
	}
	return slices.DeleteFunc(keysByFallingValue(typical), func(word string) bool {
		return lift(word) < 0.6*best && typical[word] < 0.5 && !slices.Contains(own, word)
	})
}

// divergence is Kullback and Leibler's, of a coin p from a coin q.
func divergence(p, q float64) float64 { return xLogRatio(p, q) + xLogRatio(1-p, 1-q) }

func xLogRatio(p, q float64) float64 {
	if p <= 0 {
		return 0
	}
	return p * math.Log(p/q)
}

// keysByFallingValue returns the keys of a map by falling value.
func keysByFallingValue[V cmp.Ordered](counts map[string]V) []string {
	keys := make([]string, 0, len(counts))
	for key := range counts {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	return keys
}
