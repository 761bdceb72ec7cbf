package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
	"github.com/ragrev/ragrev-lsp/internal/memory/learn"
	"github.com/ragrev/ragrev-lsp/internal/model"
	"github.com/ragrev/ragrev-lsp/internal/review/catalogue"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// learningHeap is about what mining a large history needs. Reading it needs less, and is quicker for the room.
const learningHeap = 420 << 20

func learnCommand(a *app) *cobra.Command {
	var (
		opts           learn.Options
		sourceOpts     learn.SourceOptions
		embed, noEmbed bool
	)
	cmd := &cobra.Command{
		Use:   "learn [SOURCE...]",
		Short: "Learn from past reviews, and from the code and its commits",
		Long: `Learn from past reviews, and from the code and its commits.

The code is that of this repository's main branch. If no source is named and the
reviews cannot be read, it says why, and learns from the code alone. With a --store
that is not this repository's, a git directory that is named gives the code too.

A source is the URL of a project on GitHub, GitLab or Gerrit, a git directory with
Gerrit's notes, a file of JSON Lines, CSV or TSV, or an export. With none, it is this
repository's notes, or else its origin. The newest reviews are read first, and
running it again reads only what is new or was left. So does a run with an earlier
--since or none, though on GitHub it must first page past what is stored.

A token is taken from GH_TOKEN or GITLAB_TOKEN, from gh, or from git's credential
helper. For a server of your own, set GH_HOST and GH_ENTERPRISE_TOKEN; GITLAB_HOST and
GITLAB_TOKEN; or GERRIT_HOST, GERRIT_USERNAME and GERRIT_PASSWORD.`,
		Example: `  ragrev-lsp learn
  ragrev-lsp learn --no-reviews
  ragrev-lsp learn https://github.com/team/project --since 2023-01-01
  ragrev-lsp learn ../project.git
  ragrev-lsp learn reviews.jsonl --until 2024-01-01`,
	}
	format := addListingFormat(cmd)
	cmd.Flags().Var((*day)(&opts.Until), "until", "use only what was known before `DATE` (UTC), such as 2024-03-01")
	cmd.Flags().Var((*day)(&opts.Since), "since", "read only a forge's changes that were updated on or after `DATE` (UTC)")
	cmd.Flags().BoolVar(&sourceOpts.NoReviews, "no-reviews", false, "learn only from the code and its commits")
	cmd.Flags().BoolVar(&embed, "embed", false, "make vectors, which is slow, even if your generator needs none")
	cmd.Flags().BoolVar(&noEmbed, "no-embed", false, "make no vectors, even for a fine-tuned generator")
	cmd.MarkFlagsMutuallyExclusive("embed", "no-embed")
	cmd.Flags().BoolVar(&opts.Full, "full", false, "bring the lessons up to date now, however little is new")
	cmd.Flags().BoolVarP(&opts.Verbose, "verbose", "v", false, "name every comment that is skipped")
	cmd.Flags().StringVar(&sourceOpts.DateOrder, "date-order", "", "read a file's 01/02/2024 in this `ORDER`: dmy or mdy")
	cmd.Flags().StringVar(&sourceOpts.Forge, "forge", "", "the `KIND` of server, if it is not recognised: github, gitlab or gerrit")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !opts.Until.IsZero() && !opts.Since.Before(opts.Until) {
			return errors.New("--since must be an earlier day than --until")
		}
		ctx := cmd.Context()
		w, err := a.workspace(ctx)
		if err != nil {
			return err
		}
		opts.Store, opts.Checkout, opts.Reporter = w.Store, new(w.Checkout()), progress.New(cmd.ErrOrStderr())
		plan, err := learn.NewPlan(ctx, w, args, sourceOpts)
		if err != nil {
			return err
		}
		if !noEmbed && plan.HasReviews() {
			personal, err := config.LoadPersonal()
			if err != nil {
				return err
			}
			models := model.NewLoader(personal, 0)
			defer models.Close()
			switch embedder, err := models.Embedder(); {
			case !embed && !models.NeedsVectors():
			case err == nil:
				opts.Embedder = embedder
			case embed:
				return fmt.Errorf("--embed needs an encoder: %w", err)
			default:
				opts.Reporter.Notef("Learning without vectors: %v.", err)
			}
		}
		keepHeapNear(learningHeap)
		summary, readErr := plan.Run(ctx, opts)
		// A run that a server cut short still shows what it has brought.
		hasPublished := summary.Added > 0 && summary.Threads > 0 && ctx.Err() == nil
		if readErr != nil && !hasPublished {
			return readErr
		}
		lessons, err := a.catalogue(cmd, catalogue.InUse)
		if err == nil {
			err = format.print(cmd.OutOrStdout(), learnListing{summary, len(lessons.Lessons), lessons, opts, plan.HasReviews()})
		}
		if summary.Unread != nil {
			opts.Reporter.Notef("%s: %v", map[bool]string{false: "Reviews were not read", true: "Not all reviews were read"}[summary.Added > 0], summary.Unread)
		}
		return cmp.Or(readErr, err)
	}
	return cmd
}

