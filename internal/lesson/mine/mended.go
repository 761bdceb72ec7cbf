package mine

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
)

// maxMendLines is the most lines by which an edit that mends one site may grow or shrink the code, and the
// most that it may span unless it keeps their number. A larger edit would have removed the site whatever it was.
const maxMendLines = 3

// A Revision is a file as it was first reviewed and as it was merged.
type Revision struct {
	merged *text.Lines
	hunks  []diff.Hunk
}

// NewRevision compares two versions of a file.
func NewRevision(reviewed, merged string) *Revision {
	return &Revision{text.NewLines(merged), diff.Hunks(strings.Split(reviewed, "\n"), strings.Split(merged, "\n"))}
}

// Mends reports whether the author met a request on a line of the reviewed file, from 0, whether or not anyone asked.
// unmet has the lines of the merged file that still do not meet it.
func (r *Revision) Mends(request lesson.Request, line int, unmet []int) bool {
	i, _ := slices.BinarySearchFunc(r.hunks, line+1, func(h diff.Hunk, end int) int { return h.OldEnd - end })
	if i == len(r.hunks) || r.hunks[i].Old > line {
		return false
	}
	h := r.hunks[i]
	removed, added := h.OldEnd-h.Old, h.NewEnd-h.New
	isLocal := removed == added || removed <= maxMendLines && added <= removed+maxMendLines
	if !isLocal || slices.ContainsFunc(unmet, func(at int) bool { return h.New <= at && at < h.NewEnd }) {
		return false
	}
	if added == 0 {
		return request.Becomes == lesson.Nothing || request.Kind == lesson.Line
	}
	isOneToken := len(lex.Code(request.Add)) == 1 && request.Kind != lesson.Line
	return !isOneToken || strings.Contains(r.merged.Range(h.New, h.NewEnd-1), request.Add)
}
