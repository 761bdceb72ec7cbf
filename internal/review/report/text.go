package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
	"github.com/rivo/uniseg"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

const (
	// maxContext is how many characters of a long line are shown on each side of a caret's start.
	maxContext  = 120
	maxFixLines = 24
)

// The terminal's styles.
const (
	bold  = "1"
	faint = "2"
	red   = "31"
	green = "32"
)

var severityStyles = map[review.Severity]string{review.Hint: "1;36", review.Info: "1;34", review.Warning: "1;33", review.Error: "1;31"}

var diffStyles = map[string]string{"-": red, "+": green, "@": faint}

// textFormat writes findings as a compiler would.
type textFormat struct {
	out io.Writer
	Options
}

// paint is what all text passes through on its way out.
func (t *textFormat) paint(style, s string) string {
	s = breakCommands(s)
	if !t.Color || style == "" {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}

func (t *textFormat) file(file *File) {
	section := ""
	for _, f := range file.Findings {
		if title := sectionOf(f); title != section {
			section = title
			fmt.Fprintf(t.out, "%s\n\n", t.paint(bold, cmp.Or(title, "On the code as it is:")))
		}
		at, style := file.rangeOf(f.Span), severityStyles[f.Severity]
		fmt.Fprintf(t.out, "%s %s %s %s\n",
			t.paint(bold, fmt.Sprintf("%s:%d:%d:", LogLine(file.Path), at.Line, at.Column)), t.paint(style, string(f.Severity)+":"),
			t.paint(bold, text.OneLine(f.Message, maxMessage)), t.paint(faint, "["+f.ID+"]"))
		if f.IsEcho { // an earlier file showed it in full
			if lines := file.alsoOn(f); lines != "" {
				fmt.Fprintln(t.out, t.paint(faint, "      ="), t.paint("", lines))
			}
			continue
		}
		before, marked, after := file.excerpt(f.Span)
		fmt.Fprintf(t.out, "%s %s\n", t.paint(faint, fmt.Sprintf("%5d |", at.Line)), t.paint("", before+marked+after))
		fmt.Fprintf(t.out, "%s %s%s\n", t.paint(faint, "      |"), strings.Repeat(" ", uniseg.StringWidth(breakCommands(before))),
			t.paint(style, strings.Repeat("^", max(uniseg.StringWidth(breakCommands(marked)), 1))+" "+string(f.Category)))
		for _, line := range []string{origin(f), file.alsoOn(f)} {
			if line != "" {
				fmt.Fprintln(t.out, t.paint(faint, "      ="), t.paint("", line))
			}
		}
		if f.Kind == review.Precedent && len(f.Evidence) > 0 && len(f.Fix) == 0 {
			t.diff(Diff(f.Evidence[0].Before, After(f.Evidence[0])))
		} else if len(f.Fix) > 0 {
			fmt.Fprintln(t.out, t.paint(faint, "      ="), t.paint("", cmp.Or(suggestion(f), "fix:")))
			t.diff(file.FixLines(f.Fix))
		} else if f.Kind == review.Lesson && len(f.Evidence) > 0 && f.Evidence[0].Changed {
			fmt.Fprintln(t.out, t.paint(faint, "      ="), "no fix here; in other code it was:")
			t.diff(Diff(f.Evidence[0].Before, After(f.Evidence[0])))
		}
		fmt.Fprintln(t.out)
	}
}

// sectionOf returns the heading that sets a method's history apart, or "".
func sectionOf(f review.Finding) string {
	switch {
	case f.Outdated:
		return "Past reviews of this method, on lines that have changed since:"
	case f.SameMethod:
		return "Past reviews of this method:"
	}
	return ""
}

func (t *textFormat) diff(lines []DiffLine) {
	for i, line := range lines {
		if i == maxFixLines {
			fmt.Fprintln(t.out, "      …")
			break
		}
		mark, style := strings.Replace(line.Mark, " ", "|", 1), diffStyles[line.Mark]
		fmt.Fprintln(t.out, "     ", t.paint(style, strings.TrimRight(mark+" "+expandHead(line.Text, 2*maxContext), " ")))
	}
}

func (t *textFormat) end(s Summary) {
	switch {
	case s.fixable > 0 && s.suggested > 0:
		fmt.Fprintf(t.out, "%s --fix mends %d, and with --unsafe %d more.\n", breakCommands(s.outcome()), s.fixable, s.suggested)
	case s.suggested > 0:
		fmt.Fprintf(t.out, "%s --fix --unsafe applies %s.\n", breakCommands(s.outcome()), english.Plural(s.suggested, "suggestion", ""))
	case s.fixable > 0:
		fmt.Fprintf(t.out, "%s --fix mends %d.\n", breakCommands(s.outcome()), s.fixable)
	case s.findings > 0 || !t.Quiet:
		fmt.Fprintln(t.out, breakCommands(s.outcome()))
	}
}

// excerpt returns the printable parts of the line on which a span starts.
func (f *File) excerpt(span text.Span) (before, marked, after string) {
	content, line := f.Lines.Content(), f.Lines.Span(f.Lines.Line(span.Start))
	start, end := min(span.Start, line.End), min(span.End, line.End)
	before = expand(content[max(line.Start, start-roomFor(maxContext)):start])
	if runes := []rune(before); len(runes) > maxContext {
		before = "…" + string(runes[len(runes)-maxContext:])
	}
	return before, expandHead(content[start:end], maxContext), expandHead(content[end:line.End], maxContext)
}

func expand(code string) string { return strings.ReplaceAll(text.Printable(code), "\t", "    ") }

// roomFor returns a number of bytes that has more than some characters, even if one is cut. A line may have megabytes.
func roomFor(characters int) int { return utf8.UTFMax * (characters + 2) }

func expandHead(code string, limit int) string {
	return head(expand(code[:min(len(code), roomFor(limit))]), limit)
}

func head(s string, limit int) string {
	if runes := []rune(s); len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return s
}
