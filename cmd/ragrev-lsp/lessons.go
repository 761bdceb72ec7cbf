package main

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/catalogue"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
	"github.com/ragrev/ragrev-lsp/internal/wiring"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

func lessonsCommand(a *app) *cobra.Command {
	var all, starter, check bool
	var update []string
	var format string
	cmd := &cobra.Command{
		Use:   "lessons",
		Short: "List what the team's reviewers ask for, and what its code keeps to",
		Long: `List what the team's reviewers ask for, and what its code keeps to.

--format agents gives the rules that matter most as instructions for a coding agent, in
under 4,000 characters. Personal dismissals do not bear on it. --update keeps them in a
marked block of a file, which is added at its end if there is none, and can be moved.`,
		Example: `  ragrev-lsp lessons
  ragrev-lsp lessons --format html > lessons.html
  ragrev-lsp lessons --starter
  ragrev-lsp lessons --update AGENTS.md --update .github/copilot-instructions.md
  ragrev-lsp lessons --update AGENTS.md --check`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().StringVar(&format, "format", "text", "print as `FORMAT`: text, json, markdown, html or agents")
	cmd.Flags().StringArrayVar(&update, "update", nil, "write the format agents into a marked block of `FILE`; may be repeated")
	cmd.Flags().BoolVar(&check, "check", false, "with --update, change nothing, and exit with 1 if a block is out of date")
	cmd.Flags().BoolVar(&all, "all", false, "also list the lessons that are muted, retired or below the threshold")
	cmd.Flags().BoolVar(&starter, "starter", false, "list the starter memory's lessons instead")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(update) > 0 && !cmd.Flags().Changed("format") {
			format = "agents"
		}
		switch {
		case !slices.Contains([]string{"text", "json", "markdown", "html", "agents"}, format):
			return errors.New("--format takes text, json, markdown, html or agents")
		case check && len(update) == 0, slices.Contains(update, ""):
			return errors.New("name a file with --update, such as AGENTS.md")
		case len(update) > 0 && format != "agents":
			return errors.New("--update writes only --format agents")
		case format == "agents" && (all || starter):
			return errors.New("--format agents chooses its own lessons; leave out --all and --starter")
		case format == "agents":
			return a.instruct(cmd, update, check)
		}
		c, err := a.catalogue(cmd, func(l review.LessonInfo) bool { return l.Starter == starter && (all || l.Status == review.Active) })
		if err != nil {
			return err
		}
		switch out := cmd.OutOrStdout(); format {
		case "json":
			return report.WriteJSON(out, c)
		case "html":
			return c.HTML(out)
		case "markdown":
			_, err = io.WriteString(out, c.Markdown())
		default:
			_, err = io.WriteString(out, c.String())
		}
		return err
	}
	return cmd
}

// catalogue lists the lessons that pass a test.
func (a *app) catalogue(cmd *cobra.Command, keep func(review.LessonInfo) bool) (c *catalogue.Catalogue, err error) {
	err = a.withEngine(cmd, func(ctx context.Context, _ *workspace.Workspace, e *review.Engine) error {
		c, err = catalogue.Of(ctx, e, keep)
		return err
	})
	return c, err
}

// withEngine runs a job with an engine that has no models.
func (a *app) withEngine(cmd *cobra.Command, job func(context.Context, *workspace.Workspace, *review.Engine) error) error {
	ctx := cmd.Context()
	w, err := a.workspace(ctx)
	if err != nil {
		return err
	}
	e, err := review.Open(ctx, wiring.EngineOptions(w, nil, warnTo(cmd)))
	if err != nil {
		return err
	}
	return errors.Join(job(ctx, w, e), e.Close())
}

// warnTo returns a function that prints a warning.
func warnTo(cmd *cobra.Command) func(message string) {
	return (&warnings{out: cmd.ErrOrStderr()}).say
}
