package review

import (
	"fmt"
	"sync/atomic"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// A Document is a snapshot of one Java file.
type Document struct {
	// Path is relative to the workspace's root, with slashes.
	Path  string
	Lines *text.Lines
	File  *javaparse.File
	// World is what it sees beyond itself. If it is nil, that is the engine's project as it is at each check.
	World decl.World
	// Old is its text before the change under review, which only drafts look at. It is empty for a new file, and nil outside a change.
	Old *string

	dependsOnOtherFiles atomic.Bool
}

// NewDocument parses content. It fails only past one of the parser's limits.
func NewDocument(path, content string) (*Document, error) {
	file, err := javaparse.Parse(content)
	if err != nil {
		return nil, err
	}
	return &Document{Path: path, Lines: text.NewLines(content), File: file}, nil
}

// DependsOnOtherFiles reports whether a check of the document has looked at other files
// than those of its world, so that its findings can change while neither does.
func (d *Document) DependsOnOtherFiles() bool { return d.dependsOnOtherFiles.Load() }

// MemberOn returns the innermost member on a line, counted from 0, or nil.
func (d *Document) MemberOn(line int) *javaparse.Member {
	span := d.Lines.Trimmed(line)
	first, last := d.File.MemberAt(span.Start), d.File.MemberAt(span.End)
	if first == nil || last != nil && last.IsMethod() && !first.IsMethod() {
		return last
	}
	return first
}

// MemberNamedBy is MemberOn for a line that a user gave, counted from 1. It says why there is none.
func (d *Document) MemberNamedBy(line int) (*javaparse.Member, error) {
	if last := d.Lines.Line(len(d.File.Source)-1) + 1; line > last {
		return nil, fmt.Errorf("it has no line %d, only %d", line, last)
	}
	member := d.MemberOn(line - 1)
	if member == nil {
		return nil, fmt.Errorf("line %d is in no method or field", line)
	}
	return member, nil
}

// Unparsed returns the lines, from 0, of the first syntax problem that touches the spans and
// takes more than two lines. A smaller one costs a statement at most, which a compiler will point at.
func (d *Document) Unparsed(spans []text.Span) (first, last int, found bool) {
	for _, problem := range d.File.Problems {
		first, last = d.Lines.Line(problem.Start), d.Lines.Line(max(problem.Start, problem.End-1))
		if last-first > 1 && text.Touches(spans, text.Span(problem)) {
			return first, last, true
		}
	}
	return 0, 0, false
}

// NameSpan returns where a member is named or, if it has no name, its first line.
func (d *Document) NameSpan(m *javaparse.Member) text.Span {
	if name := m.Node.Child("name"); name != nil {
		return text.Span(name.Span)
	}
	return d.firstLine(text.Span(m.Span))
}

// firstLine cuts a span at the end of its first line.
func (d *Document) firstLine(span text.Span) text.Span {
	span.End = max(min(span.End, d.Lines.Trimmed(d.Lines.Line(span.Start)).End), span.Start)
	return span
}

// code returns a member as the store would keep it: whole lines, with "\n" ends.
func (d *Document) code(m *javaparse.Member) string {
	return text.UnixLines(d.Lines.Range(d.Lines.Line(m.Doc.Start), d.Lines.Line(max(m.Start, m.End-1))))
}

// parts returns the spans of a member that a comment could be about: its
// signature and its statements.
func (d *Document) parts(m *javaparse.Member) []text.Span {
	signature := text.Span(m.Span)
	if body := m.Node.Child("body"); body != nil && m.IsMethod() {
		signature = text.Span{Start: d.Lines.Trimmed(d.Lines.Line(d.NameSpan(m).Start)).Start, End: body.Start}
	}
	parts := []text.Span{signature}
	if m.IsMethod() {
		for _, statement := range m.Statements() {
			parts = append(parts, text.Span(statement))
		}
	}
	return parts
}

func (d *Document) text(span text.Span) string { return span.Of(d.File.Source) }
