package review

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

// Reach says how much a dismissal silences.
type Reach int

// The reaches.
const (
	// Here is the finding's location, and those of its Repeats.
	Here Reach = iota
	// Everywhere is its lesson, in all code.
	Everywhere
)

// An Owner says whose a dismissal is, and so where it is kept.
type Owner int

// The owners.
const (
	// Team is .ragrev/, to be committed.
	Team Owner = iota
	// Personal is the store.
	Personal
)

func (e *Engine) dismissalFile(owner Owner) suppress.DismissalFile {
	team, personal := suppress.DismissalFiles(e.checkout(), e.opts.Store)
	if owner == Team {
		return team
	}
	return personal
}

// Dismiss silences a finding from the next call on, and returns what it recorded.
func (e *Engine) Dismiss(ctx context.Context, f *Finding, reach Reach, owner Owner) ([]suppress.Dismissal, error) {
	return e.DismissAll(ctx, []Finding{*f}, reach, owner)
}

// DismissAll is Dismiss for several findings, with one write.
func (e *Engine) DismissAll(ctx context.Context, findings []Finding, reach Reach, owner Owner) (added []suppress.Dismissal, _ error) {
	for _, f := range findings {
		if reach == Everywhere {
			added = append(added, suppress.Dismissal{Request: f.request, Lesson: f.Lesson, Message: f.Message})
			continue
		}
		for _, one := range f.Occurrences() {
			added = append(added, suppress.Dismissal{Request: f.request, Location: one.location, Lesson: f.Lesson, Message: one.Message})
		}
	}
	return added, e.record(ctx, owner, added...)
}

// Mute silences a lesson everywhere.
func (e *Engine) Mute(ctx context.Context, l *lesson.Lesson, owner Owner) (suppress.Dismissal, error) {
	d := suppress.Dismissal{Request: requestOf(l), Lesson: l.ID, Message: l.Title()}
	return d, e.record(ctx, owner, d)
}

func (e *Engine) record(ctx context.Context, owner Owner, added ...suppress.Dismissal) error {
	return e.dismissalFile(owner).Update(ctx, func(all []suppress.Dismissal) []suppress.Dismissal {
		return append(slices.DeleteFunc(all, suppress.OneOf(added)), added...)
	})
}

// Dismissals lists what one owner holds.
func (e *Engine) Dismissals(owner Owner) ([]suppress.Dismissal, error) {
	return e.dismissalFile(owner).Read()
}

// Undo removes the dismissals that pass a test, wherever they are kept, and returns them.
func (e *Engine) Undo(ctx context.Context, test func(suppress.Dismissal) bool) (undone []suppress.Dismissal, err error) {
	for _, owner := range []Owner{Team, Personal} {
		if all, err := e.Dismissals(owner); err != nil {
			return undone, err
		} else if !slices.ContainsFunc(all, test) {
			continue
		}
		if err := e.dismissalFile(owner).Update(ctx, func(all []suppress.Dismissal) []suppress.Dismissal {
			undone = append(undone, slices.DeleteFunc(slices.Clone(all), func(d suppress.Dismissal) bool { return !test(d) })...)
			return slices.DeleteFunc(all, test)
		}); err != nil {
			return undone, err
		}
	}
	return undone, nil
}

// Hiders returns the dismissals that hide a finding of a document, or one of its repeats, at their own places.
func (e *Engine) Hiders(doc *Document, f *Finding) (hiders []suppress.Dismissal) {
	s := e.suppressor(doc, Scope{})
	if f.Kind == Draft {
		return slices.DeleteFunc(slices.Clone(s.dismissals.All), func(d suppress.Dismissal) bool { return !s.hidesDraft(d, f) })
	}
	isListed := map[string]bool{}
	for _, one := range f.Occurrences() {
		s.dismissals.Any(one.request, one.location, s, func(d suppress.Dismissal) bool {
			if isAbout(d, one.request, f.Learned) && !isListed[d.ID()] {
				hiders, isListed[d.ID()] = append(hiders, d), true
			}
			return false
		})
	}
	return hiders
}

// A dismissalSet is both owners' dismissals at one time.
type dismissalSet struct {
	suppress.Index
	mutes []suppress.Dismissal
	muted atomic.Pointer[mutedLessons]
}

// dismissals returns what can be read of them, and warns of the rest.
func (e *Engine) dismissals() *dismissalSet {
	if e.opts.Store == "" {
		return &dismissalSet{}
	}
	return e.dismissalCache.get(func() *dismissalSet {
		var all []suppress.Dismissal
		for _, owner := range []Owner{Team, Personal} {
			if owner == Personal && e.opts.NoPersonal {
				continue
			}
			own, err := e.Dismissals(owner)
			e.warnOf(err)
			all = append(all, own...)
		}
		set := &dismissalSet{Index: suppress.NewIndex(all), mutes: slices.DeleteFunc(slices.Clone(all), func(d suppress.Dismissal) bool { return !isMute(d) })}
		if e.opts.IsOneRun {
			set.Index = set.Remembering()
		}
		return set
	}, append(e.checkout().Sources(suppress.DismissedFile), e.dismissalFile(Personal).Path)...)
}

// filesBeforeMuting is in how many files a lesson must be dismissed before muting it is suggested.
const filesBeforeMuting = 3

// SuggestsMuting returns a sentence for a lesson that has been dismissed in several files, or else "".
// Dismissals never quieten a lesson by themselves: that is for the user to decide.
func (e *Engine) SuggestsMuting(lessonID string) string {
	files := map[string]bool{}
	for _, d := range e.dismissals().All {
		if d.Lesson == lessonID && lessonID != "" && !d.Everywhere() {
			files[d.Path] = true
		}
	}
	if len(files) < filesBeforeMuting {
		return ""
	}
	return fmt.Sprintf("This lesson is now dismissed in %d files, and still holds everywhere else.", len(files))
}
