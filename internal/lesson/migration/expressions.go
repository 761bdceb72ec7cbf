package migration

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/lesson/survey"
)

const (
	// minAgreement is the share of the edits of some code that must have made the same of it.
	minAgreement = 0.6
	// maxChecked is how many of today's files are parsed to see if they have an old form, and maxCheckedOfLesson how many for one.
	maxChecked, maxCheckedOfLesson = 800, 10
	caution                        = "Earlier commits made this edit; check that it keeps the meaning here."
)

// groupBy keeps the order in which keys first occur.
func groupBy[T any](items []T, key func(T) string) (groups [][]T) {
	positions := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, isSeen := positions[k]; !isSeen {
			positions[k], groups = len(groups), append(groups, nil)
		}
		groups[positions[k]] = append(groups[positions[k]], item)
	}
	return groups
}

func (r *rewrite) oldKey() string { return fmt.Sprint(r.fix.Before.Key(), r.old, r.receivers) }

// newKey is the same however the new side is imported.
func (r *rewrite) newKey() string { return fmt.Sprint(r.qualified.Key(), r.updated) }

// familyKey is equal for rewrites that differ only in their arguments.
func (r *rewrite) familyKey() string {
	return fmt.Sprint(r.lost, r.old, r.receivers, r.gained, r.updated)
}

func editsOfRewrites(rewrites []*rewrite) (edits []*edit) {
	for _, r := range rewrites {
		edits = append(edits, r.edit)
	}
	slices.SortStableFunc(edits, func(a, b *edit) int { return cmp.Or(a.commit-b.commit, strings.Compare(a.Path, b.Path)) })
	return slices.Compact(edits)
}

// agreedVariants returns, for each old form, the rewrites that made the usual thing of it.
func agreedVariants(rewrites []*rewrite) (variants [][]*rewrite) {
	for _, same := range groupBy(rewrites, (*rewrite).oldKey) {
		usual := slices.MaxFunc(groupBy(same, (*rewrite).newKey), func(a, b []*rewrite) int { return len(editsOfRewrites(a)) - len(editsOfRewrites(b)) })
		// One edit is enough for another number of arguments, if all that changes is whom they go to. Its family needs more.
		count := len(editsOfRewrites(usual))
		if (count >= 2 || usual[0].onlyRenames()) && float64(count) >= minAgreement*float64(len(editsOfRewrites(same))) {
			variants = append(variants, usual)
		}
	}
	return variants
}

// expressionLessons returns a lesson for each form of each expression that is being replaced.
func (m *miner) expressionLessons(ctx context.Context) (lessons []*lesson.Lesson, err error) {
	rewrites, err := m.readRewrites(ctx)
	if err != nil {
		return nil, err
	}
	families := groupBy(agreedVariants(rewrites), func(variant []*rewrite) string { return variant[0].familyKey() })
	slices.SortStableFunc(families, func(a, b [][]*rewrite) int {
		return len(commitsOf(editsOfRewrites(slices.Concat(b...)))) - len(commitsOf(editsOfRewrites(slices.Concat(a...))))
	})
	for _, family := range families {
		own, err := m.familyLessons(ctx, family)
		if err != nil {
			return nil, err
		}
		lessons = append(lessons, own...)
	}
	return lessons, nil
}

func (m *miner) familyLessons(ctx context.Context, variants [][]*rewrite) (lessons []*lesson.Lesson, err error) {
	first := variants[0][0]
	e := evidence{edits: editsOfRewrites(slices.Concat(variants...)), isDeprecated: first.isDeprecated, mayBeLogic: first.mayBeLogic()}
	e.files, e.newName = m.countFiles(first, e.edits), tellingName(first.gained)
	if len(e.edits) < 2 || m.confidence(e) == 0 || len(m.today.Using(namesIn(first.qualified)...)) == 0 && len(first.gained) > 0 {
		return nil, nil // whatever is left of the old form; or the new one has gone too
	}
	for _, variant := range variants {
		if l := m.variantLesson(variant, scopeOf(e.edits)); l != nil {
			lessons = append(lessons, l)
		}
	}
	isChecked, err := m.countLeft(ctx, lessons, &e)
	// Of a library that is not at hand, only today's uses show that it still has the old form.
	mayBeGone := !first.isResolved || m.confidence(e) < firm && m.mayBeUpgrade(classesOf(first.old), classesOf(first.updated))
	isGone, isSupported := mayBeGone && e.left == 0, isChecked && m.confidence(e) != 0
	if err != nil || !isSupported || isGone {
		return nil, err
	}
	for _, l := range lessons {
		m.conclude(l, e, "replaced", l.Rules[0].Examples)
	}
	return lessons, nil
}

// mayBeLogic reports whether a rewrite only picks another member of the same class or object.
func (r *rewrite) mayBeLogic() bool {
	return slices.Equal(classesOf(r.old), classesOf(r.updated)) && r.onlyRenames()
}

