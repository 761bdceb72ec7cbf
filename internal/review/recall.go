package review

import (
	"sync/atomic"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
)

// A Recall carries work from the check of one text of a file to that of the next. It never changes the findings,
// whatever has changed between the two. The zero value is ready to use, from several goroutines.
type Recall struct{ last atomic.Pointer[recalled] }

// recalled is what one check leaves. It never changes afterwards, and holds only what that check used.
type recalled struct {
	searches map[*lesson.Set]*lesson.Recall
	// copies are from the team's memory that has these lessons.
	copies map[copiedLine][]nearCopy
	team   *lesson.Set
	// searched counts the methods that were searched whole, once for each memory, and compared the lines whose threads were read.
	searched, compared int
}

// A recalling is a check that is under way.
type recalling struct {
	earlier, next recalled
	isKept        bool
}

// start accepts a nil recall.
func (r *Recall) start(team *index.Index) *recalling {
	c := &recalling{next: recalled{searches: map[*lesson.Set]*lesson.Recall{}, copies: map[copiedLine][]nearCopy{}}, isKept: r != nil}
	if team != nil {
		c.next.team = team.Lessons
	}
	if r != nil && r.last.Load() != nil {
		c.earlier = *r.last.Load()
	}
	if c.earlier.team != c.next.team {
		c.earlier.copies = nil
	}
	return c
}

func (r *Recall) finish(c *recalling) {
	if r != nil {
		r.last.Store(new(c.next))
	}
}

func (c *recalling) find(lessons *lesson.Set, file *syntax.File, scope Scope) []lesson.Match {
	if c == nil || !c.isKept { // nil outside a check
		return lessons.Find(file, scope.Spans, scope.floor())
	}
	matches, next := lessons.FindAgain(file, scope.Spans, scope.floor(), c.earlier.searches[lessons])
	if next == nil { // as while a declaration is half typed, which may soon be as it was
		next = c.earlier.searches[lessons]
	} else {
		c.next.searched += next.Searched
	}
	c.next.searches[lessons] = next
	return matches
}
