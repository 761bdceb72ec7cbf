package precedent

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

var (
	// isFunctionWord has the words of three letters or more that name nothing, even where code is spelled alike.
	isFunctionWord = setOf(`about after all also and any are because been before being both but can could did does doesn don each
		for from get had has have her here his how into isn its just may maybe might more much nit not now one only other our out over
		please same shall should since some such than that the their them then there these they think this those too use used using very
		was were what when where which while who why will with would you your`)

	// ofItsReview matches a comment that leans on another, or speaks of its own change.
	ofItsReview = lazy.Regexp(`(?i)\b(?:same|ditto|likewise|above|below|also here|here also|here too|as well|comments? (?:on|in|about)|my \w+ comments?|` +
		`previous\w*|earlier|legacy|(?:like|as) you|other (?:methods?|places?|files?)|lines? #?\d+|L\d{2,}|patch ?set|PS ?\d|(?:this|the|another|separate|next) (?:change|commit|patch|pr)|` +
		`revert\w*|restore|back|unrelated|again|any ?more|no longer|why did|changed|removed this)\b`)
	// ofItsSetting matches a comment that rests on more than the form of its lines: on their words, or on what other code does.
	ofItsSetting = lazy.Regexp(`(?i)\b(?:now|already|still|(?:un|not |never |only )used|used only|moved?|renam\w+|typo|inlined?|these|those|` +
		`(?:can|could|ever|never|always|known to)(?: \w+){0,3} (?:be|is) (?:non-?)?null)\b`)
	// directive matches a comment that says what to do, and inquiry one that only wants to know.
	directive = lazy.Regexp(`(?i)\b(?:use|using|prefer\w*|instead|rather|better|avoid|never|don'?t|do not|no need|not (?:needed|necessary|required)|` +
		`un(?:needed|necessary)|redundant|replace\w*|should|consider|simplif\w+|enough|get rid|drop)\b`)
	inquiry = lazy.Regexp(`(?i)\b(?:why|what|how|sure|really|understand|wonder\w*)\b`)
)

// StandsAlone reports whether a comment can be understood away from its review.
func StandsAlone(comment string) bool {
	prose, _ := thread.CutSuggestion(comment)
	return !ofItsReview().MatchString(prose) && !thread.IsPraise(prose)
}

// stems returns the distinct words of prose or code without their endings, and keywords as they are.
func stems(s string) []string {
	var all []string
	seen := map[string]bool{}
	for _, word := range lex.Parts(s) {
		if word = stem(word); word != "" && !seen[word] {
			seen[word], all = true, append(all, word)
		}
	}
	return all
}

// stem returns "" for a word that names nothing. Unlike a stemmer for English, it leaves the start of a name as code spells it.
func stem(word string) string {
	if len(word) < 3 || isFunctionWord[word] {
		return ""
	}
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		if stem, found := strings.CutSuffix(word, ending); found && len(stem) >= 3 && !lex.IsKeyword(word) {
			return stem
		}
	}
	return word
}

// stemFinder returns a test of whether a word is among stems(s). For a few words it is far cheaper, since it splits only the names that hold them.
func stemFinder(s string) func(word string) bool {
	if utf8.RuneCountInString(s) != len(s) || !utf8.ValidString(s) { // the lower case of such a text may have other offsets
		all := counts(stems(s))
		return func(word string) bool { return all[word] > 0 }
	}
	lower := strings.ToLower(s)
	isLetter := func(i int) bool { return 0 <= i && i < len(lower) && 'a' <= lower[i] && lower[i] <= 'z' }
	return func(word string) bool {
		for end := 0; ; {
			skipped := strings.Index(lower[end:], word)
			if skipped < 0 {
				return false
			}
			start := end + skipped
			for end = start + len(word); isLetter(end); {
				end++
			}
			for isLetter(start - 1) {
				start--
			}
			if slices.ContainsFunc(lex.Parts(s[start:end]), func(part string) bool { return stem(part) == word }) {
				return true
			}
		}
	}
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
