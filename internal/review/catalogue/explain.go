package catalogue

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
)

// An Explanation gives the reasons for a lesson or a finding. Its JSON form is printed by `explain`.
type Explanation struct {
	Version int `json:"version"`
	Entry
	// At is where a finding is, as "path:line", and Lesson is its lesson's ID.
	At     string `json:"at,omitempty"`
	Lesson string `json:"lesson,omitempty"`
	// Model is the generator of a draft, and DrewOn the lessons and declarations that it cited.
	Model  string   `json:"model,omitempty"`
	DrewOn []string `json:"drew_on,omitempty"`
	// Conditions hold wherever it fires; Fixes are the edits that authors agreed on.
	Conditions []string `json:"conditions"`
	Fixes      []string `json:"fixes"`
	Score      []Part   `json:"score"`
}

// A Part is one number that went into a confidence.
type Part struct {
	Name    string  `json:"name"`
	Value   float64 `json:"value"`
	Meaning string  `json:"meaning"`
}

// Explain gives the reasons for a lesson, at its best.
func Explain(l review.LessonInfo) *Explanation { return explain(l, l.Best(), l.Evidence) }

// ExplainFinding gives the reasons for a finding. Its lesson is nil if it is a precedent or a draft.
func ExplainFinding(f review.Finding, at string, l *review.LessonInfo) *Explanation {
	x := &Explanation{Version: 1, Conditions: []string{}, Fixes: []string{}}
	switch {
	case f.Kind == review.Draft:
		x.Entry = Entry{Where: "this code", Status: review.Active, Evidence: examples(f.Evidence)}
		x.Model, x.DrewOn, x.Score = f.Model, f.DrewOn, []Part{}
	case l == nil:
		x.Entry = Entry{Where: "code like this", Status: review.Active, Changes: 1, Evidence: examples(f.Evidence)}
		x.Score = []Part{{"similarity", report.Round(f.Similarity), "of this code to the code that was commented on"}}
	default:
		x = explain(*l, f.Rule, f.Evidence)
		x.Lesson = l.ID
		if f.Confidence < f.Rule.Confidence {
			x.Score = append(x.Score, Part{"unchecked", report.Round(f.Rule.UnverifiedConfidence), "confidence here, where no fix passes its checks"})
		}
	}
	x.ID, x.At, x.Message, x.Category, x.Confidence = f.ID, at, f.Message, f.Category, report.Round(f.Confidence)
	return x
}

func explain(l review.LessonInfo, rule *lesson.Rule, evidence []review.Evidence) *Explanation {
	x := &Explanation{Version: 1, Entry: newEntry(l, evidence), Conditions: []string{}, Fixes: []string{}}
	for _, g := range slices.Concat(l.Guards, rule.Guards) {
		if condition := g.Condition(); condition != "" {
			x.Conditions = append(x.Conditions, text.OneLine(condition, 200))
		}
	}
	for _, fix := range l.Fixes {
		edit := text.OneLine(strings.TrimSuffix(fix.Before.String()+"  →  "+fix.After.String(), "  →  ")+map[bool]string{true: " is deleted"}[len(fix.After) == 0], 200)
		if !slices.Contains(x.Fixes, edit) { // several rules may each have it
			x.Fixes = append(x.Fixes, edit)
		}
	}
	t, s := rule.Tally, rule.Features
	isAsked := !l.Starter && l.Basis == ""
	if isAsked {
		x.Score = []Part{
			{"asked", t.Asked, "changes in which a reviewer asked, older ones counting less"},
			{"passed", t.Passed, "changes that merged such code as it was, likewise"},
			{"mended", t.Mended, "changes whose author made the edit before merging, asked or not, likewise"},
			{"rate", s.AskRate, "share of the changes with such code that were asked"},
			{"custom", s.ComplianceRate, "share of recently merged code in the form asked for (0.5: not known)"},
			{"agreement", s.Agreement, "share of the comments that use the same distinctive word"},
			{"disputed", s.DisputeRate, "requests for the opposite, as a share of these"},
			{"shift", l.Calibration.Shift, fmt.Sprintf("calibration of the log-odds, fitted on %d later changes", l.Calibration.Trials)},
			{"slope", l.Calibration.Slope, "calibration, likewise"},
		}
	}
	x.Score = append(x.Score, Part{"confidence", rule.Confidence, "chance that a reviewer asks"}, Part{"threshold", l.Threshold, "below which nothing is said"})
	if l.Starter {
		x.Score[0].Meaning = "the same for every starter lesson, which has no history to count"
	} else if !isAsked {
		x.Score[0].Meaning = "from its support: " + x.Support
	}
	if isWritten(l) {
		x.Score[0].Meaning = "the team has asked for it itself"
	}
	for i := range x.Score {
		x.Score[i].Value = report.Round(x.Score[i].Value)
	}
	return x
}

// String writes the explanation for a terminal.
func (x *Explanation) String() string {
	var out strings.Builder
	if x.At != "" {
		out.WriteString(text.OneLine(x.At, 4096) + ": ")
	}
	if x.Model != "" {
		fmt.Fprintf(&out, "%s\nIt is a draft by %s, and may be wrong. Only its line and its names were checked.\n", x.Message, text.OneLine(x.Model, 200))
	} else {
		fmt.Fprintf(&out, "%s\nOn %s; %s.\n", x.Message, x.Where, x.Counts())
	}
	if x.Lesson != "" {
		fmt.Fprintf(&out, "It comes from lesson %s.\n", x.Lesson)
	}
	fixes := "Authors made this edit"
	if x.Written || x.Origin.IsRepository() && x.Origin != lesson.FromMigration {
		fixes = "It offers this edit"
	}
	for _, list := range []struct {
		title string
		items []string
	}{{"Only where", x.Conditions}, {fixes, x.Fixes}, {"It drew on", x.DrewOn}} {
		if len(list.items) > 0 {
			fmt.Fprintf(&out, "\n%s:\n  %s\n", list.title, strings.Join(list.items, "\n  "))
		}
	}
	if len(x.Score) > 0 {
		out.WriteString("\nScore:\n")
	}
	for _, part := range x.Score {
		fmt.Fprintf(&out, "  %-11s %7.2f  %s\n", part.Name, part.Value, part.Meaning)
	}
	if len(x.Evidence) > 0 {
		out.WriteString("\nEvidence:\n")
	}
	for _, example := range x.Evidence {
		example.write(&out, "  ")
	}
	return report.Inert(out.String())
}
