package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/measure/replay"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/model"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

func evalCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Measure the tool on your own history",
		Example: `  ragrev-lsp eval replay --show 20
  ragrev-lsp eval drafts
  ragrev-lsp eval precedents`,
		Args: cobra.NoArgs, // with RunE, this makes a mistyped subcommand an error
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(replayCommand(a), draftsCommand(a), precedentsCommand(a), paperCommand(a), scoreCommand())
	return cmd
}

func replayCommand(a *app) *cobra.Command {
	var (
		opts    replay.Options
		without []string
		show    uint
		ranker  string
		listAll bool
	)
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Learn from the older reviews, and review the newer changes as they first were",
		Example: `  ragrev-lsp eval replay --show 20
  ragrev-lsp eval replay --since 2025-01-01 --last 1500 --format json`,
		Args: cobra.NoArgs,
	}
	format, flags := addListingFormat(cmd), cmd.Flags()
	flags.Var((*day)(&opts.Since), "since", "replay the changes from `DATE` (UTC) on, rather than the newest fifth")
	flags.Var((*day)(&opts.Until), "until", "replay only the changes before `DATE` (UTC)")
	flags.StringVar(&ranker, "ranker", "", "rank with the weights in `FILE`, as make quality writes them")
	flags.BoolVar(&listAll, "all", false, "in JSON, list every finding, with what the ranker weighed")
	flags.IntVar(&opts.Last, "last", 0, "learn only the last `N` threads before them")
	flags.BoolVar(&opts.NoStarter, "no-starter", false, "leave out the starter memory")
	flags.StringSliceVar(&without, "without", nil, "leave out a `PART` of the method: guards, counter-evidence or recency")
	flags.UintVar(&show, "show", 0, "print `N` of the findings, drawn at random")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		parts := map[string]*bool{"guards": &opts.Mine.NoGuards, "counter-evidence": &opts.Mine.NoCounterEvidence, "recency": &opts.Mine.NoRecency}
		for _, part := range without {
			if parts[part] == nil {
				return fmt.Errorf("--without takes guards, counter-evidence or recency, not %q", part)
			}
			*parts[part] = true
		}
		if opts.Last < 0 {
			return errors.New("--last takes a number of threads")
		}
		if ranker != "" {
			data, err := os.ReadFile(ranker)
			if err != nil {
				return err
			}
			if opts.Mine.Ranker, err = rank.Parse(data); err != nil {
				return fmt.Errorf("%s: %w", ranker, err)
			}
		}
		opts.Mine.Reporter = progress.New(cmd.ErrOrStderr())
		return a.withStore(cmd.Context(), func(s *store.Store) error {
			report, err := replay.Replay(cmd.Context(), s, opts)
			if err != nil {
				return err
			}
			if listAll {
				report.ListAll()
			}
			report.Draw(int(min(show, 1<<20)))
			return format.print(cmd.OutOrStdout(), report)
		})
	}
	return cmd
}

func precedentsCommand(a *app) *cobra.Command {
	var opts replay.PrecedentOptions
	cmd := &cobra.Command{
		Use:   "precedents",
		Short: "Compare BM25, vectors and the trained retriever at finding a reviewer's point among older comments",
		Example: `  ragrev-lsp eval precedents
  ragrev-lsp eval precedents --since 2025-01-01 --sample 1000 --format json`,
		Args: cobra.NoArgs,
	}
	format, flags := addListingFormat(cmd), cmd.Flags()
	flags.Var((*day)(&opts.Since), "since", "search for the threads from `DATE` (UTC) on, rather than the newest fifth")
	flags.IntVar(&opts.Sample, "sample", 300, "search for `N` of them, drawn at random; 0 takes all")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if opts.Sample < 0 {
			return errors.New("--sample takes a number of threads")
		}
		personal, err := config.LoadPersonal()
		if err != nil {
			return err
		}
		opts.Reporter = progress.New(cmd.ErrOrStderr())
		return a.withStore(cmd.Context(), func(s *store.Store) error {
			if embedder, err := model.OpenEmbedder(personal, 0); err != nil {
				opts.Reporter.Notef("Measuring without vectors: %v.", err)
			} else {
				defer embedder.Close()
				opts.Encoder = embedder
			}
			report, err := replay.Precedents(cmd.Context(), s, opts)
			if err != nil {
				return err
			}
			return format.print(cmd.OutOrStdout(), report)
		})
	}
	return cmd
}

// withStore runs a job that reads the store.
func (a *app) withStore(ctx context.Context, job func(*store.Store) error) error {
	w, err := a.workspace(ctx)
	if err != nil {
		return err
	}
	s, err := store.Open(ctx, w.Store)
	if errors.Is(err, store.ErrNone) {
		return fmt.Errorf("%w in %s; run `ragrev-lsp learn` first", err, w.Store)
	} else if err != nil {
		return err
	}
	return errors.Join(job(s), s.Close())
}
