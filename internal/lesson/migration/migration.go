// Package migration learns what a team's commits keep replacing, or have removed for good, although it still compiles.
//
// The text of the commits shows which names give way to which. Only the likeliest edits are then compared as
// trees, and today's code shows whether the old form is on its way out. The package knows no particular API.
package migration

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/lesson/survey"
)

type miner struct {
	*history
	repo  *repo.Repository
	today *survey.Survey
	// checked counts today's files that had to be parsed.
	checked int
}

// Learn returns a repository's migrations, the surest first, and notes on what it could not learn.
func Learn(ctx context.Context, r *repo.Repository, reporter progress.Reporter) (lessons []*lesson.Lesson, notes []string, err error) {
	if len(r.Commits) <= minCommits {
		return nil, []string{fmt.Sprintf("No migrations were learned, since that takes more than %d commits that edit Java.", minCommits)}, nil
	}
	m := &miner{repo: r}
	if m.history, err = readHistory(ctx, r, reporter); err != nil {
		return nil, nil, err
	}
	if m.today, err = survey.Of(ctx, r); err != nil {
		return nil, nil, err
	}
	if lessons, err = m.expressionLessons(ctx); err != nil {
		return nil, nil, err
	}
	lessons = withoutRedundant(lessons, m.importLessons())
	slices.SortStableFunc(lessons, func(a, b *lesson.Lesson) int {
		return cmp.Or(cmp.Compare(b.Confidence(), a.Confidence()), b.Shape.Particularity()-a.Shape.Particularity())
	})
	if len(m.commits) < len(r.Commits) {
		notes = append(notes, fmt.Sprintf("Migrations were learned from the latest %s commits.", humanize.Comma(int64(len(m.commits)))))
	}
	if m.checked > maxChecked {
		notes = append(notes, "The migrations with the fewest commits were left out, since there were too many to check against today's code.")
	}
	return lessons, notes, nil
}

// newLesson returns nil if no code is shown to reach the new symbols. Its ID goes by the old form alone, which has one successor.
func (m *miner) newLesson(request lesson.Request, key, comment string, old, updated []lesson.Symbol) *lesson.Lesson {
	s := &lesson.Substitute{Replaces: old, Roots: m.today.Roots(classesOf(updated)...)}
	if s.Roots != nil && len(s.Roots) == 0 {
		return nil
	}
	for _, symbol := range updated {
		if class, _ := symbol.Parts(); m.today.Declarer(class) != nil {
			s.Needs = append(s.Needs, symbol)
		}
	}
	request.Kind = lesson.Code
	return &lesson.Lesson{
		ID: thread.NewKey("migration", key)[:8], Request: request, Origin: lesson.FromMigration, Category: lesson.Style,
		Actions: []string{request.Action()}, Caution: caution, Substitute: s, Rules: []lesson.Rule{{Comment: comment}},
	}
}

// withoutRedundant leaves out an import whose uses have lessons of their own, and
// whatever asks for the old side of a migration that went on after it.
func withoutRedundant(expressions, imports []*lesson.Lesson) []*lesson.Lesson {
	all := slices.Concat(expressions, imports)
	readable := map[*pattern.Pattern]string{} // by the first of a run
	read := func(run pattern.Run) string {
		if readable[run[0]] == "" {
			readable[run[0]] = run.Readable()
		}
		return readable[run[0]]
	}
	asksForOld := func(l, later *lesson.Lesson) bool {
		return l.Add != "" && l.Add == later.Remove && slices.Contains(imports, l) || slices.ContainsFunc(l.Fixes, func(fix lesson.Fix) bool {
			makesOldCode := fix.After[0].Kind == later.Shape[0].Kind && strings.HasSuffix(read(later.Shape), read(fix.After))
			return makesOldCode || slices.Contains(fix.Imports, later.Remove)
		})
	}
	isOvertaken := func(l *lesson.Lesson) bool {
		return slices.ContainsFunc(all, func(later *lesson.Lesson) bool {
			return later != l && !later.Tally.Last.Before(l.Tally.Last) && asksForOld(l, later)
		})
	}
	isCovered := func(l *lesson.Lesson) bool {
		old := l.Substitute.Replaces[0]
		return l.Fixes == nil && slices.ContainsFunc(expressions, func(use *lesson.Lesson) bool {
			replaces := use.Substitute.Replaces
			return use.Confidence() >= likely && (slices.Contains(replaces, old) || slices.Contains(classesOf(replaces), string(old)))
		})
	}
	return slices.DeleteFunc(slices.Concat(expressions, slices.DeleteFunc(slices.Clone(imports), isCovered)), isOvertaken)
}
