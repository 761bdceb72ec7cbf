// Package custom learns the customs of a repository: the either-or choices on which its code has
// taken a side, and whose departures its commits avoid or mend. The choices are data, and prefer no
// side. The package knows nothing of reviews, nor of how lessons are stored and shown.
package custom

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// Learn returns the customs of a repository, in order of confidence. The notes say what could not be learned.
func Learn(ctx context.Context, r *repo.Repository, reporter progress.Reporter) (lessons []*lesson.Lesson, notes []string, _ error) {
	all, err := choices()
	if err != nil {
		return nil, nil, err
	}
	if len(r.Files) < minFiles {
		return nil, []string{fmt.Sprintf("No customs were learned: they need %d Java files, and the repository has %d.", minFiles, len(r.Files))}, nil
	}
	s, err := surveyOf(ctx, r, all, reporter)
	if err != nil {
		return nil, nil, err
	}
	checks, shown := checksOf(r), map[string][]region{}
	for _, c := range all {
		enforcer := checks.enforcerOf(c)
		customs := slices.DeleteFunc(s.judge(c, enforcer != "").customs(), func(v verdict) bool {
			return slices.ContainsFunc(shown[c.impliedBy], func(other region) bool { return other.covers(v.region) })
		})
		for _, v := range customs {
			if v.isShown() {
				shown[c.name] = append(shown[c.name], v.region)
			}
		}
		lessons = append(lessons, s.lessonsOf(c, customs, enforcer)...)
	}
	slices.SortStableFunc(lessons, func(a, b *lesson.Lesson) int { return cmp.Compare(b.Confidence(), a.Confidence()) })

	if s.unparsed > 0 {
		notes = append(notes, fmt.Sprintf("Customs were counted without %s that could not be parsed, such as %s.", english.Plural(s.unparsed, "version of files", "versions of files"), s.firstUnparsed))
	}
	if r.IsShallow && len(r.Commits) < manyChances {
		notes = append(notes, fmt.Sprintf("So few commits cannot show which customs are kept up, so most need %d files without an exception.", minUnanimous))
	} else if !r.IsShallow && len(r.Commits) < minChances/2 {
		notes = append(notes, fmt.Sprintf("With %s of Java, few customs can be told from chance.", english.Plural(len(r.Commits), "commit", "")))
	}
	return lessons, notes, nil
}
