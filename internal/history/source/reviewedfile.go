package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

const (
	// contextLines are kept on each side of a comment that is in no member.
	contextLines = 2
	// maxReach cuts a very long member down to the lines around the comment.
	maxReach = 150
	// minLikeness is the share of tokens by which a renamed member is recognised.
	minLikeness = 0.4
)

// ErrNoSuchLine is returned for a comment on a line that its code does not have.
var ErrNoSuchLine = errors.New("the code has no such line")

// A ReviewedFile is a reviewed text, and its merged version where that is
// known. It ties comments to their code.
type ReviewedFile struct {
	reviewed, merged *text.Lines
	hunks            []diff.Hunk
	// The members that differ between the two texts are found when they are first needed.
	reviewedEdits, mergedEdits func() (*javaparse.File, error)
}

// NewReviewedFile takes a whole file or a member alone, with "\n" line ends.
// Merged is nil if unknown, and empty if the code was removed.
func NewReviewedFile(reviewed string, merged *string) *ReviewedFile {
	f := &ReviewedFile{reviewed: text.NewLines(reviewed)}
	if merged == nil {
		return f
	}
	f.merged, f.hunks = text.NewLines(*merged), diff.Lines(reviewed, *merged)
	var before, after []lineRange
	for _, h := range f.hunks { // with the line on each side, whose member an insertion may belong to
		before, after = append(before, lineRange{h.Old - 1, h.OldEnd + 1}), append(after, lineRange{h.New - 1, h.NewEnd + 1})
	}
	f.reviewedEdits = sync.OnceValues(func() (*javaparse.File, error) { return outlineAround(f.reviewed, before...) })
	f.mergedEdits = sync.OnceValues(func() (*javaparse.File, error) { return outlineAround(f.merged, after...) })
	return f
}

func outlineAround(lines *text.Lines, ranges ...lineRange) (*javaparse.File, error) {
	spans := make([]javaparse.Span, len(ranges))
	for i, r := range ranges {
		spans[i] = javaparse.Span{Start: lines.Span(max(r.start, 0)).Start, End: lines.Span(min(r.end, lines.Count()) - 1).End}
	}
	return javaparse.OutlineAround(lines.Content(), spans)
}

// lineRange is a half-open range of lines, from 0.
type lineRange struct{ start, end int }

func (r lineRange) of(lines *text.Lines) string {
	if r.start >= r.end {
		return ""
	}
	return lines.Range(r.start, r.end-1)
}

func linesOf(m *javaparse.Member, lines *text.Lines) lineRange {
	return lineRange{lines.Line(m.Doc.Start), lines.Line(max(m.Start, m.End-1)) + 1}
}

// Attach fills in the code of a thread that is about lines first to last, from
// 1, or about all of the text if first is 0. It sets the member, the lines, the
// files and, but for its date, the revision.
func (f *ReviewedFile) Attach(t *thread.Thread, first, last int) error {
	commented := lineRange{first - 1, max(first, last)}
	if first == 0 {
		commented = lineRange{0, f.reviewed.Count()}
	}
	if commented.start < 0 || commented.start >= f.reviewed.Count() {
		return fmt.Errorf("line %d: %w", first, ErrNoSuchLine)
	}
	commented.end = min(commented.end, f.reviewed.Count())
	file, err := outlineAround(f.reviewed, commented)
	if err != nil {
		return err
	}

	member := f.memberOn(file, commented)
	code := lineRange{0, f.reviewed.Count()}
	switch {
	case first == 0 || !isWholeFile(file):
		if len(file.Members) > 0 {
			t.Member = file.Members[0].QualifiedName()
		}
		member = nil
	case member == nil:
		code = lineRange{max(commented.start-contextLines, 0), min(commented.end+contextLines, code.end)}
	default:
		whole := linesOf(member, f.reviewed)
		t.Member = member.QualifiedName()
		code.start = max(min(whole.start, commented.start), commented.start-maxReach)
		code.end = min(max(whole.end, commented.end), commented.end+maxReach)
		if code != whole {
			member = nil // its merged lines are found by position instead
		}
	}
	t.Code = code.of(f.reviewed)
	if first > 0 {
		t.Line, t.EndLine = commented.start-code.start+1, commented.end-code.start
	}
	if t.Code != f.reviewed.Content() {
		t.File, t.Offset = f.reviewed.Content(), code.start
	}
	if f.merged == nil {
		return nil
	}

	t.Revision = &thread.Revision{Code: f.merged.Content()}
	if t.File != "" {
		t.Revision.File = f.merged.Content()
		t.Revision.Code = f.follow(file, member, code).of(f.merged)
	}
	t.Revision.Lines = revisedLines(t.Code, t.Revision.Code, lineRange{commented.start - code.start, commented.end - code.start})
	t.Revision.Changed = strings.Trim(t.Revision.Lines, "\n") != strings.Trim(t.Commented(), "\n") ||
		strings.TrimSpace(t.Commented()) == "" && t.Revision.Code != t.Code
	return nil
}

