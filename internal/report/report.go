// Package report writes findings for people and for programs. It owns lines,
// columns and escaping, and knows nothing of how findings are made.
package report

import (
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/text"
)

// A Report is the result of one review.
type Report struct {
	// Files holds those that have findings.
	Files []File
	// Checked says what was reviewed, as in "3 files".
	Checked  string
	Warnings []string
}

// A File is one file's findings.
type File struct {
	Path     string
	Lines    *text.Lines
	Encoding text.Encoding
	Findings []review.Finding
}

// A Range is a place in a file. Lines and columns start at 1, columns count
// bytes of the file as it is saved, and the end is exclusive.
type Range struct {
	Line      int `json:"line"`
	Column    int `json:"column"`
	EndLine   int `json:"end_line"`
	EndColumn int `json:"end_column"`
}

func (f *File) rangeOf(span text.Span) (r Range) {
	r.Line, r.Column = f.position(span.Start)
	r.EndLine, r.EndColumn = f.position(span.End)
	return r
}

func (f *File) position(offset int) (line, column int) {
	line, column = f.Lines.Position(offset, text.UTF8)
	column = f.Encoding.Len(f.Lines.Text(line)[:column])
	if line == 0 {
		column += f.Encoding.BOM()
	}
	return line + 1, column + 1
}
