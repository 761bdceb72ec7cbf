package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/batch"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

const maxFindings = 20

const reviewDescription = `Says what this team's reviewers would ask for in the changed lines of a Java file, of a folder or, with no path, of the whole change. ` +
	`Uncommitted and new files count. Call it after each edit, or pass text to try code before saving it. ` +
	`It matches rules that were learned, and does not compile or test: no findings does not mean that the code is right.`

type reviewInput struct {
	Target
	Paging
}

type reviewReply struct {
	Summary  string    `json:"summary"`
	Findings []finding `json:"findings" jsonschema:"the most severe first"`
	reply
}

type finding struct {
	Path     string          `json:"path"`
	Line     int             `json:"line"`
	AlsoOn   []int           `json:"also_on_lines,omitempty"`
	Severity review.Severity `json:"severity"`
	Category lesson.Category `json:"category"`
	Message  string          `json:"message"`
	Fix      string          `json:"fix,omitempty" jsonschema:"an edit for you to make, as a diff of whole lines; without a caution it was checked to be safe"`
	Caution  string          `json:"caution,omitempty" jsonschema:"what to make sure of before you make the fix"`
	Source   string          `json:"source"`
	Quoted   *quote          `json:"quoted,omitempty" jsonschema:"a past comment that asked for this"`
	ID       string          `json:"id" jsonschema:"by which the user can run ragrev-lsp explain or dismiss"`
}

func (s *session) review(ctx context.Context, in reviewInput) (*reviewReply, error) {
	out := &reviewReply{}
	c, err := s.choose(ctx, in.Target, &out.reply)
	if err != nil {
		return nil, err
	}
	var all []finding
	reviewed := 0
	tally, err := batch.Each(ctx, &c.Job, func(ctx context.Context, source *batch.Source) (file checkedFile, err error) {
		file.Source = source
		file.findings, err = s.engine.Check(ctx, source.Doc, source.Scope)
		return file, err
	}, func(file checkedFile) error {
		if first, last, found := file.Doc.Unparsed(file.Scope.Spans); found {
			out.note(fmt.Sprintf("%s: lines %d to %d cannot be read as Java, and were not reviewed", file.Doc.Path, first+1, last+1))
		}
		for _, f := range file.findings {
			all = append(all, newFinding(file.Doc, f))
		}
		reviewed++
		return nil
	})
	if err != nil {
		return nil, err
	}
	out.Summary = fmt.Sprintf("%s in %s (%s).", plural(len(all), "finding"), c.describe(), tally)
	if reviewed == 0 && tally.Skipped+tally.LeftOut == 0 && c.since != "" {
		out.Summary = fmt.Sprintf("Nothing was reviewed: no Java line there differs from %s. For unchanged code, give a file's path and whole_file.", c.since)
	}
	rank := func(f finding) int { return slices.Index(config.Severities, string(f.Severity)) }
	slices.SortStableFunc(all, func(a, b finding) int { return cmp.Compare(rank(b), rank(a)) })
	out.Findings, err = page(&out.reply, all, in.Paging, maxFindings, "findings")
	return out, err
}

type checkedFile struct {
	*batch.Source
	findings []review.Finding
}

func newFinding(doc *review.Document, f review.Finding) finding {
	out := finding{
		Path: doc.Path, Line: doc.Lines.Line(f.Span.Start) + 1, Severity: f.Severity, Category: f.Category, Message: f.Message,
		Fix: fixText(doc, f), Caution: text.OneLine(f.Caution, maxNote), ID: f.ID,
	}
	for _, repeat := range f.Repeats {
		out.AlsoOn = append(out.AlsoOn, doc.Lines.Line(repeat.Span.Start)+1)
	}
	out.AlsoOn = slices.Compact(out.AlsoOn)
	switch {
	case f.Starter:
		out.Source = starterSource
		return out
	case f.Kind == review.Lesson:
		out.Source = teamSource(f.Lesson, f.Support)
	default:
		out.Source = "a past comment on very similar code"
	}
	if len(f.Evidence) > 0 && !f.Evidence[0].IsExample { // which has no reviewer's words
		out.Quoted = quoteOf(f.Evidence[0])
	}
	return out
}

func fixText(doc *review.Document, f review.Finding) string {
	return diffText((&report.File{Lines: doc.Lines}).FixLines(f.Fix))
}
