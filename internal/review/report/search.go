package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

const (
	// searchVersion changes only if a reader of the old form would misread the new.
	searchVersion = 1
	// maxQuotedLines and maxQuotedLine bound what the text shows of one comment.
	maxQuotedLines, maxQuotedLine = 16, 1000
)

// A Search is an answer as JSON has it.
type Search struct {
	Version int            `json:"version"`
	Threads []SearchThread `json:"threads"`
	Total   int            `json:"total"`
	Notes   []string       `json:"notes"`
}

// A SearchThread has the fields of a finding's evidence, and its member.
type SearchThread struct {
	jsonEvidence
	Member string `json:"member"`
}

// NewSearch returns an answer as JSON has it.
func NewSearch(a *review.Answer) Search {
	s := Search{Version: searchVersion, Threads: []SearchThread{}, Total: a.Total, Notes: append([]string{}, a.Notes...)}
	for _, t := range a.Threads {
		s.Threads = append(s.Threads, SearchThread{evidenceJSON([]review.Evidence{t.Evidence})[0], t.Member})
	}
	return s
}

// Count says in a sentence how many threads were found.
func (s Search) Count() string {
	switch {
	case s.Total == 0:
		return "No threads found."
	case s.Total > len(s.Threads):
		return fmt.Sprintf("The first %d of %d threads.", len(s.Threads), s.Total)
	}
	return english.Plural(s.Total, "thread", "") + "."
}

// Text writes the threads for a terminal.
func (s Search) Text(w io.Writer, color bool) error {
	var out strings.Builder
	t := &textFormat{&out, Options{Color: color}}
	for _, found := range s.Threads {
		outcome := string(found.Outcome)
		if found.Outcome == thread.Unknown {
			outcome = "outcome unknown"
		}
		fmt.Fprintln(&out, t.paint(bold, Inert(text.OneLine(listed(found.Member, found.Date, found.Reviewer, outcome), maxMessage))))
		for _, line := range []string{found.Path, cmp.Or(found.URL, found.Source)} {
			if line != "" {
				fmt.Fprintln(&out, t.paint(faint, "      = "+text.OneLine(line, maxMessage)))
			}
		}
		for i, line := range strings.Split(expand(strings.TrimSpace(text.UnixLines(found.Comment))), "\n") {
			if i == maxQuotedLines {
				fmt.Fprintln(&out, "      > …")
				break
			}
			fmt.Fprintln(&out, t.paint("", strings.TrimRight("      > "+head(line, maxQuotedLine), " ")))
		}
		t.diff(Diff(found.Before, found.After))
		fmt.Fprintln(&out)
	}
	for _, note := range s.Notes {
		fmt.Fprintln(&out, t.paint("", text.OneLine(note, maxMessage)))
	}
	if s.Total > len(s.Threads) {
		fmt.Fprintln(&out, s.Count(), "--limit shows more.")
	} else {
		fmt.Fprintln(&out, s.Count())
	}
	_, err := io.WriteString(w, out.String())
	return err
}
