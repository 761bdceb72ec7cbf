package migration

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

const (
	// minCommits is how many independent commits make a migration, and minSweptFiles how many files do in fewer.
	minCommits, minSweptFiles = 3, 4
	// minAdoptions is how many later commits must have taken up what a sweep brought in.
	minAdoptions = 2
	// The confidences: of what several authors keep doing, of what is otherwise shown, and of what is not.
	firm, likely, quiet = 0.2, 0.12, 0.04
	maxExamples         = 5
)

// evidence is what speaks for and against a migration.
type evidence struct {
	// edits made it, the newest first. Files counts those too that were not parsed.
	edits []*edit
	files int
	// left counts the files that have the old form today, and writers are the commits that put it there.
	left    int
	writers []int
	// newName is what the new form brings in, if there is one.
	newName      string
	isDeprecated bool
	// mayBeLogic says that the two forms are different members of one class, so that each may have its uses.
	mayBeLogic bool
}

func commitsOf(edits []*edit) (commits []int) {
	for _, e := range edits {
		commits = append(commits, e.commit)
	}
	return slices.Compact(slices.Sorted(slices.Values(commits)))
}

// middle returns the commit by which a migration was plainly under way. Its first may be a chance edit of long before.
func middle(commits []int) int { return commits[len(commits)/2] }

// countBefore returns how many of some commits, which are in order, are newer than one.
func countBefore(commits []int, commit int) int {
	count, _ := slices.BinarySearch(commits, commit)
	return count
}

func isAmong(commits []int, commit int) bool {
	_, found := slices.BinarySearch(commits, commit)
	return found
}

// countIndependent takes what one author committed on one day for one decision.
func (h *history) countIndependent(commits []int) int {
	days := map[[2]string]bool{}
	for _, i := range commits {
		days[[2]string{h.commits[i].Author, h.commits[i].Date.UTC().Format(time.DateOnly)}] = true
	}
	return len(days)
}

func (h *history) countAuthors(commits []int) int {
	authors := map[string]bool{}
	for _, i := range commits {
		authors[h.commits[i].Author] = true
	}
	return len(authors)
}

// confidence is 0 for what is no migration.
func (h *history) confidence(e evidence) float64 {
	commits := commitsOf(e.edits)
	independent, since := h.countIndependent(commits), middle(commits)
	departures := countBefore(slices.Compact(slices.Sorted(slices.Values(e.writers))), since)
	adoptions := countBefore(slices.DeleteFunc(slices.Clone(h.gains[e.newName]), func(i int) bool { return isAmong(commits, i) }), since)
	isAdopted := adoptions >= 5*(departures+1)
	isWinning := e.left <= e.files || isAdopted && independent >= 2*minCommits
	isWide, staysAway := e.files >= minSweptFiles && len(e.edits) >= minCommits, departures == 0 && 5*e.left <= e.files
	isSweep := isWide && staysAway && adoptions >= minAdoptions
	switch {
	case 3*departures > len(commits)/2+1: // recent commits keep adding it, unmended
		return 0
	case e.isDeprecated && (independent >= 2 || e.files >= minSweptFiles):
		return firm
	case e.mayBeLogic && e.left > 0 && independent >= minCommits && isWinning:
		return quiet
	case independent >= minCommits && isWinning && h.countAuthors(commits) > 1:
		return firm
	case independent >= minCommits && isWinning, isSweep:
		return likely
	case independent >= 2 && isWinning:
		return quiet
	}
	return 0
}

// scopeOf keeps a migration to tests, or out of them, if all its edits were.
func scopeOf(edits []*edit) []lesson.Guard {
	if slices.ContainsFunc(edits, func(e *edit) bool { return e.isTest != edits[0].isTest }) {
		return nil
	}
	return []lesson.Guard{{Fact: facts.Test, Values: []string{"yes"}, Not: !edits[0].isTest}}
}

// conclude gives a lesson its confidence and its support. Verb says what the commits did.
func (h *history) conclude(l *lesson.Lesson, e evidence, verb string, examples []lesson.Example) {
	commits, rule := commitsOf(e.edits), &l.Rules[0]
	l.Basis = fmt.Sprintf("%s in %s by %s", verb, english.Plural(len(commits), "commit", ""), english.Plural(h.countAuthors(commits), "author", ""))
	if len(commits) < minCommits {
		l.Basis = fmt.Sprintf("%s in at least %s by %s", verb, english.Plural(len(e.edits), "file", ""), english.Plural(len(commits), "commit", ""))
	}
	l.Tally.First, l.Tally.Last = h.commits[commits[len(commits)-1]].Date, h.commits[commits[0]].Date
	rule.Confidence = h.confidence(e)
	rule.UnverifiedConfidence = rule.Confidence
	examples = slices.CompactFunc(examples, func(a, b lesson.Example) bool { return a.Commit == b.Commit })
	rule.Examples = examples[:min(len(examples), maxExamples)]
	if rule.Why = "The team's commits have been moving off it."; e.isDeprecated {
		rule.Why, l.SuppressedBy = "It is deprecated, and the team's commits have been moving off it.", []string{"deprecation", "removal"}
	}
}

func (h *history) example(e *edit, before, after string) lesson.Example {
	const maxCode = 400
	c := h.commits[e.commit]
	example := lesson.Example{Path: e.PathThen, Commit: c.ID, Date: c.Date, Note: c.Subject}
	if len(before) <= maxCode && len(after) <= maxCode {
		example.Before, example.After = before, after
	}
	return example
}
