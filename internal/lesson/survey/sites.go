package survey

import (
	"context"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// nearby is how many bytes from its word the rest of a pattern is looked for.
const nearby = 600

// A Suspect is a file whose text may hold a lesson's target.
type Suspect struct {
	*File
	Source string
	// Spans are the places of the target's word.
	Spans []text.Span
}

// Using returns the files that have all of some names in their code, in the order of Files.
func (s *Survey) Using(names ...string) (files []*File) {
	counts := map[string]int{}
	for _, name := range names {
		paths, _ := s.World.Users(name) // a file that the index lacks is not counted
		for _, path := range paths {
			if counts[path]++; counts[path] == len(names) && s.byPath[path] != nil {
				files = append(files, s.byPath[path])
			}
		}
	}
	slices.SortStableFunc(files, func(a, b *File) int { return b.Changed.Compare(a.Changed) })
	return files
}

// Suspects returns those of the wanted files in which a lesson may match, going by their text alone. It finds none for a target with no word.
func (s *Survey) Suspects(ctx context.Context, l *lesson.Lesson, isWanted func(*File) bool) (suspects []Suspect, err error) {
	word, pieces := l.Word(), piecesOf(l.Shape)
	if word == "" {
		return nil, nil
	}
	names := []string{word}
	for _, leaf := range l.Shape.Leaves() {
		if leaf.IsName() && !slices.Contains(names, leaf.Text) {
			names = append(names, leaf.Text)
		}
	}
	for _, f := range s.Using(names...) {
		if roots := l.Substitute.Roots; !isWanted(f) || roots != nil && !slices.Contains(roots, f.Root) {
			continue
		}
		suspect := Suspect{File: f}
		if suspect.Source, err = Text(ctx, s.repo, f.Blob); err != nil {
			return nil, err
		}
		for at := strings.Index(suspect.Source, word); at >= 0; {
			end := at + len(word)
			around := suspect.Source[max(at-nearby, 0):min(end+nearby, len(suspect.Source))]
			if !slices.ContainsFunc(pieces, func(piece string) bool { return !strings.Contains(around, piece) }) {
				suspect.Spans = append(suspect.Spans, text.Span{Start: at, End: end})
			}
			if at = strings.Index(suspect.Source[end:], word); at >= 0 {
				at += end
			}
		}
		if suspect.Spans != nil {
			suspects = append(suspects, suspect)
		}
	}
	return suspects, nil
}

// piecesOf returns bits of text that code which matches a run is nearly sure to have.
func piecesOf(run pattern.Run) (pieces []string) {
	leaves := run.Leaves()
	for i, leaf := range leaves {
		switch next := leaves[min(i+1, len(leaves)-1)].Text; {
		case leaf.IsName() && next == "(" && i+2 < len(leaves) && leaves[i+2].Text == ")":
			pieces = append(pieces, leaf.Text+"()")
		case leaf.IsName() && next != ".", strings.HasSuffix(leaf.Kind, "_literal"), leaf.Text == "new":
			pieces = append(pieces, leaf.Text)
		}
	}
	return pieces
}

// Matches parses a suspect, and returns where any of some lessons holds in it.
func (s *Survey) Matches(suspect Suspect, lessons ...*lesson.Lesson) []lesson.Match {
	f := s.Parse(suspect.Path, suspect.Source, suspect.Spans...)
	if f == nil {
		return nil
	}
	return lesson.NewSet(lessons).Find(f, nil, 0)
}

// Parse parses the parts of a version of a file around some spans, and lets it see today's project.
// It returns nil for a file that is past the parser's limits.
func (s *Survey) Parse(path, source string, spans ...text.Span) *syntax.File {
	f, err := syntax.Parse(path, source, spans...)
	if err != nil {
		return nil
	}
	types.Attach(f, s.repo.World(path))
	return f
}
