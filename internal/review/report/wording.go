package report

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

const (
	maxMessage = 1000 // only a draft comes near it
	maxComment = 120
	// maxBetween is how many lines may part two edits that are compared together.
	maxBetween = 20
	// maxBeside is how many bytes of a line are shown on each side of a fix.
	maxBeside = 1000
)

// ruleOf names what a finding is an instance of.
func ruleOf(f review.Finding) string { return cmp.Or(f.Lesson, string(f.Kind)) }

// note says in one line what is at stake in a finding, and where it comes from.
func note(f review.Finding) string { return string(f.Category) + ": " + origin(f) }

// suggestion says in one line what to watch for in a fix that is not automatic, or else is empty.
func suggestion(f review.Finding) string {
	if f.Caution == "" {
		return ""
	}
	return "suggestion: " + text.OneLine(f.Caution, maxMessage)
}

// withSuggestion adds that line to a message, after a separator.
func withSuggestion(message, separator string, f review.Finding) string {
	if f.Caution == "" {
		return message
	}
	return message + separator + suggestion(f)
}

// origin says in one line where a finding comes from.
func origin(f review.Finding) string {
	lead := string(f.Kind)
	switch {
	case f.Kind == review.Draft:
		return "draft generated " + text.OneLine(f.Provenance(), 400) + "; it may be wrong"
	case f.Model != "":
		lead = "a past comment that " + text.OneLine(f.Model, maxComment) + " chose"
	case f.Kind == review.Lesson && f.Starter:
		return "lesson " + f.Lesson + " of the starter memory (model-written)"
	case f.Kind == review.Lesson:
		lead = "lesson " + f.Lesson + ", " + f.Support
	case f.Changes > 1:
		lead += ", asked in " + english.Plural(f.Changes, "change", "")
	}
	if len(f.Evidence) == 0 {
		return lead
	}
	e := f.Evidence[0]
	if comment := text.OneLine(e.Comment, maxComment); f.Kind == review.Lesson && !e.IsExample && !strings.Contains(f.Message, strings.TrimSuffix(comment, "…")) {
		lead += `: "` + comment + `"`
	}
	return lead + " (" + citation(e) + ")"
}

// citation says in one line where a comment comes from.
func citation(e review.Evidence) string {
	if e.Source == starter.Name {
		return "model-written starter example"
	}
	parts := []string{Day(e.Date), e.Reviewer, strings.TrimPrefix(path.Base(e.Path), "."), cmp.Or(e.URL, e.Source)}
	if e.IsExample {
		parts = []string{e.Place(), e.URL}
	}
	return text.OneLine(listed(parts...), 400)
}

// listed joins the parts that are not empty.
func listed(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// outcome is the last line of a report for people.
func (s Summary) outcome() string {
	checked := text.OneLine(s.Checked, maxMessage)
	if s.findings == 0 {
		return "Nothing to say about " + checked + "."
	}
	return english.Plural(s.findings, "finding", "") + " in " + checked + "."
}

// alsoOn names the lines of a finding's repeats, if it has any.
func (f *File) alsoOn(finding review.Finding) string {
	var lines []string
	for _, repeat := range finding.Repeats {
		lines = append(lines, strconv.Itoa(f.Lines.Line(repeat.Span.Start)+1))
	}
	lines = slices.Compact(lines)
	if len(lines) == 0 {
		return ""
	}
	return "also on " + english.PluralWord(len(lines), "line", "") + " " + strings.Join(lines, ", ")
}

// A DiffLine is a line of code, marked "-", "+" or " ".
type DiffLine struct{ Mark, Text string }

func (l DiffLine) String() string { return l.Mark + " " + l.Text }

// Diff returns the printable lines of the code that was commented on and, unless after is nil, of what became of it.
func Diff(before string, after *string) (lines []DiffLine) {
	sides := []DiffLine{{" ", before}}
	if after != nil {
		sides = []DiffLine{{"-", before}, {"+", *after}}
	}
	for _, side := range sides {
		for line := range strings.Lines(text.Printable(side.Text)) {
			lines = append(lines, DiffLine{side.Mark, strings.TrimSuffix(line, "\n")})
		}
	}
	return lines
}

// FixLines returns a fix as the lines of a diff with no context.
func (f *File) FixLines(edits []text.Edit) (lines []DiffLine) {
	for len(edits) > 0 {
		near := 1
		for near < len(edits) && !f.areFarApart(edits[near-1].Span.End, edits[near].Span.Start) {
			near++
		}
		lines, edits = append(lines, f.diffLines(edits[:near])...), edits[near:]
	}
	return lines
}

// areFarApart is true of an import and most of its uses.
func (f *File) areFarApart(from, to int) bool {
	lines := f.Lines.Line(to) - f.Lines.Line(from)
	return lines > maxBetween || lines > 0 && to-from > maxBetween*maxContext
}

// fixed returns a span's code with some edits, of which the last may reach past it.
func (f *File) fixed(span text.Span, edits []text.Edit) string {
	var out strings.Builder
	content, at := f.Lines.Content(), span.Start
	for _, edit := range edits {
		out.WriteString(content[at:edit.Span.Start] + edit.Text)
		at = edit.Span.End
	}
	return out.String() + content[at:max(at, span.End)]
}

func (f *File) diffLines(edits []text.Edit) (lines []DiffLine) {
	content, start, end := f.Lines.Content(), edits[0].Span.Start, edits[len(edits)-1].Span.End
	whole := text.Span{Start: max(f.Lines.Span(f.Lines.Line(start)).Start, start-maxBeside), End: min(f.Lines.Span(f.Lines.Line(end)).End, end+maxBeside)}
	split := func(code string) []string {
		code = text.Printable(code)
		if whole.Start > f.Lines.Span(f.Lines.Line(start)).Start {
			code = "…" + code
		}
		if whole.End < f.Lines.Span(f.Lines.Line(end)).End {
			code += "…"
		}
		return strings.Split(code, "\n")
	}
	old, updated := split(whole.Of(content)), split(f.fixed(whole, edits))
	for _, h := range diff.Hunks(old, updated) {
		for _, line := range old[h.Old:h.OldEnd] {
			lines = append(lines, DiffLine{"-", line})
		}
		for _, line := range updated[h.New:h.NewEnd] {
			lines = append(lines, DiffLine{"+", line})
		}
	}
	return lines
}
