package catalogue

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// isWritten reports whether the team has asked for a lesson in so many words.
func isWritten(l review.LessonInfo) bool { return l.Written != nil || l.IsEnabled }

// writtenRules returns the rules that the team wrote or switched on, for a path as Rules takes it.
// Those that are only prose come first, since no review will catch what breaks them.
func writtenRules(lessons []applied, path string) []Rule {
	var prose, others []Rule
	for _, a := range lessons {
		r := Rule{ID: a.ID, Category: a.Category, Written: true}
		r.Before, r.After = smallExample([]applied{a})
		isFile := path != "" && !strings.HasSuffix(path, "/")
		switch {
		case a.Written == nil:
			if r.Text, r.Where = instruction(a), where([]applied{a}); a.Origin.IsRepository() {
				r.Text, r.Where = oneLine(a.Title()), scopeOf(a, path == "")
			}
			if !slices.ContainsFunc(others, func(other Rule) bool { return other.Text == r.Text && other.Where == r.Where }) {
				others = append(others, r)
			}
		case isFile && !a.Written.Covers(path):
		case a.Written.IsProse():
			r.Text, r.Where = a.Written.Say, a.Written.Scope()
			prose = append(prose, r)
		default:
			r.Text, r.Where = a.Written.Say, a.Written.Scope()
			if shape := oneLine(a.Shape.Readable()); a.Kind == lesson.Code && r.Before == "" && !strings.Contains(r.Text, shape) {
				r.Before = shape
			} else if a.Kind == lesson.Declaration {
				r.Where = strings.Trim(where([]applied{a})+", "+r.Where, ", ")
			}
			others = append(others, r)
		}
	}
	return append(prose, others...)
}

// writtenCount returns how many of the entries the team wrote or switched on.
func (c *Catalogue) writtenCount() (count int) {
	for _, e := range c.Folded() {
		if e.Written {
			count++
		}
	}
	return count
}
