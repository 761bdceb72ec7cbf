package report

import (
	"fmt"
	"io"
	"math"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// jsonVersion changes only if a reader of the old form would misread the new.
const jsonVersion = 1

type jsonFinding struct {
	ID         string          `json:"id"`
	Kind       review.Kind     `json:"kind"`
	Category   lesson.Category `json:"category"`
	Severity   review.Severity `json:"severity"`
	Confidence float64         `json:"confidence"`
	Path       string          `json:"path"`
	Range
	Method     string         `json:"method"`
	Message    string         `json:"message"`
	Lesson     string         `json:"lesson,omitempty"`
	Starter    bool           `json:"starter,omitempty"`
	SameMethod bool           `json:"same_method,omitempty"`
	Outdated   bool           `json:"outdated,omitempty"`
	Model      string         `json:"model,omitempty"`
	DrewOn     []string       `json:"drew_on,omitempty"`
	Evidence   []jsonEvidence `json:"evidence"`
	jsonOffer
	Repeats []jsonRepeat `json:"repeats,omitempty"`
}

type jsonRepeat struct {
	ID string `json:"id"`
	Range
	Message string `json:"message"`
	jsonOffer
}

type jsonEvidence struct {
	Thread   string         `json:"thread"`
	Comment  string         `json:"comment"`
	Date     string         `json:"date"`
	Reviewer string         `json:"reviewer"`
	URL      string         `json:"url"`
	Source   string         `json:"source"`
	Path     string         `json:"path"`
	Outcome  thread.Outcome `json:"outcome"`
	Before   string         `json:"before"`
	After    *string        `json:"after,omitempty"`
	// Line and Commit are those of an example from the repository.
	Line   int    `json:"line,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// A jsonOffer has at most one of its fields. A program may apply every Fix unseen.
type jsonOffer struct {
	Fix        *jsonFix `json:"fix,omitempty"`
	Suggestion *jsonFix `json:"suggestion,omitempty"`
}

type jsonFix struct {
	Caution string     `json:"caution,omitempty"`
	Edits   []jsonEdit `json:"edits"`
}

type jsonEdit struct {
	Range
	Text string `json:"text"`
}

type jsonFormat struct{ findings list }

func newJSON(out io.Writer) *jsonFormat {
	return &jsonFormat{list{out: out, opening: fmt.Sprintf("{\n  \"version\": %d,\n  \"findings\": [", jsonVersion), indent: "    "}}
}

func (j *jsonFormat) file(file *File) {
	for _, f := range file.Findings {
		finding := jsonFinding{
			ID: f.ID, Kind: f.Kind, Category: f.Category, Severity: f.Severity, Confidence: Round(f.Confidence),
			Path: file.Path, Range: file.rangeOf(f.Span), Method: f.Method, Message: f.Message,
			Lesson: f.Lesson, Starter: f.Starter, SameMethod: f.SameMethod, Outdated: f.Outdated, Model: f.Model, DrewOn: f.DrewOn, Evidence: evidenceJSON(f.Evidence), jsonOffer: file.offerJSON(f.Fix, f.Caution),
		}
		for _, repeat := range f.Repeats {
			finding.Repeats = append(finding.Repeats, jsonRepeat{repeat.ID, file.rangeOf(repeat.Span), repeat.Message, file.offerJSON(repeat.Fix, repeat.Caution)})
		}
		j.findings.add(finding)
	}
}

func (j *jsonFormat) end(s Summary) {
	j.findings.end()
	fmt.Fprintf(j.findings.out, ",\n  \"warnings\": %s\n}\n", marshal(append([]string{}, s.Warnings...), "  "))
}

// WriteJSON writes any value as the product's JSON output is written.
func WriteJSON(w io.Writer, value any) error {
	encoded, err := encodeJSON(value, "")
	if err == nil {
		_, err = io.WriteString(w, encoded)
	}
	return err
}

func evidenceJSON(evidence []review.Evidence) []jsonEvidence {
	all := make([]jsonEvidence, len(evidence))
	for i, e := range evidence {
		all[i] = jsonEvidence{e.Thread, e.Comment, Day(e.Date), e.Reviewer, e.URL, e.Source, e.Path, e.Outcome, e.Before, After(e), e.Line, e.Commit}
	}
	return all
}

func (f *File) offerJSON(edits []text.Edit, caution string) jsonOffer {
	if len(edits) == 0 {
		return jsonOffer{}
	}
	fix := &jsonFix{Caution: caution}
	for _, edit := range edits {
		fix.Edits = append(fix.Edits, jsonEdit{f.rangeOf(edit.Span), edit.Text})
	}
	if caution != "" {
		return jsonOffer{Suggestion: fix}
	}
	return jsonOffer{Fix: fix}
}

// After returns what became of the commented code, or nil if it stayed as it was.
func After(e review.Evidence) *string {
	if !e.Changed {
		return nil
	}
	return &e.After
}

// Round keeps the four decimals that are printed of a score.
func Round(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// Day returns a date's day in UTC, or "" for no date.
func Day(date time.Time) string {
	if date.IsZero() {
		return ""
	}
	return date.UTC().Format(time.DateOnly)
}
