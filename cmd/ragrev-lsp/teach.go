package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
	"github.com/ragrev/ragrev-lsp/internal/review/teach"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
	"github.com/ragrev/ragrev-lsp/internal/workspace/rules"
)

// maxListed is how many of an edit's rules are offered to pick from.
const maxListed = 20

// A teaching is one run of the teach command.
type teaching struct {
	*cobra.Command
	given                         rules.Rule
	before, after, commit, enable string
	pick, limit                   int
	yes, check, points            bool
}

func teachCommand(a *app) *cobra.Command {
	t := &teaching{Command: &cobra.Command{
		Use:   "teach [SENTENCE]",
		Short: "Write a rule of the team's own, from an edit or in words",
		Long: `Write a rule of the team's own into ` + rules.Dir + `, from an edit or in words.

SENTENCE says what to do and why. --before and --after take an expression, statements or
members; declare a variable in both to keep the rule to its type. --before alone flags a call,
and a sentence alone is told only to models and coding agents. The rule and what it would
flag are shown first, and nothing is saved until you agree. Edit the file as you like.`,
		Example: `  ragrev-lsp teach 'Use the constant, which cannot be misspelt.' \
      --before 's.getBytes("UTF-8")' --after 's.getBytes(StandardCharsets.UTF_8)'
  ragrev-lsp teach 'Wait for the event, since sleeping makes tests flaky.' --before 'Thread.sleep(1)'
  ragrev-lsp teach 'Money is a BigDecimal, never a double.' --paths src/billing
  ragrev-lsp teach --commit HEAD
  ragrev-lsp teach --check
  ragrev-lsp teach --enable final-field`,
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				return errors.New("teach takes one sentence; put it in quotes")
			}
			return nil
		},
	}}
	flags := t.Flags()
	flags.StringVar(&t.before, "before", "", "the `CODE` to flag")
	flags.StringVar(&t.after, "after", "", "the `CODE` that it should be; empty to delete it")
	flags.StringVar(&t.commit, "commit", "", "take the edit from a `COMMIT`, or from a range A..B")
	flags.IntVar(&t.pick, "pick", 0, "take rule `N` of an edit that has several")
	flags.StringVar(&t.given.Name, "name", "", "name the rule's file `NAME`"+rules.Extension)
	addChoice(t.Command, (*string)(&t.given.Category), "category", "what is at `STAKE`", lesson.CategoryNames())
	addChoice(t.Command, &t.given.Severity, "severity", "the `LEVEL` of its findings", config.Severities)
	flags.StringArrayVar(&t.given.Paths, "paths", nil, "hold only in the files of a `PATTERN`, from the root; may be repeated")
	flags.StringArrayVar(&t.given.Except, "except", nil, "leave out the files of a `PATTERN`; may be repeated")
	flags.IntVar(&t.limit, "limit", teach.UsualLimit, "show at most `N` of the places that it would flag")
	flags.BoolVarP(&t.yes, "yes", "y", false, "save without asking")
	flags.BoolVar(&t.check, "check", false, "try every rule on its examples, and exit with 1 if one is faulty")
	flags.StringVar(&t.enable, "enable", "", "switch on a quiet lesson, or one of --points, by its `ID`")
	flags.BoolVar(&t.points, "points", false, "list the common requests that --enable can switch on")
	t.MarkFlagsMutuallyExclusive("before", "commit", "check", "enable", "points")
	_ = t.RegisterFlagCompletionFunc("commit", a.completeBranch) // the flags exist
	_ = t.RegisterFlagCompletionFunc("enable", completePoint)
	t.RunE = func(cmd *cobra.Command, args []string) error {
		t.given.Say = strings.Join(args, "")
		w, err := a.workspace(cmd.Context())
		switch {
		case err != nil:
			return err
		case flags.Changed("after") && !flags.Changed("before"):
			return errors.New("--after needs --before")
		case len(args) > 0 && (t.check || t.points || flags.Changed("enable")):
			return errors.New("--check, --enable and --points take no sentence")
		case t.check:
			return checkRules(cmd, w)
		case t.points:
			return listPoints(cmd.OutOrStdout())
		case w.Repo != nil && w.Repo.Root == "":
			return errors.New("rules are kept in a work tree, and this repository has none")
		case flags.Changed("enable"):
			return a.enableLesson(cmd, t.enable)
		}
		w.Confined = true
		return t.run(cmd.Context(), w)
	}
	return t.Command
}

