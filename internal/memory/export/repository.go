package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/base/git"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// Far more than is ever learned. Each run of siblings in a pattern multiplies the cost of matching it.
const maxLessons, maxPatternNodes, maxRuns, maxHole = 20_000, 10_000, 8, 100

func (w *writer) reading(ctx context.Context, s *store.Store) error {
	r, err := s.Reading(ctx)
	if err != nil || r == nil || len(r.Lessons) == 0 {
		return err
	}
	if r.Key, w.Lessons = "", len(r.Lessons); w.names != nil {
		w.names.reading(r)
	}
	return w.put(line{Repository: r})
}

func (a *anonymiser) reading(r *store.Reading) {
	r.CommitPage, r.FilePage, r.Notes = "", "", nil
	for _, l := range r.Lessons {
		for _, rule := range l.Rules {
			for i := range rule.Examples {
				e := &rule.Examples[i]
				e.Note, e.Before, e.After = a.prose(e.Note), a.code(e.Before), a.code(e.After)
			}
		}
	}
}

// A keeper is a sink that takes what was learned from a repository.
type keeper interface {
	PutReading(*store.Reading) (isForgotten bool, err error)
}

// takeReading holds a reading, without the lessons that are unfit.
func (g *giver) takeReading(r *store.Reading, where string) {
	r.Lessons = slices.DeleteFunc(r.Lessons, func(l *lesson.Lesson) bool {
		problem := checkLesson(l)
		if problem != nil {
			g.sink.Skip(source.BadRecord, fmt.Sprintf("%s: %v", where, problem))
		}
		return problem != nil
	})
	g.reading = r
}

// giveReading leaves an earlier one in place if the file has none, unless it is mirrored.
func (g *giver) giveReading() error {
	to, ok := g.sink.(keeper)
	if !ok || g.reading == nil && !g.mirror {
		return nil
	}
	isForgotten, err := to.PutReading(g.reading)
	if isForgotten {
		g.sink.Notef("%s has lessons from the code of a project that was forgotten. They are left out; `ragrev-lsp forget --undo` allows them again.", g.name)
	}
	return err
}

func checkReading(r *store.Reading) error {
	switch {
	case r.Version > store.ReadingVersion:
		return errors.New("the repository's lessons are for a newer ragrev-lsp; upgrade to use them")
	case r.Version < 1 || !git.IsID(r.Commit) || r.Date.IsZero():
		return errors.New("the repository's lessons have no version, commit or date")
	case len(r.Lessons) > maxLessons || len(r.Sketch) > maxLessons:
		return errors.New("the repository's lessons are over the limit of 20,000")
	}
	return cmp.Or(checkDate(r.Date), checkLabels(r.CommitPage, r.FilePage))
}

func checkLesson(l *lesson.Lesson) (err error) {
	switch {
	case l == nil || !keyForm().MatchString(l.ID):
		return errors.New("a lesson has no valid ID")
	case !l.Origin.IsRepository() || !slices.Contains(lesson.Categories, l.Category):
		return fmt.Errorf("lesson %s has no valid origin or category", l.ID)
	case len(l.Rules) == 0 || slices.ContainsFunc(l.Rules, isUnfitRule):
		return fmt.Errorf("lesson %s has no valid rules", l.ID)
	case l.Kind == lesson.Code && len(l.Actions) == 0:
		return fmt.Errorf("lesson %s asks for nothing", l.ID)
	}
	isUnfitFix := func(fix lesson.Fix) bool {
		return len(fix.Before) == 0 || !isFitRun(fix.Before) || !isFitRun(fix.After)
	}
	malformed := fmt.Errorf("lesson %s has a malformed pattern", l.ID)
	if len(l.Shape) == 0 || !isFitRun(l.Shape) || slices.ContainsFunc(l.Fixes, isUnfitFix) {
		return malformed
	}
	// Preparing a lesson takes its patterns to have the children that Java's grammar gives them.
	defer func() {
		if recover() != nil {
			err = malformed
		}
	}()
	lesson.NewSet([]*lesson.Lesson{l})
	for _, fix := range l.Fixes {
		fix.Before.Spellings()
	}
	return checkLabels(l.Basis, l.Title(), l.Where())
}

// isUnfitRule refuses threads too, whose numbers would mean others in this store.
func isUnfitRule(r lesson.Rule) bool {
	return len(r.Threads) > 0 || min(r.Confidence, r.UnverifiedConfidence) < 0 || max(r.Confidence, r.UnverifiedConfidence) > 1
}

func isFitRun(run pattern.Run) bool {
	nodes, runs := 0, 0
	for pending := slices.Clone(run); len(pending) > 0; {
		p := pending[0]
		if nodes++; p == nil || p.Hole < 0 || p.Hole > maxHole || nodes > maxPatternNodes {
			return false
		}
		if p.Many {
			runs++
		}
		pending = append(pending[1:], p.Children...)
	}
	return runs <= maxRuns
}