func (r *rewrite) onlyRenames() bool {
	return slices.EqualFunc(r.fix.Before.Leaves(), r.qualified.Leaves(), func(a, b *pattern.Pattern) bool {
		return a.Hole == b.Hole && (a.Text == b.Text || a.IsName() && b.IsName())
	})
}

func classesOf(symbols []lesson.Symbol) (classes []string) {
	for _, s := range symbols {
		class, _ := s.Parts()
		classes = append(classes, class)
	}
	return slices.Compact(classes)
}

// countFiles adds to the edits that were parsed those of the same commits that lost the same name.
func (m *miner) countFiles(r *rewrite, edits []*edit) int {
	commits := commitsOf(edits)
	alike := slices.DeleteFunc(slices.Clone(m.losses[m.rarest(r.lost)]), func(commit int) bool { return !isAmong(commits, commit) })
	return max(len(edits), len(alike))
}

// rarest returns the name that the fewest commits brought in, or "".
func (h *history) rarest(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return slices.MinFunc(names, func(a, b string) int { return len(h.gains[a]) - len(h.gains[b]) })
}

func (m *miner) variantLesson(rewrites []*rewrite, scope []lesson.Guard) *lesson.Lesson {
	r := rewrites[0]
	var holeTypes [][]string
	var examples []lesson.Example
	for _, each := range rewrites {
		holeTypes, examples = append(holeTypes, each.holeTypes), append(examples, each.example)
	}
	// A method that either side calls on a hole is known only of the types that were seen there.
	guards := lesson.HoleGuards(r.fix, holeTypes)
	for _, g := range lesson.HoleGuards(lesson.Fix{Before: r.fix.After, After: r.fix.Before}, holeTypes) {
		if !slices.ContainsFunc(guards, func(other lesson.Guard) bool { return other.Fact == g.Fact }) {
			guards = append(guards, g)
		}
	}
	if slices.ContainsFunc(guards, func(g lesson.Guard) bool { return len(g.Values) == 0 }) {
		return nil
	}
	request := lesson.Request{Target: lesson.Target{Shape: r.fix.Before}, Remove: tellingName(r.lost), Add: tellingName(r.gained)}
	comment := fmt.Sprintf("Write `%s` instead of `%s`.", r.fix.After.Readable(), r.fix.Before.Readable())
	l := m.newLesson(request, r.oldKey(), comment, r.old, r.updated)
	if l != nil {
		l.Point = "migration-" + thread.NewKey(r.familyKey())[:8]
		l.Guards, l.Fixes, l.Rules[0].Examples = slices.Concat(guards, scope), []lesson.Fix{r.fix}, examples
	}
	return l
}

// tellingName prefers a member's name to a class's, which a static import leaves out.
func tellingName(names []string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return !syntax.Capitalised(name) || name == strings.ToUpper(name) }); i >= 0 {
		return names[i]
	}
	return strings.Join(names[:min(len(names), 1)], "")
}

// countLeft looks for the old form in today's code, first where the lines are newest.
// It estimates the rest from the files that it parses, and fails once it may parse no more.
func (m *miner) countLeft(ctx context.Context, lessons []*lesson.Lesson, e *evidence) (isChecked bool, err error) {
	var suspects []survey.Suspect
	age, isInScope := map[string]int{}, inScope(e.edits)
	isWanted := func(f *survey.File) bool {
		_, isListed := age[f.Path]
		return !isListed && isInScope(f)
	}
	for _, l := range lessons {
		own, err := m.today.Suspects(ctx, l, isWanted)
		if err != nil {
			return false, err
		}
		for _, s := range own {
			suspects, age[s.Path] = append(suspects, s), len(m.commits)
			for _, span := range s.Spans {
				if writer := m.writerOf(s.Path, linesAround(s.Source, span)); writer >= 0 {
					age[s.Path] = min(age[s.Path], writer)
				}
			}
		}
	}
	slices.SortStableFunc(suspects, func(a, b survey.Suspect) int { return age[a.Path] - age[b.Path] })
	sample := suspects[:min(len(suspects), maxCheckedOfLesson)]
	if m.checked += len(sample); m.checked > maxChecked {
		return false, nil
	}
	for _, s := range sample {
		matches := m.today.Matches(s, lessons...)
		for _, match := range matches {
			if writer := m.writerOf(s.Path, linesAround(s.Source, match.Span)); writer >= 0 {
				e.writers = append(e.writers, writer)
			}
		}
		e.left += min(len(matches), 1)
	}
	e.left = e.left * len(suspects) / max(len(sample), 1)
	return true, nil
}

// inScope returns a test of whether a file is of a sort, test or main code, that some edits were made in.
func inScope(edits []*edit) func(*survey.File) bool {
	isEdited := map[bool]bool{}
	for _, e := range edits {
		isEdited[e.isTest] = true
	}
	return func(f *survey.File) bool { return isEdited[f.IsTest] }
}

func linesAround(source string, span text.Span) string {
	rest, _, _ := strings.Cut(source[span.End:], "\n")
	return source[strings.LastIndexByte(source[:span.Start], '\n')+1 : span.End+len(rest)]
}
