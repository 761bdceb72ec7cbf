package mine

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// minCategoryShare is the share of a lesson's changes that must point to a category.
// It is low because a reviewer who has given a reason once seldom gives it again.
const minCategoryShare = 0.25

// categorise goes by the reasons that reviewers gave, and by the known lessons that ask the same at the same sites.
func categorise(c *candidate) lesson.Category {
	if syntax.IsDocLabel(c.Add) || syntax.IsDocLabel(c.Remove) {
		return lesson.Docs
	}
	changes := changesByWord[string]{}
	for _, a := range c.asks {
		category := lesson.CategoryOf(a.text)
		if a.known != nil {
			category = a.known.Category
		}
		changes.add([]string{string(category)}, a.change)
	}
	enough := minCategoryShare * float64(countChanges(c.asks))
	i := slices.IndexFunc(lesson.Categories, func(category lesson.Category) bool {
		return category == lesson.Style || float64(len(changes[string(category)])) >= enough
	})
	return lesson.Categories[i]
}

// knownTwin returns the known lesson that makes most of a candidate's asks too, or nil.
func (c *candidate) knownTwin() *lesson.Lesson {
	counts := map[*lesson.Lesson]int{}
	for _, a := range c.asks {
		if counts[a.known]++; a.known != nil && 2*counts[a.known] > len(c.asks) {
			return a.known
		}
	}
	return nil
}

// borrowFrom gives a candidate the keys of @SuppressWarnings of a known lesson and, if that has all its fixes, what is known of them.
func (c *candidate) borrowFrom(known *lesson.Lesson) {
	c.SuppressedBy = known.SuppressedBy
	isNew := func(fix lesson.Fix) bool { return !known.SharesFix(&lesson.Lesson{Fixes: []lesson.Fix{fix}}) }
	if !slices.ContainsFunc(c.Fixes, isNew) {
		c.MendsOnlyFlaw, c.Caution = known.MendsOnlyFlaw, known.Caution
	}
}