const countsLater = "will count towards the lessons within a week, or now with `ragrev-lsp learn --full`."

type learnListing struct {
	*learn.Summary
	Lessons    int `json:"lessons"`
	catalogue  *catalogue.Catalogue
	opts       learn.Options
	hasReviews bool
}

func (l learnListing) String() string {
	var out strings.Builder
	hasReadReviews := l.hasReviews && (l.Unread == nil || l.Threads > 0)
	if hasReadReviews {
		fmt.Fprintf(&out, "Learned %s; the memory holds %s.\n", english.Plural(l.Added, "new thread", ""), humanize.Comma(int64(l.Threads)))
	}
	if l.Waiting > 0 {
		fmt.Fprintf(&out, "%s can be searched, and %s\n", english.Plural(l.Waiting, "recent thread", ""), countsLater)
	}
	if len(l.Skipped) > 0 {
		out.WriteString("Skipped:\n")
	}
	for _, reason := range slices.SortedFunc(maps.Keys(l.Skipped), func(a, b source.Reason) int {
		return cmp.Or(l.Skipped[b]-l.Skipped[a], cmp.Compare(a, b))
	}) {
		fmt.Fprintf(&out, "%8d  %s\n", l.Skipped[reason], reason)
	}
	switch {
	case l.Threads > 0 || !hasReadReviews:
	case !l.opts.Since.IsZero() || !l.opts.Until.IsZero():
		out.WriteString("No reviewer's comment on Java code was found within those dates.\n")
	default:
		out.WriteString("No reviewer's comment on Java code was found. If the reviews are elsewhere, name that project's URL or a file of them.\n")
	}
	out.WriteString(describeRepository(l.Repository))
	if l.Threads > 0 || l.Lessons > 0 || l.catalogue.Idle() > 0 && !hasReadReviews {
		out.WriteString(l.catalogue.Summary(5))
	}
	return out.String()
}

func describeRepository(r *learn.RepositorySummary) string {
	if r == nil {
		return ""
	}
	count := func(n int, what string) string {
		return humanize.Comma(int64(n)) + " " + english.PluralWord(n, what, "")
	}
	path := text.OneLine(r.Path, 4096)
	lines := []string{"Read " + path + "."}
	what := fmt.Sprintf("%s and %s of %s (%s at %.8s)", count(r.Files, "Java file"), count(r.Commits, "commit"), path, text.OneLine(r.Branch, 200), r.Commit)
	switch {
	case r.Waiting > 0:
		lines = []string{"Kept the lessons of the " + what + ".", "  " + count(r.Waiting, "newer commit") + " " + countsLater}
	case r.Unchanged:
		lines[0] = "Nothing is new in the " + what + "."
	case r.Commit != "":
		lines[0] = "Read " + what + "."
	}
	for _, note := range r.Notes {
		lines = append(lines, "  "+text.OneLine(note, 1000))
	}
	return report.Inert(strings.Join(lines, "\n") + "\n")
}

// A day is a flag that takes a date.
type day time.Time

func (d *day) Type() string { return "date" }

func (d *day) String() string {
	if time.Time(*d).IsZero() {
		return ""
	}
	return time.Time(*d).Format(time.DateOnly)
}

func (d *day) Set(value string) error {
	date, err := time.Parse(time.DateOnly, value)
	if err != nil {
		return errors.New("write the date as year-month-day, such as 2024-03-01")
	}
	*d = day(date)
	return nil
}
