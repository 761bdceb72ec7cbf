// Package text owns spans, the mapping between byte offsets and positions, and
// the decoding and safe display of text. Everything inside the product counts
// in bytes of UTF-8; other units exist only here.
package text

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A Span is a half-open range of bytes.
type Span struct{ Start, End int }

// Contains reports whether other lies within s.
func (s Span) Contains(other Span) bool { return s.Start <= other.Start && other.End <= s.End }

// Overlaps reports whether the spans share a byte.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// Of returns the part of content that s covers.
func (s Span) Of(content string) string { return content[s.Start:s.End] }

// Unit is what a column counts.
type Unit int

// The units of a column.
const (
	UTF8 Unit = iota
	UTF16
	UTF32
)

// Len returns the length of s in the unit.
func (u Unit) Len(s string) int {
	if u == UTF8 {
		return len(s)
	}
	n := 0
	for _, r := range s {
		n += u.width(r, 0)
	}
	return n
}

func (u Unit) width(r rune, size int) int {
	switch u {
	case UTF8:
		return size
	case UTF16:
		return utf16.RuneLen(r)
	default:
		return 1
	}
}

// Lines maps between offsets and positions in one text. Lines and columns
// start at 0. A line ends with "\n", "\r\n" or "\r", as in Java and in LSP.
type Lines struct {
	content string
	starts  []int
}

// NewLines indexes content.
func NewLines(content string) *Lines {
	starts := make([]int, 1, strings.Count(content, "\n")+1)
	for i := 0; i < len(content); i++ {
		if c := content[i]; c == '\n' || c == '\r' && !strings.HasPrefix(content[i+1:], "\n") {
			starts = append(starts, i+1)
		}
	}
	return &Lines{content, starts}
}

// Content returns the text.
func (l *Lines) Content() string { return l.content }

// Count returns the number of lines, an empty one after the last line end included.
func (l *Lines) Count() int { return len(l.starts) }

// Line returns the line that holds offset.
func (l *Lines) Line(offset int) int { return max(sort.SearchInts(l.starts, offset+1)-1, 0) }

// Span returns a line without its ending. Past the last line it is empty.
func (l *Lines) Span(line int) Span {
	if line >= len(l.starts) {
		return Span{len(l.content), len(l.content)}
	}
	line = max(line, 0)
	if line == len(l.starts)-1 {
		return Span{l.starts[line], len(l.content)}
	}
	start := l.starts[line]
	return Span{start, start + len(strings.TrimRight(l.content[start:l.starts[line+1]], "\r\n"))}
}

// Text returns a line without its ending.
func (l *Lines) Text(line int) string { return l.Span(line).Of(l.content) }

// Trimmed returns a line without its ending and the white space around it.
func (l *Lines) Trimmed(line int) Span {
	span := l.Span(line)
	span.End = span.Start + len(strings.TrimRight(span.Of(l.content), " \t\f"))
	span.Start = span.End - len(strings.TrimLeft(span.Of(l.content), " \t\f"))
	return span
}

// Range returns the lines first to last, both included, without the last ending.
func (l *Lines) Range(first, last int) string {
	return Span{l.Span(first).Start, l.Span(max(first, last)).End}.Of(l.content)
}

// Position returns the line and column of offset.
func (l *Lines) Position(offset int, unit Unit) (line, column int) {
	line = l.Line(offset)
	span := l.Span(line)
	return line, unit.Len(l.content[span.Start:min(max(offset, span.Start), span.End)])
}

// Offset returns the offset of a position. A column past the end of its line
// means that end, and one inside a character means that character's start.
func (l *Lines) Offset(line, column int, unit Unit) int {
	span := l.Span(line)
	at := span.Start
	for at < span.End {
		r, size := utf8.DecodeRuneInString(l.content[at:span.End])
		if column -= unit.width(r, size); column < 0 {
			break
		}
		at += size
	}
	return at
}

// An Edit replaces a span with text.
type Edit struct {
	Span Span
	Text string
}

// Apply returns source with edits, which are in order and do not overlap.
func Apply(source string, edits []Edit) string {
	var out strings.Builder
	at := 0
	for _, e := range edits {
		out.WriteString(source[at:e.Span.Start])
		out.WriteString(e.Text)
		at = e.Span.End
	}
	return out.String() + source[at:]
}

// Touches reports whether a span overlaps or directly follows any of some spans, which are in order. Nil spans are everything.
func Touches(spans []Span, span Span) bool {
	i, _ := slices.BinarySearchFunc(spans, span.Start, func(s Span, offset int) int { return s.End - offset })
	return spans == nil || i < len(spans) && spans[i].Start < span.End
}

// Squeezed returns a text without its white space.
func Squeezed(s string) string { return strings.Join(strings.Fields(s), "") }
