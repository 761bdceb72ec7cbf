package review

import (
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
}

// lessonFinder must be called with the index acquired.
func (e *Engine) lessonFinder() lessonFinder {
	f := lessonFinder{requests: map[*lesson.Lesson]suppress.Request{}}
	for _, x := range e.lessonMemories(e.written()) {
		for _, l := range x.Lessons.Lessons {
			f.lessons, f.requests[l] = append(f.lessons, l), requestOf(l)
		}
	}
	return f
}

// about returns the lesson that a dismissal came from, with those that say the same in the same words,
// or offer the same edit in the other memory. Only if this memory has it under no ID does a likeness of the request decide.
func (f lessonFinder) about(d suppress.Dismissal) []*lesson.Lesson {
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

// mutedLessons returns the lessons that the team's settings or a dismissal silence in all code.
// It must be called with the index acquired.
func (e *Engine) mutedLessons() map[*lesson.Lesson]bool {
	ids := e.rules().Mute
	mutes := slices.DeleteFunc(slices.Clone(e.dismissals()), func(d suppress.Dismissal) bool { return !isMute(d) })
	if len(ids)+len(mutes) == 0 {
		return nil
	}
	finder, muted := e.lessonFinder(), map[*lesson.Lesson]bool{}
	for _, id := range ids {
		for _, l := range lesson.Named(finder.lessons, id) {
			muted[l] = true
		}
	}
	for _, d := range mutes {
		for _, l := range finder.about(d) {
			muted[l] = true
		}
	}
	return muted
}
