package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

// isMute reports whether a dismissal silences a lesson in all code.
func isMute(d suppress.Dismissal) bool {
	return d.Everywhere() && !strings.HasPrefix(d.Asks[0], precedentAsk) && !isOfDraft(d)
}

// A lessonFinder tells which of a memory's lessons a dismissal is about.
type lessonFinder struct {
	lessons  []*lesson.Lesson
	requests map[*lesson.Lesson]suppress.Request
	// isKnown has their IDs, and found the answers so far.
	isKnown map[string]bool
	found   map[string][]*lesson.Lesson
}

// lessonFinder must be called with the index acquired.
func (e *Engine) lessonFinder() lessonFinder {
	f := lessonFinder{requests: map[*lesson.Lesson]suppress.Request{}, isKnown: map[string]bool{}, found: map[string][]*lesson.Lesson{}}
	for _, x := range e.lessonMemories(e.written()) {
		for _, l := range x.Lessons.Lessons {
			f.lessons, f.requests[l] = append(f.lessons, l), requestOf(l)
			f.isKnown[l.ID] = true
		}
	}
	return f
}

// about returns the lesson that a dismissal came from, with those that say the same in the same words,
// or offer the same edit in the other memory. Only if this memory has it under no ID does a likeness of the request decide.
func (f lessonFinder) about(d suppress.Dismissal) []*lesson.Lesson {
	if f.isKnown[d.Lesson] {
		d.Message = "" // which differs from place to place
	}
	question := fmt.Sprintf("%q %q %q", d.Request, d.Lesson, d.Message)
	lessons, isAnswered := f.found[question]
	if !isAnswered {
		lessons = f.search(d)
		f.found[question] = lessons
	}
	return lessons
}

func (f lessonFinder) search(d suppress.Dismissal) []*lesson.Lesson {
	isExact := func(l *lesson.Lesson) bool {
		r := f.requests[l]
		return r.Of == d.Of && r.Asks[0] == d.Asks[0] && slices.Equal(r.About, d.About) && d.Silences(r)
	}
	isLike := func(l *lesson.Lesson) bool { return d.Silences(f.requests[l]) }
	for _, test := range []func(*lesson.Lesson) bool{
		func(l *lesson.Lesson) bool { return l.ID == d.Lesson },
		func(l *lesson.Lesson) bool { return l.HasID(d.Lesson) },
		func(l *lesson.Lesson) bool {
			return isLike(l) && d.Message != "" && strings.HasPrefix(l.Title(), d.Message)
		},
		isExact,
		isLike,
	} {
		if found := f.filter(test); len(found) > 0 {
			return f.filter(func(l *lesson.Lesson) bool {
				isTwin := func(other *lesson.Lesson) bool {
					return other.Title() == l.Title() || other.Origin != l.Origin && other.SharesFix(l)
				}
				makesItsPoint := func(other *lesson.Lesson) bool { return MakeSamePoint(l, other) }
				return test(l) || isLike(l) && slices.ContainsFunc(found, isTwin) || slices.ContainsFunc(found, makesItsPoint)
			})
		}
	}
	return nil
}

func (f lessonFinder) filter(test func(*lesson.Lesson) bool) []*lesson.Lesson {
	return slices.DeleteFunc(slices.Clone(f.lessons), func(l *lesson.Lesson) bool { return !test(l) })
}

// mutedLessons are those that some mutes and the setting ids silence, in the memories that written was made for.
type mutedLessons struct {
	lessons map[*lesson.Lesson]bool
	written *written
	ids     []string
}

// mutedLessons returns the lessons that the team's settings or a dismissal silence in all code.
// It must be called with the index acquired.
func (e *Engine) mutedLessons() map[*lesson.Lesson]bool {
	ids, set := e.rules().Mute, e.dismissals()
	if len(ids)+len(set.mutes) == 0 {
		return nil
	}
	written := e.written()
	if known := set.muted.Load(); known != nil && known.written == written && slices.Equal(known.ids, ids) {
		return known.lessons
	}
	finder, muted := e.lessonFinder(), map[*lesson.Lesson]bool{}
	for _, id := range ids {
		for _, l := range lesson.Named(finder.lessons, id) {
			muted[l] = true
		}
	}
	for _, d := range set.mutes {
		for _, l := range finder.about(d) {
			muted[l] = true
		}
	}
	set.muted.Store(&mutedLessons{muted, written, ids})
	return muted
}