func isWholeFile(file *javaparse.File) bool {
	return slices.ContainsFunc(file.Members, func(m *javaparse.Member) bool {
		return m.Parent == nil && (m.Kind == javaparse.Type || m.Kind == javaparse.Import)
	})
}

// memberOn returns the innermost member that holds the range, or else the first that it touches.
func (f *ReviewedFile) memberOn(file *javaparse.File, r lineRange) *javaparse.Member {
	var holder, touched *javaparse.Member
	for _, m := range file.Members {
		lines := linesOf(m, f.reviewed)
		if lines.start <= r.start && r.end <= lines.end {
			holder = m
		} else if touched == nil && lines.start < r.end && r.start < lines.end {
			touched = m
		}
	}
	if holder != nil {
		return holder
	}
	return touched
}

// follow returns the merged lines of some code: the member of the same name, or
// one that is new and much like it, wherever it has moved.
func (f *ReviewedFile) follow(file *javaparse.File, member *javaparse.Member, code lineRange) lineRange {
	var place lineRange
	place.start, place.end = diff.Forward(f.hunks, code.start, code.end)
	edited := slices.ContainsFunc(f.hunks, func(h diff.Hunk) bool { return h.Old <= code.end && code.start <= h.OldEnd })
	if member == nil || !edited || place.of(f.merged) == code.of(f.reviewed) && member.Kind == javaparse.Import {
		return place
	}
	reviewed, reviewedErr := f.reviewedEdits()
	merged, mergedErr := f.mergedEdits()
	if reviewedErr != nil || mergedErr != nil {
		return place
	}
	others := map[string]bool{} // what another member of the reviewed file accounts for
	for _, m := range reviewed.Members {
		if m.Kind == member.Kind {
			others[signature(reviewed, m)] = true
		}
	}
	delete(others, signature(file, member))
	tokens := lex.Texts(lex.Code(file.Text(member.Span)))
	var best lineRange
	bestScore := 0.0
	for _, m := range merged.Members {
		if m.Kind != member.Kind || others[signature(merged, m)] {
			continue
		}
		lines := linesOf(m, f.merged)
		score := diff.Similarity(tokens, lex.Texts(lex.Code(merged.Text(m.Span))))
		inPlace := lines.start < place.end && place.start < lines.end
		switch {
		case m.Name == member.Name && m.Name != "":
			score++
		case score < minLikeness, !inPlace && score < 2*minLikeness:
			continue
		}
		if inPlace {
			score += 0.01
		}
		if score > bestScore {
			best, bestScore = lines, score
		}
	}
	return best
}

// signature tells a member from the others of its file, overloads included.
func signature(file *javaparse.File, m *javaparse.Member) string {
	if m.Kind == javaparse.Import {
		return file.Text(m.Span)
	}
	if parameters := m.Node.Child("parameters"); parameters != nil {
		return m.Name + file.Text(parameters.Span)
	}
	return m.Name
}

// revisedLines returns what stands in revised where some lines of code stood,
// with any lines that were inserted right beside them.
func revisedLines(code, revised string, r lineRange) string {
	if revised == "" {
		return ""
	}
	hunks := diff.Lines(code, revised)
	var place lineRange
	place.start, place.end = diff.Forward(hunks, r.start, r.end)
	for _, h := range hunks {
		switch {
		case h.Old == h.OldEnd && h.Old == r.start:
			place.start = h.New
		case h.Old == h.OldEnd && h.Old == r.end:
			place.end = h.NewEnd
		}
	}
	return place.of(text.NewLines(revised))
}
