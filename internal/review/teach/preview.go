package teach

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/batch"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
	"github.com/ragrev/ragrev-lsp/internal/workspace/rules"
)

const (
	// UsualLimit is how many places a preview shows, unless the user says.
	UsualLimit = 10
	// maxLines and maxWidth bound what is shown of one place.
	maxLines, maxWidth = 12, 200
)

// A Preview is what a rule would flag in a workspace.
type Preview struct {
	Rule *rules.Rule
	// Places are in Files of the Searched. Automatic and Suggested count their fixes.
	Places, Files, Searched, Automatic, Suggested int
	// Warnings say what could not be read.
	Warnings []string

	// shown has the first few places, written out.
	shown []string
}

// Survey tries a rule on every file of a workspace that a review would, as it is saved. It follows no link out of it.
func Survey(ctx context.Context, w *workspace.Workspace, r *rules.Rule, limit int, reporter progress.Reporter) (*Preview, error) {
	p, confined := &Preview{Rule: r}, *w
	if confined.Confined = true; r.IsProse() {
		return p, nil
	}
	files, err := confined.Files(ctx, []string{w.Root})
	if err != nil {
		return nil, err
	}
	e := review.OpenMemory(review.Options{Root: w.Root, Repo: w.Repo, Confined: true, NoStarter: true, Trial: r}, nil)
	defer e.Close()
	job := batch.Job{Workspace: &confined, Engine: e, Scope: review.Scope{Baselined: true, Dismissed: true}, Skipped: func(file workspace.File, cause error) error {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s was skipped: %v", file.Path, cause))
		return nil
	}}
	files = slices.DeleteFunc(files, func(file workspace.File) bool { return !r.Covers(file.Path) || e.LeavesOut(file.Path, "") })
	p.Searched = len(files)
	job.Files = slices.DeleteFunc(files, func(file workspace.File) bool {
		if ctx.Err() != nil {
			return true
		}
		content, _, err := file.Decode()
		return err == nil && !r.MayMatch(content)
	})
	if len(job.Files) > 0 {
		if err := e.ReadProject(ctx, workspace.TreeOf(job.Files), reporter); err != nil {
			return nil, err
		}
	}
	_, err = batch.Each(ctx, &job, func(ctx context.Context, s *batch.Source) (*report.File, error) {
		findings, err := e.EveryOccurrence(ctx, s.Doc, s.Scope)
		return &report.File{Path: s.File.Path, Lines: s.Doc.Lines, Findings: findings}, err
	}, func(file *report.File) error {
		p.add(file, limit)
		return nil
	})
	return p, err
}

func (p *Preview) add(file *report.File, limit int) {
	if len(file.Findings) > 0 {
		p.Files++
	}
	slices.SortStableFunc(file.Findings, func(a, b review.Finding) int { return a.Span.Start - b.Span.Start })
	for _, f := range file.Findings {
		line, note := file.Lines.Line(f.Span.Start), "no fix here"
		lines := file.FixLines(f.Fix)
		switch p.Places++; {
		case f.HasAutomaticFix():
			p.Automatic, note = p.Automatic+1, "automatic fix"
		case len(f.Fix) > 0:
			p.Suggested, note = p.Suggested+1, "suggestion: "+text.OneLine(f.Caution, maxWidth)
		default:
			lines = []report.DiffLine{{Mark: " ", Text: file.Lines.Text(line)}}
		}
		if len(p.shown) < limit {
			place := fmt.Sprintf("%s:%d: %s\n", text.OneLine(file.Path, 4096), line+1, note)
			p.shown = append(p.shown, place+excerpt(lines[:min(len(lines), maxLines)]))
		}
	}
}

func excerpt(lines []report.DiffLine) (out string) {
	for _, l := range lines {
		indent := strings.ReplaceAll(strings.TrimPrefix(text.Indent(l.Text), text.Indent(lines[len(lines)-1].Text)), "\t", "    ")
		out += fmt.Sprintf("  %s %.16s%s\n", l.Mark, indent, text.OneLine(l.Text, maxWidth))
	}
	return out
}

