package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/java/project"
	"github.com/ragrev/ragrev-lsp/internal/model"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/batch"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
	"github.com/ragrev/ragrev-lsp/internal/wiring"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// A reviewer is one run of the review command.
type reviewer struct {
	selection
	line, maxDrafts           int
	draft, brief, fix, dryRun bool
	noStarter, quiet          bool
	format, color, failLevel  string

	cmd      *cobra.Command
	job      batch.Job
	warnings warnings
	// missing is a named file that does not exist.
	missing string

	// drafter is nil unless whole files or a change get drafts.
	drafter *review.Drafter
	// messages are those of the change's commits, if a model may read them.
	messages []string
	// old is the earlier text of the file that --line names, if that has changed.
	old *string
}

func reviewCommand(a *app) *cobra.Command {
	r := &reviewer{format: "text", color: "auto"}
	cmd := &cobra.Command{
		Use:   "review [PATH...]",
		Short: "Review your change, or some Java files",
		Long: `Review your change, or some Java files.

With no arguments, it reviews the lines that differ from the merge base, uncommitted
and untracked files included. Files and folders are reviewed whole; with --staged,
--diff, --base or --pr, they narrow the change instead.

--pr reviews a pull request, merge request or Gerrit change against its own base,
with your checkout's settings. Your refs and files stay as they are.

With - and --stdin-path, it reviews standard input as if it were saved at that path.
--fix then writes no file: it prints the fixed text, and the report on standard error.

--fix applies the fixes that are checked to compile and to change nothing but the
flaw. The others are suggestions, each with what to watch for; --unsafe applies them too.

--draft also has your model comment on each method, and checks what it says. Its
answers are kept, so unchanged code is not asked about again. They never fail a review.

The exit code is 0, or 1 for a finding at the fail level, or 2 if it could not review.
A team sets defaults in ` + config.TeamFile + `.`,
		Example: `  ragrev-lsp review
  ragrev-lsp review --draft
  ragrev-lsp review --staged --fix
  ragrev-lsp review --pr 42 --draft
  ragrev-lsp review src/main/java
  ragrev-lsp review - --stdin-path src/Cart.java
  ragrev-lsp review src/Cart.java --line 42 --draft
  ragrev-lsp review --diff origin/main...HEAD --format sarif --fail-level error`,
		ValidArgsFunction: completeJava,
	}
	r.cmd = cmd
	flags := cmd.Flags()
	flags.BoolVar(&r.staged, "staged", false, "review what is staged for the next commit")
	flags.StringVar(&r.diff, "diff", "", "review what changed in `A..B`, or in A...B since their merge base")
	flags.StringVar(&r.base, "base", "", "count your change from the merge base with `BRANCH`")
	flags.StringVar(&r.pull, "pr", "", "review the pull request, merge request or Gerrit change with number or URL `N`")
	flags.StringVar(&r.forgeKind, "forge", "", "with --pr, the `KIND` of server, if it is not recognised: github, gitlab or gerrit")
	flags.StringVar(&r.stdinPath, "stdin-path", "", "with - as the argument, review standard input as the file at `PATH`")
	flags.BoolVar(&r.job.WholeFiles, "whole-files", false, "report on every line of the changed files")
	flags.IntVar(&r.line, "line", 0, "review the method on line `N` of one file, and show its precedents")
	flags.BoolVar(&r.draft, "draft", false, "also have your model comment on each method")
	flags.IntVar(&r.maxDrafts, "max-drafts", review.MaxDrafts, "with --draft, ask about at most `N` methods that have no answer yet")
	flags.BoolVar(&r.brief, "brief", false, "print what a model would be told, as Markdown, and ask none")
	flags.BoolVar(&r.fix, "fix", false, "apply the automatic fixes, and report what is left")
	flags.BoolVar(&r.job.Unsafe, "unsafe", false, "with --fix or --dry-run, take the suggestions too")
	flags.BoolVar(&r.dryRun, "dry-run", false, "print the automatic fixes as a patch, and change nothing")
	flags.BoolVar(&r.noStarter, "no-starter", false, "leave out the starter memory")
	flags.BoolVar(&r.job.Scope.Baselined, "no-baseline", false, "also show what is in the baseline")
	flags.BoolVarP(&r.quiet, "quiet", "q", false, "print nothing if nothing is found")
	minConfidence := flags.Float64("min-confidence", 0, "show findings from confidence `X`; 0 gives every candidate")
	addChoice(cmd, &r.format, "format", "print as `FORMAT`", report.Formats)
	addChoice(cmd, &r.color, "color", "`WHEN` to colour text", []string{"auto", "always", "never"})
	addChoice(cmd, &r.failLevel, "fail-level", "exit with 1 for a finding of `SEVERITY` or above", config.FailLevels)
	for _, name := range []string{"diff", "base"} {
		_ = cmd.RegisterFlagCompletionFunc(name, a.completeBranch) // fails only for an unknown flag
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if r.paths = args; flags.Changed("min-confidence") {
			r.job.Scope.MinConfidence = minConfidence
		}
		if err := r.checkFlags(*minConfidence); err != nil {
			return err
		}
		return r.run(cmd.Context(), a)
	}
	return cmd
}

