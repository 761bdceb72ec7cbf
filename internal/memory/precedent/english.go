package precedent

import (
	"regexp"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
)

var (
	// isFunctionWord has the words of three letters or more that name nothing, even where code is spelled alike.
	isFunctionWord = setOf(`about after all also and any are because been before being both but can could did does doesn don each
		for from get had has have her here his how into isn its just may maybe might more much nit not now one only other our out over
		please same shall should since some such than that the their them then there these they think this those too use used using very
		was were what when where which while who why will with would you your`)

	// ofItsReview matches a comment that leans on another, or speaks of its own change.
	ofItsReview = regexp.MustCompile(`(?i)\b(?:same|ditto|likewise|above|below|also here|here also|here too|as well|comments? (?:on|in|about)|my \w+ comments?|` +
		`previous\w*|earlier|legacy|(?:like|as) you|other (?:methods?|places?|files?)|lines? #?\d+|L\d{2,}|patch ?set|PS ?\d|(?:this|the|another|separate|next) (?:change|commit|patch|pr)|` +
		`revert\w*|restore|back|unrelated|again|any ?more|no longer|why did|changed|removed this)\b`)
	// ofItsSetting matches a comment that rests on more than the form of its lines: on their words, or on what other code does.
	ofItsSetting = regexp.MustCompile(`(?i)\b(?:now|already|still|(?:un|not |never |only )used|used only|moved?|renam\w+|typo|inlined?|these|those|` +
		`(?:can|could|ever|never|always|known to)(?: \w+){0,3} (?:be|is) (?:non-?)?null)\b`)
	// directive matches a comment that says what to do, and inquiry one that only wants to know.
	directive = regexp.MustCompile(`(?i)\b(?:use|using|prefer\w*|instead|rather|better|avoid|never|don'?t|do not|no need|not (?:needed|necessary|required)|` +
		`un(?:needed|necessary)|redundant|replace\w*|should|consider|simplif\w+|enough|get rid|drop)\b`)
	inquiry = regexp.MustCompile(`(?i)\b(?:why|what|how|sure|really|understand|wonder\w*)\b`)
)

// StandsAlone reports whether a comment can be understood away from its review.
func StandsAlone(comment string) bool {
	prose, _ := thread.CutSuggestion(comment)
	return !ofItsReview.MatchString(prose) && !thread.IsPraise(prose)
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