var receiver = lazy.Regexp(`(\$\d+)\.\pL`)

// advice names a hole that is called on, and may be of any type. It is empty if there is none.
func (p *Preview) advice() string {
	for _, found := range receiver().FindAllStringSubmatch(p.Rule.Match+" "+p.Rule.Fix, -1) {
		if !slices.ContainsFunc(p.Rule.Where, func(guard string) bool { return strings.HasPrefix(guard, found[1]+".") }) {
			return fmt.Sprintf("It holds whatever the type of `%s`. To narrow it, add a line such as `where: %[1]s.type is List` to the file.\n", found[1])
		}
	}
	return ""
}

// Outcome says in a sentence or two how much the rule would flag.
func (p *Preview) Outcome() string {
	searched := english.Plural(p.Searched, "Java file", "")
	switch {
	case p.Rule.IsProse():
		return "It is only prose, so it flags nothing; models and coding agents are told it."
	case p.Places == 0:
		return "It flags nothing in " + searched + " today."
	}
	var fixes []string
	for i, count := range []int{p.Automatic, p.Suggested, p.Places - p.Automatic - p.Suggested} {
		if count > 0 {
			fixes = append(fixes, fmt.Sprintf("%d with %s", count, []string{"an automatic fix", "a suggested fix", "no fix"}[i]))
		}
	}
	return fmt.Sprintf("It flags %s in %d of %s: %s.", english.Plural(p.Places, "place", ""), p.Files, searched, english.WordSeries(fixes, "and"))
}

func (p *Preview) places() string {
	out := strings.Join(p.shown, "")
	if more := p.Places - len(p.shown); more > 0 && len(p.shown) > 0 {
		out += fmt.Sprintf("… and %d more\n", more)
	}
	return out
}

// String writes the rule and its places for a terminal.
func (p *Preview) String() string {
	out := p.Rule.File() + " would be:\n\n"
	for line := range strings.Lines(text.Printable(p.Rule.String())) {
		out += strings.TrimRight("    "+line, " \n") + "\n"
	}
	if len(p.shown) > 0 {
		out += "\n" + p.places()
	}
	return report.Inert(out + "\n" + p.Outcome() + "\n" + p.advice())
}

// Markdown writes the same as a page.
func (p *Preview) Markdown() string {
	blocks := []string{"# " + text.MarkdownProse(p.Rule.Say) + "\n", p.Outcome() + "\n" + p.advice()}
	if len(p.shown) > 0 {
		blocks = append(blocks, text.MarkdownBlock("diff", strings.NewReplacer("\n  - ", "\n- ", "\n  + ", "\n+ ").Replace(strings.TrimSpace(p.places()))))
	}
	for _, warning := range p.Warnings[:min(len(p.Warnings), UsualLimit)] {
		blocks = append(blocks, text.MarkdownProse(text.OneLine(warning, maxWidth))+"\n")
	}
	blocks = append(blocks, "## "+text.MarkdownCode(p.Rule.File())+"\n", text.MarkdownBlock("text", strings.TrimSpace(text.Printable(p.Rule.String()))))
	return strings.Join(blocks, "\n")
}

// Complete returns a rule with what the user said of it, as its file will give it. Empty values leave it as it is.
func Complete(w *workspace.Workspace, proposed, given rules.Rule) (*rules.Rule, error) {
	r := proposed
	if given.Say = strings.TrimSpace(given.Say); given.Say != "" {
		r.Say = given.Say
	}
	if r.Name, r.Category, r.Severity, r.Paths, r.Except = given.Name, given.Category, given.Severity, given.Paths, given.Except; r.Name == "" {
		r.Name = rules.NameFor(w.Checkout(), r.Say)
	}
	if r.Category == "" {
		r.Category = lesson.CategoryOf(r.Say)
	}
	if err := rules.CheckName(w.Checkout(), r.Name); err != nil {
		return nil, err
	}
	done, err := reread(&r)
	if fault, ok := errors.AsType[*rules.Fault](err); ok {
		return nil, fault.Cause // there is no file yet
	}
	return done, err
}
