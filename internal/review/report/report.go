// Package report writes findings for people and for programs. It owns lines,
// columns and escaping, and knows nothing of how findings are made.
package report

import (
	"bufio"
	"io"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// Formats are the names of the formats.
var Formats = []string{"text", "json", "sarif", "github", "gitlab", "rdjson", "markdown"}

// Options says how a report is written.
type Options struct {
	// Format is one of Formats.
	Format string
	// Color is for text. Quiet leaves out the line that says that nothing was found.
	Color, Quiet bool
}

// A Summary is what is known once a review has ended.
type Summary struct {
	// Checked says what was reviewed, as in "3 files".
	Checked  string
	Warnings []string

	findings, fixable, suggested int
}

// A format writes nothing before its first call, so a review that fails early prints no half of a report.
type format interface {
	file(*File)
	end(Summary)
}

// A Writer writes a report file by file, and keeps none of them.
type Writer struct {
	out                          *bufio.Writer
	format                       format
	echoes                       review.Echoes
	findings, fixable, suggested int
}

// NewWriter starts a report.
func NewWriter(w io.Writer, opts Options) *Writer {
	out := bufio.NewWriter(w)
	return &Writer{out: out, echoes: review.Echoes{}, format: map[string]format{
		"text":     &textFormat{out: out, Options: opts},
		"json":     newJSON(out),
		"sarif":    newSARIF(out),
		"github":   &githubFormat{out, opts},
		"gitlab":   &gitlabFormat{list{out: out, opening: "[", indent: "  "}},
		"rdjson":   newRDJSON(out),
		"markdown": &markdownFormat{out: out, quiet: opts.Quiet},
	}[opts.Format]}
}

// File adds one file's findings.
func (w *Writer) File(f *File) error {
	w.echoes.Mark(f.Findings)
	for _, finding := range f.Findings {
		w.findings++
		if finding.HasAutomaticFix() {
			w.fixable++
		} else if len(finding.Fix) > 0 && finding.Model == "" { // --fix never applies what a model wrote
			w.suggested++
		}
	}
	w.format.file(f)
	return w.out.Flush()
}

// End completes the report.
func (w *Writer) End(s Summary) error {
	s.findings, s.fixable, s.suggested = w.findings, w.fixable, w.suggested
	w.format.end(s)
	return w.out.Flush()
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

// rangeIn is rangeOf with columns in another unit, and no byte order mark.
func (f *File) rangeIn(span text.Span, unit text.Unit) Range {
	line, column := f.Lines.Position(span.Start, unit)
	endLine, endColumn := f.Lines.Position(span.End, unit)
	return Range{line + 1, column + 1, endLine + 1, endColumn + 1}
}

// occurrences lists every occurrence of every finding, for the formats that cannot group them.
func (f *File) occurrences() (occurrences []review.Finding) {
	for _, finding := range f.Findings {
		occurrences = append(occurrences, finding.Occurrences()...)
	}
	return occurrences
}