func (r *reviewer) checkFlags(minConfidence float64) error {
	given := r.cmd.Flags().Changed
	if err := r.checkStdinFlags(); err != nil {
		return err
	}
	changes := slices.DeleteFunc([]string{"staged", "diff", "base", "pr"}, func(name string) bool { return !given(name) })
	fixes, takesMarkdown := r.fix || r.dryRun, r.format == "text" || r.format == "markdown"
	switch inRange := minConfidence >= 0 && minConfidence <= 1; {
	case len(changes) > 1:
		return errors.New("give only one of --staged, --diff, --base and --pr")
	case given("diff") && r.diff == "", given("base") && r.base == "", given("pr") && r.pull == "":
		return fmt.Errorf("--%s is empty; is a variable unset?", changes[0])
	case given("line") && (r.line < 1 || len(r.paths) != 1):
		return errors.New("--line takes a line number from 1, and one file")
	case r.line > 0 && (len(changes) > 0 || fixes):
		return errors.New("--line shows one method of a file; it goes with none of --staged, --diff, --base, --pr, --fix and --dry-run")
	case r.job.Unsafe && !fixes:
		return errors.New("--unsafe needs --fix or --dry-run")
	case given("max-drafts") && (!r.draft || r.maxDrafts < 0):
		return errors.New("--max-drafts takes a number from 0, and needs --draft")
	case r.brief && (r.draft || fixes || !takesMarkdown):
		return errors.New("--brief only prints Markdown; it goes with none of --draft, --fix, --dry-run and --format")
	case r.draft && r.dryRun:
		return errors.New("--dry-run prints a patch, which holds nothing that a model wrote; leave out --draft")
	case r.fix && !r.dryRun && r.diff != "":
		return errors.New("--fix cannot change commits; use --dry-run for a patch, or --base to fix the work tree")
	case r.fix && !r.dryRun && r.pull != "":
		return errors.New("--fix cannot change a pull request; use --dry-run for a patch, or check its branch out")
	case given("forge") && r.pull == "":
		return errors.New("--forge needs --pr")
	case r.dryRun && r.format != "text":
		return errors.New("--dry-run prints a patch, and takes no --format")
	case !inRange:
		return errors.New("--min-confidence takes a number from 0 to 1")
	}
	return nil
}

