package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

const (
	rdjsonOpening = `{
  "source": {"name": "ragrev"},
  "diagnostics": [`
	// maxUnchanged is how many lines a suggestion may restate. A forge takes one only inside a
	// hunk of its diff, which has three lines of context on each side.
	maxUnchanged = 3
	// maxRestated is how many bytes of code it may restate, since a line may have megabytes.
	maxRestated = 2 * maxBeside
	// maxRelated bounds the repeats that are shown as code. The message names the lines of all.
	maxRelated = 5
)

var rdjsonSeverities = map[review.Severity]string{review.Hint: "INFO", review.Info: "INFO", review.Warning: "WARNING", review.Error: "ERROR"}

// rdjsonFormat writes reviewdog's DiagnosticResult. Reviewdog posts its messages as Markdown.
type rdjsonFormat struct{ diagnostics list }

type (
	rdDiagnostic struct {
		Message     string         `json:"message"`
		Location    rdLocation     `json:"location"`
		Severity    string         `json:"severity"`
		Code        rdCode         `json:"code"`
		Suggestions []rdSuggestion `json:"suggestions,omitempty"`
		Related     []rdRelated    `json:"related_locations,omitempty"`
		// Output is what the local reporter prints.
		Output string `json:"original_output"`
	}
	rdLocation struct {
		Path  string  `json:"path"`
		Range rdRange `json:"range"`
	}
	rdRange struct {
		Start rdPosition `json:"start"`
		End   rdPosition `json:"end"`
	}
	// An rdPosition counts from 1, and its column in bytes of UTF-8. With no column it is a whole line.
	rdPosition struct {
		Line   int `json:"line"`
		Column int `json:"column,omitempty"`
	}
	rdCode struct {
		Value string `json:"value"`
		URL   string `json:"url,omitempty"`
	}
	rdSuggestion struct {
		Range rdRange `json:"range"`
		Text  string  `json:"text"`
	}
	rdRelated struct {
		Message  string     `json:"message"`
		Location rdLocation `json:"location"`
	}
)

func newRDJSON(out io.Writer) *rdjsonFormat {
	return &rdjsonFormat{list{out: out, opening: rdjsonOpening, indent: "    "}}
}

func (r *rdjsonFormat) file(file *File) {
	if len(file.Findings) == 0 {
		return
	}
	inGit := *file
	inGit.Lines = gitLines(file.Lines)
	for _, f := range file.Findings {
		d := rdDiagnostic{Location: inGit.rdLocation(f.Span), Severity: rdjsonSeverities[f.Severity], Code: rdCode{ruleOf(f), linkTarget(threadURL(f))}}
		start := &d.Location.Range.Start
		d.Output = LogLine(fmt.Sprintf("%s:%d:%d: %s: %s [%s]", file.Path, start.Line, start.Column, f.Severity, text.OneLine(f.Message, maxMessage), f.ID))
		message := plain(text.OneLine(f.Message, maxMessage)) + "\n\n"
		if suggested, ok := inGit.rdSuggestion(f); ok {
			d.Suggestions = []rdSuggestion{suggested}
			if first := suggested.Range.Start.Line; first < start.Line { // GitLab applies it from the comment's line
				*start = rdPosition{first, 1}
			}
		} else if len(f.Fix) > 0 {
			message += file.markdownFix(f.Fix) + "\n"
		}
		d.Message = Inert(message + inGit.markdownFooter(f))
		for _, repeat := range f.Repeats[:min(len(f.Repeats), maxRelated)] {
			d.Related = append(d.Related, rdRelated{"Also here:", inGit.rdLocation(repeat.Span)})
		}
		r.diagnostics.add(d)
	}
}

func (r *rdjsonFormat) end(Summary) {
	r.diagnostics.end()
	fmt.Fprint(r.diagnostics.out, "\n}\n")
}

// gitLines returns lines as a diff counts them: a carriage return alone ends none. Offsets stay as they are.
func gitLines(lines *text.Lines) *text.Lines {
	return text.NewLines(strings.NewReplacer("\r\n", "\r\n", "\r", "\x00").Replace(lines.Content()))
}

func (f *File) rdLocation(span text.Span) rdLocation {
	at := f.rangeIn(span, text.UTF8)
	return rdLocation{f.Path, rdRange{rdPosition{at.Line, at.Column}, rdPosition{at.EndLine, at.EndColumn}}}
}

// rdSuggestion returns a whole fix as one replacement of whole lines, which starts no later than
// the finding. That is the only form that reviewdog posts rightly everywhere: for GitLab it ignores
// columns, and for GitHub a second range. A fix with a distant import has none, since half would not compile.
func (f *File) rdSuggestion(finding review.Finding) (_ rdSuggestion, ok bool) {
	if len(finding.Fix) == 0 {
		return rdSuggestion{}, false
	}
	content := f.Lines.Content()
	first := f.Lines.Line(min(finding.Span.Start, finding.Fix[0].Span.Start))
	last := f.Lines.Line(max(finding.Span.Start, finding.Fix[len(finding.Fix)-1].Span.End))
	start, end := f.Lines.Span(first).Start, f.Lines.Span(last).End
	restated := end - start
	for _, edit := range finding.Fix {
		restated -= edit.Span.End - edit.Span.Start
	}
	if restated > maxRestated {
		return rdSuggestion{}, false
	}
	replaced := text.Span{Start: start, End: max(end, finding.Fix[len(finding.Fix)-1].Span.End)}
	split := func(lines string) []string { return strings.Split(text.UnixLines(lines), "\n") }
	old, updated := split(replaced.Of(content)), split(f.fixed(replaced, finding.Fix))
	// An edit that takes a line's end with it reaches into a line that stays as it is.
	if n, m := len(old)-1, len(updated)-1; n > 0 && old[n] == updated[m] {
		old, updated = old[:n], updated[:m]
	}
	unchanged := len(old)
	for _, h := range diff.Hunks(old, updated) {
		unchanged -= h.OldEnd - h.Old
	}
	replacement := strings.Join(updated, "\n")
	saved, _ := f.Encoding.Encode(replacement)
	switch {
	case unchanged > maxUnchanged:
	case replacement == "" && len(updated) > 0: // one empty line would be taken for none
	case string(saved) != replacement, first == 0 && f.Encoding.BOM() > 0, strings.Contains(replacement, "\x00"): // a forge would write other bytes
	default:
		return rdSuggestion{rdRange{rdPosition{Line: first + 1}, rdPosition{Line: first + len(old)}}, replacement}, true
	}
	return rdSuggestion{}, false
}

// linkTarget escapes an address, which reviewdog puts between a link's brackets as it is.
func linkTarget(address string) string {
	var out strings.Builder
	for _, c := range []byte(address) {
		if c <= ' ' || c > '~' || strings.IndexByte("()<>\\\"`", c) >= 0 {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}
