package catalogue

import (
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// A pointIndex finds the lessons that one from the repository repeats, without trying them all. Each has a value.
type pointIndex[T any] struct{ byPoint, byAction map[string][]indexed[T] }

type indexed[T any] struct {
	lesson *lesson.Lesson
	value  T
}

func (x *pointIndex[T]) add(l *lesson.Lesson, value T) {
	if l == nil || l.Origin.IsRepository() {
		return
	} else if x.byPoint == nil {
		x.byPoint, x.byAction = map[string][]indexed[T]{}, map[string][]indexed[T]{}
	}
	x.byAction[l.Action()] = append(x.byAction[l.Action()], indexed[T]{l, value})
	if l.Point != "" {
		x.byPoint[l.Point] = append(x.byPoint[l.Point], indexed[T]{l, value})
	}
}

// repeatedBy returns their values, some perhaps twice.
func (x *pointIndex[T]) repeatedBy(l *lesson.Lesson) (values []T) {
	for _, other := range slices.Concat(x.byPoint[l.Point], x.byAction[l.Action()]) {
		if review.MakeSamePoint(l, other.lesson) {
			values = append(values, other.value)
		}
	}
	return values
}
