package file

import (
	"errors"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

// The marks around the commented code in the data set of Tufano et al. (2021).
const (
	startMark = "START "
	endMark   = " END"
)

var endMarks = lazy.Regexp(endMark + `(?: |$)`)

// readMarks sets the commented lines from a copy of the code that has marks in
// it, and the code too if the row has no other copy.
func (e *entry) readMarks(marked string) error {
	if marked == e.Code {
		return nil
	}
	within := differing(marked, e.Code)
	start := strings.Index(within.Of(marked), startMark)
	ends := endMarks().FindAllStringIndex(within.Of(marked), -1)
	if start < 0 || len(ends) == 0 || ends[len(ends)-1][0] < start+len(startMark) {
		return errors.New(`"before_marked" has no START followed by END; put them around the commented code`)
	}
	end := ends[len(ends)-1]
	before, after := marked[:within.Start+start], marked[within.Start+end[1]:]
	span := marked[len(before)+len(startMark) : within.Start+end[0]]
	if e.Code == "" {
		e.Code = trimCode(before + span + after)
	}

	// A span may start at the end of one line, or end at the start of another.
	selection := strings.TrimSpace(span)
	e.first = 1 + strings.Count(before, "\n") + strings.Count(span[:strings.Index(span, selection)], "\n")
	e.last = e.first + strings.Count(selection, "\n")
	lines := text.NewLines(e.Code)
	if whole := lines.Trimmed(e.first - 1).Of(e.Code); selection != whole && strings.Contains(whole, selection) {
		e.Selection = selection
	}
	return nil
}

// differing returns the lines of marked from the first to the last that code
// does not have. Only there are START and END marks, not names of constants.
func differing(marked, code string) text.Span {
	if code == "" {
		return text.Span{End: len(marked)}
	}
	a, b := text.NewLines(marked), text.NewLines(code)
	first, last := 0, a.Count()-1
	for first < last && a.Text(first) == b.Text(first) {
		first++
	}
	for first < last && a.Text(last) == b.Text(last) {
		last--
	}
	return text.Span{Start: a.Span(first).Start, End: a.Span(last).End}
}