func (r *reviewer) run(ctx context.Context, a *app) error {
	review.Prepare()
	r.warnings.out = r.cmd.ErrOrStderr()
	w, err := a.workspace(ctx)
	if err != nil {
		return err
	}
	team, err := config.LoadTeam(w.Checkout())
	if err != nil {
		return err
	}
	r.failLevel = cmp.Or(r.failLevel, team.FailLevel)
	if r.stdinPath != "" {
		if err := r.readStdin(ctx); err != nil {
			return err
		}
	}
	var models *model.Loader
	if r.line > 0 || r.draft || r.brief {
		personal, err := config.LoadPersonal()
		if err != nil {
			return err
		}
		models = model.NewLoader(personal, 0)
		defer models.Close()
	}
	opts := wiring.EngineOptions(w, models, r.warnings.add)
	opts.NoStarter, opts.IsOneRun = r.noStarter, true
	opts.OnlyChecks = models == nil && r.job.Scope.MinConfidence == nil

	r.job.Workspace, r.job.Skipped = w, r.skipped
	defer r.release()
	if r.job.Files, err = r.list(ctx, w, r.warnings.add); err != nil {
		return err
	}
	if r.line > 0 && (len(r.job.Files) != 1 || !r.job.Files[0].Named) {
		return fmt.Errorf("--line needs a file, and %s is a folder", r.paths[0])
	}
	if len(r.job.Files) > 0 { // a commit with no Java does not wait for the memory
		if r.draft {
			models.Preload()
		}
		if r.job.Engine, err = review.OpenIn(ctx, opts, r.tree(), onTerminal(r.warnings.out)); err != nil {
			return err
		}
		defer r.job.Engine.Close()
		r.showUnsaved()
	}
	if r.fix || r.dryRun {
		if err := r.fixAll(ctx); err != nil {
			return err
		}
	}
	if (r.draft || r.brief) && len(r.job.Files) > 0 {
		r.findChange(ctx)
	}
	if r.brief {
		return r.printBrief(ctx)
	}
	if r.draft && r.line == 0 && len(r.job.Files) > 0 {
		if err := r.draftAll(ctx); err != nil {
			return err
		}
	}
	return r.report(ctx)
}

// tree returns the files around those under review.
func (r *reviewer) tree() project.Tree {
	if r.staged {
		return r.job.Workspace.StagedTree()
	}
	tree := workspace.TreeOf(r.job.Files)
	tree.Repo = r.fetched
	return tree
}

// skipped makes a file that cannot be reviewed a warning, unless it is the only one.
func (r *reviewer) skipped(file workspace.File, cause error) error {
	if file.Named && len(r.job.Files) == 1 {
		return fmt.Errorf("%s: %w", file.Path, cause)
	} else if file.Named && errors.Is(cause, fs.ErrNotExist) {
		r.missing = file.Path
	}
	r.warnings.add(fmt.Sprintf("%s was skipped: %v", file.Path, cause))
	return nil
}

func (r *reviewer) report(ctx context.Context) error {
	stdout := r.cmd.OutOrStdout()
	printsText := r.stdinPath != "" && r.fix && !r.dryRun
	if r.dryRun { // which has printed its patch, and reviews only for the exit code
		stdout = io.Discard
	} else if printsText {
		stdout = r.cmd.ErrOrStderr()
	}
	out := report.NewWriter(stdout, report.Options{Format: r.format, Color: useColor(r.color, stdout), Quiet: r.quiet})
	failed, method := false, ""
	tally, err := batch.Each(ctx, &r.job, func(ctx context.Context, s *batch.Source) (file *report.File, err error) {
		file = &report.File{Path: s.File.Path, Lines: s.Doc.Lines, Encoding: s.Encoding}
		if s.File.Named && strings.TrimSpace(s.Doc.File.Source) == "" {
			r.warnings.add(file.Path + " is empty")
		}
		if first, last, found := s.Doc.Unparsed(s.Scope.Spans); found {
			r.warnings.add(fmt.Sprintf("%s:%d: lines %[2]d to %d cannot be read as Java, and were not reviewed", file.Path, first+1, last+1))
		}
		if r.line > 0 {
			method, file.Findings, err = r.reviewMethod(ctx, s)
		} else {
			file.Findings, err = r.job.Engine.Check(ctx, s.Doc, s.Scope)
		}
		if err == nil && r.drafter != nil {
			file.Findings, err = r.withDrafts(ctx, s, file.Findings)
		}
		return file, err
	}, func(file *report.File) error {
		failed = failed || slices.ContainsFunc(file.Findings, func(f review.Finding) bool { return f.Reaches(r.failLevel) })
		return out.File(file)
	})
	if err == nil {
		err = out.End(report.Summary{Checked: cmp.Or(method, r.describe(tally)), Warnings: r.warnings.sorted()})
	}
	if err == nil && printsText {
		_, err = r.cmd.OutOrStdout().Write(r.stdin)
	}
	switch {
	case err != nil:
		return err
	case r.missing != "":
		return fmt.Errorf("%s does not exist; the other files were reviewed", r.missing)
	case failed:
		r.warnings.say(fmt.Sprintf("a finding is at the fail level, %s; mend it, or run `ragrev-lsp dismiss ID`", r.failLevel))
		return errFindings
	}
	return nil
}
