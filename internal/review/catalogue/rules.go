package catalogue

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// A Rule is an instruction to whoever writes code. It stands for the lessons that ask for the same thing.
// Every text is one line, in which what stands between backticks is code.
type Rule struct {
	// ID is that of the weightiest of those lessons.
	ID   string `json:"id"`
	Text string `json:"text"`
	// Where is empty if Text says it all.
	Where string `json:"where,omitempty"`
	// Comment is a reviewer's own words, where Text may not be enough. It is quoted data.
	Comment string `json:"comment,omitempty"`
	// Before and After are code from one example. Either may be empty.
	Before   string          `json:"before,omitempty"`
	After    string          `json:"after,omitempty"`
	Category lesson.Category `json:"category"`
	// Changes is the most that any one of the lessons was asked in, since one change may count for several.
	// It is 0 in a rule of the starter memory.
	Changes int  `json:"changes,omitempty"`
	Starter bool `json:"starter,omitempty"`
	// Basis is set instead for a rule from the code and its commits, and says what it rests on.
	Basis string `json:"basis,omitempty"`
	// Written says that the team wrote it, or switched it on.
	Written bool `json:"written,omitempty"`
	// Discretionary says that reviewers let most such code pass, so that it is not to be followed blindly.
	Discretionary bool `json:"discretionary,omitempty"`
}

// The starter memory only brings a team's rules up to fewRules, since it says little that is news to a model.
const fewRules = 12

// minDiscretionary is the fewest changes behind a discretionary rule. With fewer, its pattern is often wider than what was meant.
const minDiscretionary = 5

// Rules returns the rules in use, those that the team wrote, those of its reviews with the weightiest first, then those of its code.
// With the path of a file from the root, which need not exist, it leaves out those that cannot apply there.
func Rules(ctx context.Context, m Memory, path string) ([]Rule, error) {
	lessons, err := m.Lessons(ctx, review.Active)
	if err != nil {
		return nil, err
	}
	mayHold, err := guardsAt(path)
	if err != nil {
		return nil, err
	}
	var written, team, read, starter []applied
	for _, l := range lessons {
		switch a := apply(l, mayHold); {
		case len(a.rules) == 0:
		case isWritten(l):
			written = append(written, a)
		case l.Starter:
			starter = append(starter, a)
		case l.Origin.IsRepository():
			read = append(read, a)
		case l.Tally.Changes > 0: // a low threshold lets in known points that nobody asked for
			team = append(team, a)
		}
	}
	rules := append(writtenRules(written, path), teamRules(team)...)
	rules = append(rules, repositoryRules(read, team, rules, path == "")...)
	general := starterRules(starter, slices.Concat(written, team, read))
	return append(rules, general[:min(len(general), max(fewRules-len(rules), 0))]...), nil
}

// An applied lesson has only those of its rules that are in use, and may hold at a path.
type applied struct {
	review.LessonInfo
	rules []lesson.Rule
}

func apply(l review.LessonInfo, mayHold func([]lesson.Guard) bool) applied {
	a := applied{LessonInfo: l}
	for _, r := range l.Rules {
		if l.Status == review.Active && r.Confidence >= l.Threshold && mayHold(l.Guards) && mayHold(r.Guards) {
			a.rules = append(a.rules, r)
		}
	}
	return a
}

// weight is high for what was asked for lately and often, and is seldom let pass.
func (a applied) weight() (sum float64) {
	for _, r := range a.rules {
		sum += r.Tally.Asked * r.Confidence
	}
	return sum
}

// guardsAt returns a test of whether guards may hold in a file, of which only the path is known.
func guardsAt(path string) (func([]lesson.Guard) bool, error) {
	if path == "" {
		return func([]lesson.Guard) bool { return true }, nil
	}
	doc, err := review.NewDocument(path, "")
	if err != nil {
		return nil, err
	}
	file := syntax.New(path, doc.File)
	site := facts.Site{File: file, Node: file.Root}
	return func(guards []lesson.Guard) bool {
		return !slices.ContainsFunc(guards, func(g lesson.Guard) bool {
			if isAboutFolder(g) {
				matches, err := regexp.MatchString(g.Regexp, path)
				return err == nil && matches == g.Not && (g.Not || !strings.HasSuffix(path, "/")) // a folder may hold the module
			}
			return isAboutFile(g) && g.Regexp == "" && site.AnswersAny(g.Fact, g.Values) == g.Not
		})
	}, nil
}

func isAboutFile(g lesson.Guard) bool { return g.Subject == facts.Path || g.Question == "test" }

// teamRules makes one rule of the lessons that give the same instruction.
func teamRules(lessons []applied) []Rule {
	slices.SortFunc(lessons, func(a, b applied) int { return cmp.Or(cmp.Compare(b.weight(), a.weight()), cmp.Compare(a.ID, b.ID)) })
	type group struct {
		text    string
		weight  float64
		lessons []applied
	}
	var groups []group
	positions := map[string]int{}
	for _, a := range lessons {
		text := instruction(a)
		i, isKnown := positions[text]
		if !isKnown {
			i, groups = len(groups), append(groups, group{text: text})
			positions[text] = i
		}
		groups[i].weight += a.weight()
		groups[i].lessons = append(groups[i].lessons, a)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(b.weight, a.weight) })
	rules := []Rule{}
	for _, g := range groups {
		first := g.lessons[0]
		r := Rule{ID: first.ID, Text: g.text, Where: where(g.lessons), Comment: quotable(first), Category: first.Category}
		r.Before, r.After = smallExample(g.lessons)
		if first.Kind == lesson.Code && first.Add == "" && !saysWhere(first) && r.Before == "" {
			continue // nothing would tell what to write instead
		}
		r.Discretionary = isDiscretionary(first)
		for _, a := range g.lessons {
			r.Changes = max(r.Changes, a.Tally.Changes)
		}
		if !r.Discretionary || r.Changes >= minDiscretionary {
			rules = append(rules, r)
		}
	}
	return rules
}
