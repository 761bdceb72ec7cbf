package replay

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// mostPerChange keeps one large change from filling a budget.
const mostPerChange = 3

// A Report is the result of a replay. Its JSON form is printed by `eval replay`.
type Report struct {
	Version int    `json:"version"`
	Since   string `json:"since"`
	// Learned is the number of threads that were learned, and Changes the number replayed.
	Learned int   `json:"learned"`
	Changes int   `json:"changes"`
	Rows    []Row `json:"rows"`
	// Chance is how often a random added line was revised.
	Chance Share `json:"chance"`
	// Findings are all that were made, at any confidence, if they were asked for.
	Findings []Verdict `json:"findings,omitempty"`
	// Sample is drawn at random from what would have been shown by default.
	Sample []Verdict `json:"sample"`

	all, shown []Verdict
}

// A Row scores one choice of findings.
type Row struct {
	Name      string `json:"name"`
	Findings  int    `json:"findings"`
	Commented Share  `json:"commented"`
	Same      Share  `json:"same"`
	// Revised is of the findings in merged changes, and AuthorsFix of those that also had a fix.
	Revised    Share `json:"revised"`
	AuthorsFix Share `json:"authors_fix"`
}

// A Share is a proportion, in percent, with its 95% Wilson interval.
type Share struct {
	Count   int     `json:"count"`
	Of      int     `json:"of"`
	Percent float64 `json:"percent"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
}

// NewShare returns a count as a share of a total.
func NewShare(count, of int) Share {
	if of == 0 {
		return Share{High: 100}
	}
	const z = 1.96
	n, p := float64(of), float64(count)/float64(of)
	centre, reach := (p+z*z/(2*n))/(1+z*z/n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))/(1+z*z/n)
	percent := func(x float64) float64 { return math.Abs(math.Round(1000*x) / 10) }
	return Share{count, of, percent(p), percent(centre - reach), percent(centre + reach)}
}

func (s Share) String() string {
	if s.Of == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%% (%.0f-%.0f)", s.Percent, s.Low, s.High)
}

func newReport(since time.Time, learned, changes int, verdicts []Verdict) *Report {
	slices.SortStableFunc(verdicts, func(a, b Verdict) int { return cmp.Compare(b.Confidence, a.Confidence) })
	r := &Report{Version: 1, Since: since.Format(time.DateOnly), Learned: learned, Changes: changes, Sample: []Verdict{}, all: slices.Clone(verdicts)}
	r.shown = slices.DeleteFunc(slices.Clone(verdicts), func(v Verdict) bool { return v.Confidence < review.Threshold })
	perChange := map[string]int{}
	capped := slices.DeleteFunc(verdicts, func(v Verdict) bool {
		perChange[v.Change]++
		return perChange[v.Change] > mostPerChange
	})
	r.Rows = []Row{
		newRow("by default", r.shown),
		newRow("best 1 per 5 changes", capped[:min(changes/5, len(capped))]),
		newRow("best 1 per change", capped[:min(changes, len(capped))]),
	}
	return r
}

func newRow(name string, verdicts []Verdict) Row {
	share := func(of, counts func(Verdict) bool) Share {
		all := slices.DeleteFunc(slices.Clone(verdicts), func(v Verdict) bool { return !of(v) })
		n := len(all)
		return NewShare(len(slices.DeleteFunc(all, func(v Verdict) bool { return !counts(v) })), n)
	}
	every := func(Verdict) bool { return true }
	return Row{
		name, len(verdicts),
		share(every, func(v Verdict) bool { return v.Commented }),
		share(every, func(v Verdict) bool { return v.Same }),
		share(func(v Verdict) bool { return v.Merged }, func(v Verdict) bool { return v.Revised }),
		share(func(v Verdict) bool { return v.Merged && v.HasFix }, func(v Verdict) bool { return v.AuthorsFix }),
	}
}

// ListAll fills Findings.
func (r *Report) ListAll() { r.Findings = r.all }

// Draw fills Sample, always with the same findings.
func (r *Report) Draw(n int) {
	for _, i := range newDice().Perm(len(r.shown))[:min(n, len(r.shown))] {
		r.Sample = append(r.Sample, r.shown[i])
	}
}

func (r *Report) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "Learned from %d threads before %s, and reviewed the %d later changes that drew comments.\n", r.Learned, r.Since, r.Changes)
	fmt.Fprintf(&out, "By default that shows %.2f findings a change.\n\n", float64(len(r.shown))/float64(r.Changes))
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tfindings\tcommented\tsame point\trevised\tauthor's fix")
	for _, row := range r.Rows {
		fmt.Fprintf(table, "%s\t%d\t%v\t%v\t%v\t%v\n", row.Name, row.Findings, row.Commented, row.Same, row.Revised, row.AuthorsFix)
	}
	fmt.Fprintf(table, "a random added line\t\t\t\t%v\n", r.Chance)
	_ = table.Flush() // a Builder never fails
	out.WriteString(`
commented: a reviewer commented within a line.  same point: in like words.
revised: the line was edited before the merge.  author's fix: just as the quick fix does.
In brackets are 95% intervals. Reviewers flag only some of what they could, so also read a sample, with --show.
`)
	for _, v := range r.Sample {
		fmt.Fprintf(&out, "\nchange %s, %s:%d\n    %s\n    %.2f %s\n", text.OneLine(v.Change, 80), text.OneLine(v.Path, 400), v.Line, text.OneLine(v.Code, 160), v.Confidence, v.Message)
	}
	return out.String()
}
