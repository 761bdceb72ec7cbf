package catalogue

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// maxReuseRules keeps a project's many helpers from crowding out the rest. A review still tells of each.
const maxReuseRules = 5

// repositoryRules makes one rule of each point of the code and its commits that the rules of the reviews do not make.
// What the build enforces is left to it, as in a review: an agent has room for few rules, and hears of these from the tool.
func repositoryRules(read, team []applied, given []Rule, namesFolders bool) (rules []Rule) {
	isGiven, isMade, reuses := map[string]bool{}, map[string]bool{}, 0
	for _, r := range given {
		isGiven[r.Text] = true
	}
	var asked pointIndex[string]
	for _, a := range team {
		if isGiven[instruction(a)] {
			asked.add(a.Lesson, a.ID)
		}
	}
	for _, a := range read {
		if len(asked.repeatedBy(a.Lesson)) > 0 {
			isMade[cmp.Or(a.Point, a.ID)] = true
		}
	}
	read = slices.DeleteFunc(slices.Clone(read), func(a applied) bool { return a.EnforcedBy != "" })
	slices.SortStableFunc(read, func(a, b applied) int { return obviousness(a) - obviousness(b) })
	for _, a := range read {
		words := text.OneLine(a.Title(), 2*maxCode)
		if isMade[cmp.Or(a.Point, a.ID)] || isMade[words] {
			continue
		}
		isMade[cmp.Or(a.Point, a.ID)], isMade[words] = true, true
		if a.Origin == lesson.FromReuse {
			if reuses++; reuses > maxReuseRules {
				continue
			}
		}
		r := Rule{ID: a.ID, Text: words, Where: scopeOf(a, namesFolders), Category: a.Category, Basis: text.OneLine(a.Support(), 2*maxCode)}
		if a.Origin != lesson.FromCustom { // whose examples change with every commit
			r.Before, r.After = smallExample([]applied{a})
		}
		rules = append(rules, r)
	}
	return rules
}

// obviousness is lowest for what an agent would get wrong by copying the code around it, and highest for layout.
func obviousness(a applied) int {
	isLayout := a.Kind == lesson.Line
	return slices.Index([]bool{a.Origin == lesson.FromMigration, a.Origin == lesson.FromCustom && !isLayout, !isLayout, true}, true)
}

// isAboutFolder reports whether a guard confines a rule to some modules.
func isAboutFolder(g lesson.Guard) bool { return g.Question == "path" && g.Regexp != "" }

var anyFolder = lazy.Regexp(`^\^\(([\w/.|\\-]+)\)/$`)

// pathsOf names what an expression matches.
func pathsOf(expression string) string {
	found := anyFolder().FindStringSubmatch(expression)
	if found == nil {
		return "paths that match " + code(expression)
	}
	folders := strings.Split(strings.ReplaceAll(found[1], `\`, ""), "|")
	for i, folder := range folders {
		folders[i] = code(folder + "/")
	}
	return english.WordSeries(folders, "and")
}

// scopeOf says in which files a lesson holds. It is empty if that is all of them.
func scopeOf(a applied, namesFolders bool) string {
	var scopes []string
	for _, r := range a.rules {
		var parts []string
		for _, g := range slices.Concat(a.Guards, r.Guards) {
			switch {
			case g.Question == "test" && len(g.Values) == 1 && (g.Values[0] == "yes") != g.Not:
				parts = append(parts, "in tests")
			case g.Question == "test" && len(g.Values) == 1:
				parts = append(parts, "outside tests")
			case isAboutFolder(g) && namesFolders:
				parts = append(parts, map[bool]string{false: "in", true: "outside"}[g.Not]+" "+pathsOf(g.Regexp))
			}
		}
		scope := strings.Join(slices.Compact(parts), ", ")
		if scope == "" {
			return ""
		} else if !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	if len(scopes) == 2 && slices.Contains(scopes, "in tests") && slices.Contains(scopes, "outside tests") {
		return ""
	}
	return strings.Join(scopes, ", and ")
}
