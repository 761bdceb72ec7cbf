package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// A DraftReport scores a generator. Its JSON form is printed by `eval drafts`.
type DraftReport struct {
	Version   int    `json:"version"`
	Generator string `json:"generator"`
	Since     string `json:"since"`
	// Learned is the number of threads that its briefs could draw on.
	Learned int        `json:"learned"`
	Rows    []DraftRow `json:"rows"`
	// Failed counts the answers that could not be used, and Dropped the comments that the check held back.
	Failed  int `json:"failed"`
	Dropped int `json:"dropped"`
	// MedianSeconds is the wait for one method.
	MedianSeconds float64  `json:"median_seconds"`
	Trials        []*Trial `json:"trials"`
	// Show is how many trials the text has.
	Show int `json:"-"`

	problem string
}

// A DraftRow scores one source of comments on one group of methods.
type DraftRow struct {
	Name     string `json:"name"`
	Comments int    `json:"comments"`
	// These are shares of the methods: it said something, its first comment made a reviewer's point, and any did.
	Spoke     Share `json:"spoke"`
	SameFirst Share `json:"same_first"`
	SameAny   Share `json:"same_any"`
	// These are shares of its comments, as in a Row.
	Commented Share `json:"commented"`
	Revised   Share `json:"revised"`
}

func newDraftReport(generator string, since time.Time, learned int, trials []*Trial) *DraftReport {
	r := &DraftReport{Version: 1, Generator: generator, Since: since.Format(time.DateOnly), Learned: learned, Trials: trials}
	var drafts, precedents, unasked [][]Verdict
	var seconds []float64
	var all review.DraftTally
	for _, t := range trials {
		if len(t.Reviewers) > 0 {
			drafts, precedents = append(drafts, t.Drafts), append(precedents, t.Precedents)
		} else {
			unasked = append(unasked, t.Drafts)
		}
		seconds = append(seconds, t.Seconds)
		all.Failed, all.Cause, all.Faults = all.Failed+t.tally.Failed, cmp.Or(all.Cause, t.tally.Cause), append(all.Faults, t.tally.Faults...)
	}
	all.Answered = len(trials) - all.Failed
	slices.Sort(seconds)
	r.Failed, r.Dropped, r.problem, r.MedianSeconds = all.Failed, len(all.Faults), all.Problem(), seconds[len(seconds)/2]
	r.Rows = []DraftRow{newDraftRow("drafts", drafts), newDraftRow("past comments, no model", precedents)}
	if len(unasked) > 0 {
		row, none := newDraftRow("drafts where reviewers passed", unasked), NewShare(0, 0)
		row.SameFirst, row.SameAny, row.Commented, row.Revised = none, none, none, none // each is 0 by the choice of methods
		r.Rows = append(r.Rows, row)
	}
	return r
}

func newDraftRow(name string, methods [][]Verdict) DraftRow {
	spoke, sameFirst, sameAny := 0, 0, 0
	for _, verdicts := range methods {
		if len(verdicts) > 0 {
			spoke++
		}
		same := slices.IndexFunc(verdicts, func(v Verdict) bool { return v.Same })
		if same == 0 {
			sameFirst++
		}
		if same >= 0 {
			sameAny++
		}
	}
	all, n := newRow(name, slices.Concat(methods...)), len(methods)
	return DraftRow{name, all.Findings, NewShare(spoke, n), NewShare(sameFirst, n), NewShare(sameAny, n), all.Commented, all.Revised}
}

func (r *DraftReport) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "Asked %s about methods of changes from %s on, knowing only the %d threads before that.\n", text.OneLine(r.Generator, 200), r.Since, r.Learned)
	fmt.Fprintf(&out, "The median method took %.1f s.\n", r.MedianSeconds)
	if r.problem != "" {
		fmt.Fprintf(&out, "Lost: %s.\n", r.problem)
	}
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\n\tmethods\tspoke\tsame, first\tsame, any\tcomments\tcommented\trevised")
	for _, row := range r.Rows {
		fmt.Fprintf(table, "%s\t%d\t%v\t%v\t%v\t%d\t%v\t%v\n", row.Name, row.Spoke.Of, row.Spoke, row.SameFirst, row.SameAny, row.Comments, row.Commented, row.Revised)
	}
	_ = table.Flush() // a Builder never fails
	out.WriteString(`
Of methods:  spoke: it said something.  same: its first comment, or any, has words like a reviewer's.
Of comments:  commented: a reviewer commented within a line.  revised: the line was edited before the merge.
In brackets are 95% intervals. Words miss a point that is put differently, so also read the comments.
The memory keeps no removed lines, commit messages or bodies from other files: a real review has more to go on.
`)
	for _, t := range r.Trials[:min(r.Show, len(r.Trials))] {
		t.write(&out)
	}
	return out.String()
}

func (t *Trial) write(out *strings.Builder) {
	fmt.Fprintf(out, "\nchange %s, %s, %s\n", text.OneLine(cmp.Or(t.Change, "unknown"), 80), text.OneLine(t.Path, 400), text.OneLine(t.Method, 200))
	for _, comment := range t.Reviewers {
		fmt.Fprintf(out, "  reviewer: %s\n", text.OneLine(comment, 400))
	}
	if len(t.Reviewers) == 0 {
		out.WriteString("  reviewer: (nothing)\n")
	}
	for _, v := range t.Drafts {
		fmt.Fprintf(out, "  draft:    %s\n            %d | %s\n", v.Message, v.Line, text.OneLine(v.Code, 160))
	}
	if len(t.Drafts) == 0 {
		fmt.Fprintf(out, "  draft:    (%s)\n", cmp.Or(t.Failure, "nothing"))
	}
}