func (t *teaching) run(ctx context.Context, w *workspace.Workspace) error {
	if err := w.Checkout().CheckFolder(rules.Dir); err != nil {
		return err
	}
	var answers *bufio.Reader
	if progress.IsTerminal(os.Stdin) && progress.IsTerminal(t.OutOrStdout()) && !t.yes {
		answers = bufio.NewReader(os.Stdin)
	}
	proposed := &rules.Rule{}
	if t.Flags().Changed("before") || t.Flags().Changed("commit") {
		proposals, err := t.propose(ctx, w)
		if _, isRefused := errors.AsType[*teach.NoRuleError](err); isRefused {
			return fmt.Errorf("%w. A sentence alone still makes a rule for models and agents", err)
		} else if err != nil {
			return err
		}
		if proposed, err = t.choose(ctx, proposals, answers); err != nil {
			return err
		}
	} else if strings.TrimSpace(t.given.Say) == "" {
		return errors.New("give a sentence, --before and --after, or --commit; `ragrev-lsp teach --help` has examples")
	}
	r, err := teach.Complete(w, *proposed, t.given)
	if err != nil {
		return err
	}
	preview, err := teach.Survey(ctx, w, r, t.limit, onTerminal(t.ErrOrStderr()))
	if err != nil {
		return err
	}
	for _, warning := range preview.Warnings {
		warnTo(t.Command)(warning)
	}
	out := t.OutOrStdout()
	fmt.Fprint(out, preview)
	if !t.yes && answers == nil {
		fmt.Fprintln(out, "Nothing was saved. Run this again with --yes to save it.")
		return nil
	}
	if !t.yes && !slices.Contains([]string{"y", "yes"}, t.ask(ctx, answers, "Save it? [y/N] ")) {
		fmt.Fprintln(out, "Nothing was saved.")
		return ctx.Err()
	}
	if err := rules.Save(w.Checkout(), r); err != nil {
		return err
	}
	fmt.Fprintf(out, "Saved %s as lesson %s. Commit the folder %s%s.\n", r.File(), r.Lesson.ID, config.TeamDir, w.Checkout().CommitAdvice())
	return nil
}

// ask returns a line of the user's in lower case, or "" if they interrupt.
func (t *teaching) ask(ctx context.Context, answers *bufio.Reader, question string) string {
	fmt.Fprint(t.OutOrStdout(), question)
	answered := make(chan string, 1)
	go func() {
		line, _ := answers.ReadString('\n') // the end of the input is no
		answered <- line
	}()
	select {
	case line := <-answered:
		return strings.ToLower(strings.TrimSpace(line))
	case <-ctx.Done():
		return ""
	}
}

func (t *teaching) propose(ctx context.Context, w *workspace.Workspace) ([]*teach.Proposal, error) {
	e := review.OpenMemory(review.Options{Root: w.Root, Repo: w.Repo, Confined: true, NoStarter: true, Warn: warnTo(t.Command)}, nil)
	defer e.Close()
	var teacher teach.Teacher
	if t.Flags().Changed("before") {
		var after *string
		if t.Flags().Changed("after") {
			after = &t.after
		}
		if err := teacher.ShowPieces(t.before, after, e.World(ctx, "Example.java")); err != nil {
			return nil, err
		}
		return teacher.Proposals()
	}
	files, done, err := t.filesOfCommit(ctx, w)
	if err != nil {
		return nil, err
	}
	defer done()
	for _, file := range files {
		after, _, err := file.Decode()
		before, oldErr := file.Old()
		if err = errors.Join(err, oldErr); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			warnTo(t.Command)(fmt.Sprintf("%s was skipped: %v", file.Path, err))
		} else if !e.LeavesOut(file.Path, after) {
			teacher.ShowFiles(file.Path, before, after, e.World(ctx, file.Path))
		}
	}
	return teacher.Proposals()
}

func (t *teaching) filesOfCommit(ctx context.Context, w *workspace.Workspace) (files []workspace.File, done func(), err error) {
	switch {
	case w.Repo == nil:
		return nil, nil, errors.New("--commit needs a git repository")
	case strings.Contains(t.commit, ".."):
		return w.Diff(ctx, t.commit)
	}
	out, err := w.Repo.Run(ctx, "", "rev-list", "--parents", "--max-count=1", "--end-of-options", t.commit+"^{commit}", "--")
	ids := strings.Fields(string(out))
	if err != nil || len(ids) == 0 {
		return nil, nil, fmt.Errorf("there is no commit %q in %s", t.commit, w.Root)
	} else if len(ids) == 1 {
		return nil, nil, fmt.Errorf("%s has no parent to compare it with; in a shallow clone, fetch more history", t.commit)
	}
	return workspace.Committed(ctx, w.Repo, ids[0], ids[1])
}

// choose takes the only proposal, or has the user pick one.
func (t *teaching) choose(ctx context.Context, proposals []*teach.Proposal, answers *bufio.Reader) (*rules.Rule, error) {
	if len(proposals) == 1 && !t.Flags().Changed("pick") {
		return proposals[0].Rule, nil
	}
	if !t.Flags().Changed("pick") {
		listProposals(t.OutOrStdout(), proposals)
		if answers == nil {
			return nil, errors.New("choose one with --pick N")
		}
		if _, err := fmt.Sscan(t.ask(ctx, answers, "Which one? "), &t.pick); err != nil {
			return nil, errors.New("no rule was chosen")
		}
	}
	if t.pick < 1 || t.pick > len(proposals) {
		return nil, fmt.Errorf("there is no rule %d; this edit makes %d", t.pick, len(proposals))
	}
	return proposals[t.pick-1].Rule, nil
}

func listProposals(w io.Writer, proposals []*teach.Proposal) {
	out := fmt.Sprintf("This edit makes %d different rules:\n", len(proposals))
	for i, p := range proposals[:min(len(proposals), maxListed)] {
		out += fmt.Sprintf("%3d  %s\n", i+1, strings.Join(append([]string{p.Sketch()}, p.Where...), ", where "))
		if first := p.Places[0]; first.Path != "Example.java" {
			out += fmt.Sprintf("     %s, first at %s:%d\n", english.Plural(len(p.Places), "edit", ""), text.OneLine(first.Path, 4096), first.First+1)
		}
	}
	if more := len(proposals) - maxListed; more > 0 {
		out += fmt.Sprintf("     … and %d more\n", more)
	}
	fmt.Fprint(w, report.Inert(out))
}
