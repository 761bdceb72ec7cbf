package batch

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sort"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/verify"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// maxRounds is far more than fixes nest. It does not count the rounds that the first fixes may have to
// wait for each other. Those still offered then undo each other, or never end.
const maxRounds = 16

// A Fixed is a file's bytes before and after its fixes.
type Fixed struct {
	Old, New []byte
	Fixes    int
}

// fix applies what fixes it can together, and reviews the result, until none is left.
func (j *Job) fix(ctx context.Context, original *Source) (Fixed, error) {
	var endless []string // lessons
	var seen [][]byte    // the file before each round
	s, fixes, rounds := original, 0, maxRounds
	for {
		scope := s.Scope
		scope.EveryPlace = true
		occurrences, err := j.Engine.EveryOccurrence(ctx, s.Doc, scope)
		if err != nil {
			return Fixed{}, err
		}
		occurrences = slices.DeleteFunc(occurrences, func(f review.Finding) bool {
			isWanted := len(f.Fix) > 0 && (f.Caution == "" || j.Unsafe)
			return !isWanted || slices.Contains(endless, f.Lesson) || !s.canHold(f.Fix)
		})
		edits, lessons := s.mergeSound(occurrences)
		if len(edits) == 0 {
			return Fixed{original.Data, s.Data, fixes}, nil
		}
		if seen == nil {
			rounds = maxRounds + len(occurrences) - len(lessons)
		}
		data := s.splice(edits)
		seen = append(seen, s.Data)
		if len(seen) > rounds || slices.ContainsFunc(seen, func(old []byte) bool { return bytes.Equal(old, data) }) {
			endless, seen, s, fixes = append(endless, lessons...), nil, original, 0
			continue
		}
		fixes += len(lessons)
		if s, err = j.parse(s.File, data, s.Doc.World); errors.Is(err, errUnchanged) { // the fixes took back the whole change
			return Fixed{original.Data, data, fixes}, nil
		} else if err != nil {
			return Fixed{}, err
		}
	}
}

// survives reports whether the file has no more syntax problems after some edits than before.
func (s *Source) survives(edits []text.Edit) bool {
	content, _, err := text.Decode(s.splice(edits))
	if err != nil {
		return false
	}
	file, err := javaparse.Parse(content)
	return err == nil && len(file.Problems) <= len(s.Doc.File.Problems)
}

// mergeSound is merge without the fixes that break the syntax. Each of those is found by halving.
func (s *Source) mergeSound(occurrences []review.Finding) (edits []text.Edit, lessons []string) {
	occurrences = slices.Clone(occurrences)
	for {
		if edits, lessons = merge(occurrences); len(edits) == 0 || s.survives(edits) {
			return edits, lessons
		}
		bad := sort.Search(len(occurrences)-1, func(i int) bool {
			edits, _ := merge(occurrences[:i+1])
			return !s.survives(edits)
		})
		occurrences = slices.Delete(occurrences, bad, bad+1)
	}
}

// merge returns the edits, in order, of the fixes that keep clear of each other,
// and the lesson of each such fix. Several may add the same import.
func merge(occurrences []review.Finding) (edits []text.Edit, lessons []string) {
	var taken verify.Footprints
	next := func(e text.Edit) int { // the first that does not end before it
		return sort.Search(len(edits), func(i int) bool { return edits[i].Span.End >= e.Span.Start })
	}
	touches := func(e text.Edit) bool { return next(e) < len(edits) && edits[next(e)].Span.Start <= e.Span.End }
	isImported := map[text.Edit]bool{}
	for _, f := range occurrences {
		own := slices.DeleteFunc(slices.Clone(f.Fix), func(e text.Edit) bool { return len(f.Fix) > 1 && isImported[e] })
		if len(own) == 0 || slices.ContainsFunc(own, touches) || taken.Clashes(f.Footprint) {
			continue
		}
		for _, e := range own {
			at := sort.Search(len(edits), func(i int) bool { return edits[i].Span.Start > e.Span.Start })
			if edits = slices.Insert(edits, at, e); strings.Contains(e.Text, "import ") {
				isImported[e] = true
			}
		}
		lessons = append(lessons, f.Lesson)
		taken.Add(f.Footprint)
	}
	return edits, lessons
}

// canHold reports whether the file's encoding has every character of a fix. A
// replacement character stands for bytes that writing it would lose.
func (s *Source) canHold(fix []text.Edit) bool {
	return !slices.ContainsFunc(fix, func(e text.Edit) bool {
		_, ok := s.Encoding.Encode(e.Text)
		return !ok || s.Encoding != text.Encoding{} && strings.ContainsRune(e.Text, '\ufffd')
	})
}

// splice returns the file with edits made, and every other byte as it was.
func (s *Source) splice(edits []text.Edit) []byte {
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
