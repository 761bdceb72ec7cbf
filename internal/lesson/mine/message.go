package mine

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
)

const (
	maxComment = 160
	// minShared is the share of a comment's words that other comments of its group must have too.
	minShared = 0.8
)

var (
	// softener matches an opening that says nothing. A word that may be the subject, such as Optional, must be set off as a label.
	softener = lazy.Regexp(`(?i)^\(?(?:(?:nit(?:pick)?|nb|please|pls|also|again|and|same here)\b|` +
		`(?:style|minor|optional|suggestion)(?:\s+nit(?:pick)?\b|\s*\)|\s*[:;,.-]+\s))[\s:;,.)-]*`)
	// hedge matches an aside that weakens a request.
	hedge = lazy.Regexp(`(?i)^(?:(?:imh?o|i think|i guess|i believe|maybe|perhaps)[,:]?\s+)|[\s,]*\b(?:imh?o|i think|i guess|please|pls)\b[\s.!]*$`)
	// verdict matches a judgement that leaves the author to guess what to do, unless it comes with a directive.
	verdict   = lazy.Regexp(`(?i)\b(?:not (?:needed|necessary|required)|unnecessary|unneeded|redundant|wrong|ugly|odd|strange|weird)\b`)
	directive = lazy.Regexp(`(?i)\b(?:add|remove|drop|delete|use|prefer|make|move|replace|rename|avoid|inline|write|should|must|instead)\b`)
	// because matches where a comment turns to its reason.
	because = lazy.Regexp(`(?i)[,;:(]?\s\(?(?:because|since|as (?:it|this|they|we)|so that|otherwise|or (?:it|else)|to (?:avoid|prevent|keep|make))\b|[,;:.] (?:it|that|this|they)\b`)
	quoted  = lazy.Regexp("`[^`]*`|\"[^\"]*\"")
	// tiedToChange matches what ties a comment to its own change: numbers, links, and other places.
	tiedToChange = lazy.Regexp(`(?i)\d|://|\^|\n|^wh(?:y|at)\b|\b(?:also|above|below|previous|same|too|as well|these|those|them|both|others?|all|elsewhere|now|still|anymore|I|my)\b`)
)

// clearestComment returns the comment that says best what a group's comments say, of
// those that could be said of other code, or "".
func (m *miner) clearestComment(c *candidate, asks []*ask) string {
	uses, newNames := changesByWord[string]{}, changesByWord[string]{}
	for _, a := range asks {
		uses.add(a.words, a.change)
		newNames.add(a.reading.newNames, a.change)
	}
	isGeneral := func(name string) bool {
		return len(newNames[name]) >= minEdited || strings.Contains(c.Add+" "+c.Remove, name) ||
			slices.ContainsFunc(c.Shape.Leaves(), func(p *pattern.Pattern) bool { return p.Text == name })
	}

	changes, own := float64(countChanges(asks)), c.ownWords()
	best, bestScore := "", 0.0
	for _, a := range asks {
		sentence := toSentence(a.text)
		if !standsAlone(sentence, isGeneral) || verdict().MatchString(sentence) && !directive().MatchString(sentence) {
			continue
		}
		var shared, likeness, size float64
		for _, word := range a.words {
			rarity := math.Log(float64(m.words.comments+1) / float64(m.words.uses[word]))
			others := float64(len(uses[word]) - 1)
			switch {
			case slices.Contains(a.names, word) && others < changes/2 && !slices.Contains(own, word):
				shared = math.Inf(-1) // it speaks of its own code
			case others > 0:
				shared++
			}
			likeness, size = likeness+others*rarity*rarity, size+rarity*rarity
		}
		score := likeness / math.Sqrt(size)
		needed := minShared
		if because().MatchString(sentence) { // few give the reason, so its words are seldom shared
			score, needed = 2*score, minShared/2
		}
		if shared >= needed*float64(len(a.words)) && !strings.HasSuffix(sentence, "?") && score > bestScore {
			best, bestScore = sentence, score
		}
	}
	return best
}

// why returns the reason for a rule whose comment gives none: that of a known lesson which asks the same, or else the team's practice.
func (c *candidate) why(r *lesson.Rule, known *lesson.Lesson) string {
	switch isQuoted := !c.Kind.IsDetail() || c.Instruction() == ""; {
	case isQuoted && because().MatchString(r.Comment):
		return ""
	case known != nil && known.Reason != "":
		return toSentence(known.Reason)
	case r.Features.ComplianceRate > rank.FirmCompliance:
		return "Most code here does."
	}
	return "That is often asked for here."
}

// standsAlone reports whether a comment is a short sentence that names only what is general.
func standsAlone(sentence string, isGeneral func(name string) bool) bool {
	if len(sentence) > maxComment || len(strings.Fields(sentence)) < 4 || tiedToChange().MatchString(sentence) {
		return false
	}
	return !slices.ContainsFunc(append(lex.Mentions(sentence), quotedWords(sentence)...), func(name string) bool { return !isGeneral(name) })
}

// quotedWords returns the words that a comment sets off, keywords too.
func quotedWords(comment string) []string {
	return wordPattern().FindAllString(strings.Join(quoted().FindAllString(comment, -1), " "), -1)
}

// toSentence makes a sentence of a comment.
func toSentence(comment string) string {
	comment = strings.TrimSpace(comment)
	for softener().MatchString(comment) || hedge().MatchString(comment) {
		comment = hedge().ReplaceAllString(softener().ReplaceAllString(comment, ""), "")
	}
	first, size := utf8.DecodeRuneInString(comment)
	if word, _, _ := strings.Cut(comment, " "); size > 0 && word == strings.ToLower(word) && !strings.ContainsAny(word, "(.") {
		comment = string(unicode.ToUpper(first)) + comment[size:]
	}
	if last, _ := utf8.DecodeLastRuneInString(comment); unicode.IsLetter(last) {
		comment += "."
	}
	return comment
}
