package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/ragrev/ragrev-lsp/internal/config"
	"github.com/ragrev/ragrev-lsp/internal/models"
	"github.com/ragrev/ragrev-lsp/internal/report"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/text"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

// A reviewer is one run of the review command.
type reviewer struct {
	diff          string
	line          int
	draft         bool
	noStarter     bool
	minConfidence *float64

	engine *review.Engine
	mu     sync.Mutex
	report report.Report
}

func reviewCommand(a *app) *cobra.Command {
	r := &reviewer{}
	cmd := &cobra.Command{
		Use:   "review [PATH...]",
		Short: "Review Java files, or a change",
		Example: `  ragrev-lsp review src/main/java
  ragrev-lsp review src/Cart.java --line 42 --draft
  ragrev-lsp review --diff main..HEAD --format json`,
	}
	format, flags := addListingFormat(cmd), cmd.Flags()
	flags.StringVar(&r.diff, "diff", "", "review the lines that changed in `A..B`")
	flags.IntVar(&r.line, "line", 0, "review the method on line `N` of one file, and show its precedents")
	flags.BoolVar(&r.draft, "draft", false, "with --line, also have the generator draft a comment")
	flags.BoolVar(&r.noStarter, "no-starter", false, "leave out the starter memory")
	minConfidence := flags.Float64("min-confidence", 0, "show findings from confidence `X`; 0 gives every candidate")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.Changed("min-confidence") {
			r.minConfidence = minConfidence
		}
		switch {
		case flags.Changed("line") && (r.line < 1 || len(args) != 1):
			return errors.New("--line takes a line number from 1, and one file")
		case r.draft && r.line == 0:
			return errors.New("--draft needs --line: a draft takes seconds, so it is made for one method")
		case r.diff != "" && len(args) > 0:
			return errors.New("give either paths or --diff")
		case !(*minConfidence >= 0 && *minConfidence <= 1):
			return errors.New("--min-confidence takes a number from 0 to 1")
		}
		if err := r.run(cmd.Context(), a, args); err != nil {
			return err
		}
		for _, warning := range r.report.Warnings {
			fmt.Fprintln(cmd.ErrOrStderr(), "ragrev-lsp:", text.Printable(warning))
		}
		if *format == "json" {
			return report.JSON(cmd.OutOrStdout(), &r.report)
		}
		return report.Text(cmd.OutOrStdout(), &r.report)
	}
	return cmd
}

func (r *reviewer) warn(message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Warnings = append(r.report.Warnings, message)
}

func (r *reviewer) run(ctx context.Context, a *app, paths []string) error {
	w, err := a.workspace(ctx)
	if err != nil {
		return err
	}
	var files []workspace.File
	switch {
	case r.diff != "":
		var done func()
		if files, done, err = w.Diff(ctx, r.diff); err == nil {
			defer done()
		}
	case len(paths) == 0:
		files, err = w.Files(ctx, []string{"."})
	default:
		files, err = w.Files(ctx, paths)
	}
	if err != nil {
		return err
	}
	if r.line > 0 && (len(files) != 1 || !files[0].Named) {
		return fmt.Errorf("--line needs a file, and %s is a folder", paths[0])
	}
	r.report.Checked = english.Plural(len(files), "Java file", "")

	personal, err := config.LoadPersonal()
	if err != nil {
		return err
	}
	opts := review.Options{Store: w.Store, Root: w.Root, NoStarter: r.noStarter, Models: review.NewModels(personal, 0), Warn: r.warn}
	defer opts.Models.Close()
	if r.engine, err = review.Open(ctx, opts); err != nil {
		return err
	}
	defer r.engine.Close()
	return r.reviewAll(ctx, files)
}

// reviewAll reviews files on all cores. One that cannot be read is a warning,
// unless it is the only one.
func (r *reviewer) reviewAll(ctx context.Context, files []workspace.File) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range files {
		group.Go(func() error {
			err := r.reviewFile(ctx, file)
			switch {
			case err == nil || ctx.Err() != nil:
				return ctx.Err()
			case len(files) == 1 && file.Named:
				return fmt.Errorf("%s: %w", file.Path, err)
			}
			r.warn(fmt.Sprintf("%s was skipped: %v", file.Path, err))
			return nil
		})
	}
	err := group.Wait()
	slices.Sort(r.report.Warnings)
	slices.SortFunc(r.report.Files, func(a, b report.File) int { return strings.Compare(a.Path, b.Path) })
	return err
}

func (r *reviewer) reviewFile(ctx context.Context, file workspace.File) error {
	content, encoding, err := file.Decode()
	if err != nil {
		return err
	}
	if file.Named && strings.TrimSpace(content) == "" {
		r.warn(file.Path + " is empty")
	}
	doc, err := review.NewDocument(file.Path, content)
	if err != nil {
		return err
	}
	scope := review.Scope{MinConfidence: r.minConfidence}
	if file.ReadOld != nil {
		data, err := file.ReadOld()
		if err != nil {
			return err
		}
		old, _, _ := text.Decode(data) // if it was no text, every line is new
		scope.Spans = workspace.ChangedSpans(old, doc.Lines)
	}
	var findings []review.Finding
	if r.line > 0 {
		findings, err = r.reviewMethod(ctx, doc, scope)
	} else {
		findings, err = r.engine.Check(ctx, doc, scope)
	}
	if len(findings) > 0 {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.report.Files = append(r.report.Files, report.File{Path: file.Path, Lines: doc.Lines, Encoding: encoding, Findings: findings})
	}
	return err
}

func (r *reviewer) reviewMethod(ctx context.Context, doc *review.Document, scope review.Scope) ([]review.Finding, error) {
	if last := doc.Lines.Line(len(doc.File.Source)-1) + 1; r.line > last {
		return nil, fmt.Errorf("it has no line %d, only %d", r.line, last)
	}
	member := doc.MemberOn(r.line - 1)
	if member == nil {
		return nil, fmt.Errorf("line %d is in no method or field", r.line)
	}
	r.report.Checked = fmt.Sprintf("%s in %s", member.QualifiedName(), doc.Path)
	scope.Spans = []text.Span{{Start: member.Doc.Start, End: member.End}}
	findings, err := r.engine.Check(ctx, doc, scope)
	if err != nil {
		return nil, err
	}
	precedents, err := r.engine.Precedents(ctx, doc, member, review.Fused)
	if findings = append(findings, precedents...); err != nil || !r.draft {
		return findings, err
	}
	draft, err := r.engine.Draft(ctx, doc, member)
	_, missing := errors.AsType[*models.MissingError](err)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case missing && slices.ContainsFunc(r.report.Warnings, func(said string) bool { return strings.HasSuffix(said, err.Error()) }):
	case err != nil:
		r.warn("no draft: " + err.Error())
	case draft == nil:
		r.warn("no draft: the generator had nothing to say about " + member.Name)
	default:
		findings = append(findings, *draft)
	}
	return findings, nil
}
