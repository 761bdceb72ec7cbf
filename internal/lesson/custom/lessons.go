package custom

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// A rule links to maxExamples, of which up to maxMendExamples are commits.
const maxExamples, maxMendExamples = 4, 2

var pathFact = facts.Fact{Subject: facts.Self, Question: "path"}

// lessonsOf makes, for each side that is a custom somewhere, a lesson for each kind of departure from it, with a rule for each region.
func (s *survey) lessonsOf(c *choice, customs []verdict, enforcer string) (lessons []*lesson.Lesson) {
	for len(customs) > 0 {
		side := customs[0].side
		isOfSide := func(v verdict) bool { return v.side.name == side.name }
		verdicts := slices.DeleteFunc(slices.Clone(customs), func(v verdict) bool { return !isOfSide(v) })
		customs = slices.DeleteFunc(customs, isOfSide)
		slices.SortStableFunc(verdicts, func(a, b verdict) int { return cmp.Compare(b.confidence, a.confidence) })
		for _, l := range c.departures(side) {
			l.Basis, l.EnforcedBy = s.basis(c, verdicts), enforcer
			s.addRules(l, verdicts)
			lessons = append(lessons, l)
		}
	}
	return lessons
}

// addRules replaces the cases of a finder with a copy of them, and of their fixes, for each verdict.
func (s *survey) addRules(l *lesson.Lesson, verdicts []verdict) {
	cases, fixes := l.Rules, l.Fixes
	l.Rules, l.Fixes, l.Tally = nil, nil, verdicts[0].tally()
	for _, v := range verdicts {
		l.AddFixesOfCases(fixes)
		for _, each := range cases {
			l.Rules = append(l.Rules, lesson.Rule{
				Guards: slices.Concat(s.guardsOf(v.region), each.Guards), NeedsFix: each.NeedsFix, Comment: v.ask(), Examples: v.examples(s.repository.Commit),
				Confidence: v.confidence, UnverifiedConfidence: v.confidence, Tally: v.tally(), Features: lesson.Features{ComplianceRate: v.share},
			})
		}
	}
}

// ask words a finding, which claims no more of the project than the verdict does.
func (v verdict) ask() string {
	if v.isModule {
		return strings.ReplaceAll(v.side.ask, "this project", "this module")
	}
	return v.side.ask
}

func (e evidence) tally() lesson.Tally {
	return lesson.Tally{Unasked: len(e.mends), Mended: e.recentMends, Passed: e.recentLeft, Complied: e.recentChances - e.recentLeft}
}

// basis counts the files of the verdicts that are shown or, if none is, of all. They are in order of confidence.
func (s *survey) basis(c *choice, verdicts []verdict) string {
	var places []string
	keeping, files, mends := 0, 0, map[string]bool{}
	for _, v := range verdicts {
		if v.isShown() != verdicts[0].isShown() {
			break
		}
		keeping, files, places = keeping+len(v.keeping), files+v.files, append(places, v.words())
		for _, m := range v.mends {
			mends[m.commit.ID] = true
		}
	}
	where := places[0]
	if len(places) > 2 {
		where += " and " + english.Plural(len(places)-1, "other place", "")
	} else if len(places) == 2 {
		where += " and " + places[1]
	}
	if len(s.repository.Files) > maxFiles {
		where = "sampled " + where
	}
	basis := fmt.Sprintf("%d of %d %s %s %s", keeping, files, c.among, where, verdicts[0].side.words)
	if len(mends) > 0 {
		basis += "; mended in " + english.Plural(len(mends), "commit", "")
	}
	return basis
}

// words say where a region is, as in "in the tests of core".
func (r region) words() string {
	where := [...]string{bothParts: "", mainCode: "in the main code", testCode: "in the tests"}[r.part]
	switch {
	case r.isModule && where == "":
		return "in " + cmp.Or(r.module, "the root module")
	case r.isModule:
		return where + " of " + cmp.Or(r.module, "the root module")
	case len(r.except) == 1:
		return strings.TrimSpace(where + " outside " + cmp.Or(r.except[0], "the root module"))
	case len(r.except) > 1:
		return strings.TrimSpace(where + " outside " + english.Plural(len(r.except), "module", ""))
	}
	return cmp.Or(where, "here")
}

// examples are the newest mends, and then the files that changed last.
func (e evidence) examples(tip string) (examples []lesson.Example) {
	for _, m := range e.mends[:min(len(e.mends), maxMendExamples)] {
		example := lesson.Example{Path: m.PathThen, Line: m.after.line, Commit: m.commit.ID, Date: m.commit.Date, Note: m.commit.Subject, After: m.after.code}
		if m.before.code != m.after.code { // what changed may be the lines around it
			example.Before = m.before.code
		}
		examples = append(examples, example)
	}
	for _, f := range e.keeping[:min(len(e.keeping), maxExamples-len(examples))] {
		first := f.first[e.side.name]
		examples = append(examples, lesson.Example{Path: f.Path, Line: first.line, Commit: tip, Date: f.Changed, After: first.code})
	}
	return examples
}

// guardsOf confines a rule to a region. A module that is left out takes those inside it along, unless it is the root.
func (s *survey) guardsOf(r region) (guards []lesson.Guard) {
	if r.part != bothParts {
		guards = append(guards, lesson.Guard{Fact: facts.Test, Values: []string{"yes"}, Not: r.part == mainCode})
	}
	within, without := []string(nil), slices.DeleteFunc(slices.Clone(r.except), func(module string) bool { return module == "" })
	switch {
	case r.isModule && r.module == "":
		without = s.modulesIn("")
	case r.isModule:
		within, without = []string{r.module}, s.modulesIn(r.module+"/")
	case slices.Contains(r.except, ""):
		within = slices.DeleteFunc(s.modulesIn(""), func(module string) bool { return slices.Contains(r.except, module) })
	}
	if len(within) > 0 {
		guards = append(guards, lesson.Guard{Fact: pathFact, Regexp: anyFolder(within)})
	}
	if len(without) > 0 {
		guards = append(guards, lesson.Guard{Fact: pathFact, Regexp: anyFolder(without), Not: true})
	}
	return guards
}

// modulesIn returns the modules whose folders start with a prefix, without the root.
func (s *survey) modulesIn(prefix string) []string {
	return slices.DeleteFunc(slices.Clone(s.modules), func(module string) bool { return module == "" || !strings.HasPrefix(module, prefix) })
}

func anyFolder(folders []string) string {
	quoted := make([]string, len(folders))
	for i, folder := range folders {
		quoted[i] = regexp.QuoteMeta(folder)
	}
	return "^(" + strings.Join(quoted, "|") + ")/"
}
