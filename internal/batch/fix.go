package batch

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/text"
)

// maxRounds is far more than fixes nest. Those still offered then undo each other, or never end.
const maxRounds = 16

var errBroken = errors.New("its fixes together would break its syntax; apply them one by one in an editor")

// A Fixed is a file's bytes before and after its fixes.
type Fixed struct {
	Old, New []byte
	Fixes    int
}

// fix applies what fixes it can together, and reviews the result, until none is left.
func (j *Job) fix(ctx context.Context, original *Source) (Fixed, error) {
	var endless []string // lessons
	s, fixed := original, Fixed{Old: original.Data, New: original.Data}
	for round := 0; ; round++ {
		places, err := j.Engine.EveryPlace(ctx, s.Doc, s.Scope)
		if err != nil {
			return Fixed{}, err
		}
		edits, lessons := merge(slices.DeleteFunc(places, func(f review.Finding) bool {
			return slices.Contains(endless, f.Lesson) || !s.canHold(f.Fix)
		}))
		if len(edits) == 0 {
			return fixed, nil
		}
		if round == maxRounds {
			endless = append(endless, lessons...)
			s, fixed, round = original, Fixed{Old: original.Data, New: original.Data}, -1
			continue
		}
		fixed.New, fixed.Fixes = s.splice(edits), fixed.Fixes+len(lessons)
		next, err := j.parse(s.File, fixed.New)
		if errors.Is(err, errUnchanged) { // the fixes took back the whole change
			return fixed, nil
		} else if err != nil {
			return Fixed{}, err
		} else if len(next.Doc.File.Problems) > len(s.Doc.File.Problems) {
			return Fixed{}, errBroken
		}
		s = next
	}
}

// merge returns the edits, in order, of the fixes that keep clear of each
// other, and the lesson of each such fix. Several may add the same import.
func merge(places []review.Finding) (edits []review.Edit, lessons []string) {
	for _, f := range places {
		own := slices.DeleteFunc(slices.Clone(f.Fix), func(e review.Edit) bool {
			return len(f.Fix) > 1 && strings.Contains(e.Text, "import ") && slices.Contains(edits, e)
		})
		clash := slices.ContainsFunc(own, func(a review.Edit) bool {
			return slices.ContainsFunc(edits, func(b review.Edit) bool { return a.Span.Start <= b.Span.End && b.Span.Start <= a.Span.End })
		})
		if len(own) > 0 && !clash {
			edits, lessons = append(edits, own...), append(lessons, f.Lesson)
		}
	}
	slices.SortStableFunc(edits, func(a, b review.Edit) int { return a.Span.Start - b.Span.Start })
	return edits, lessons
}

// canHold reports whether the file's encoding has every character of a fix. A
// replacement character stands for bytes that writing it would lose.
func (s *Source) canHold(fix []review.Edit) bool {
	return !slices.ContainsFunc(fix, func(e review.Edit) bool {
		_, ok := s.Encoding.Encode(e.Text)
		return !ok || s.Encoding != text.Encoding{} && strings.ContainsRune(e.Text, '\ufffd')
	})
}

// splice returns the file with edits made, and every other byte as it was.
func (s *Source) splice(edits []review.Edit) []byte {
	content := s.Doc.Lines.Content()
	var out []byte
	at, from, to := 0, 0, s.Encoding.BOM() // at counts in content, the others in the file
	for _, e := range edits {
		to += s.Encoding.Len(content[at:e.Span.Start])
		added, _ := s.Encoding.Encode(e.Text)
		out = append(append(out, s.Data[from:to]...), added...)
		to += s.Encoding.Len(e.Span.Of(content))
		at, from = e.Span.End, to
	}
	return append(out, s.Data[from:]...)
}
