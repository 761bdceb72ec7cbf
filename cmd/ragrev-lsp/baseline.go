package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/batch"
	"github.com/ragrev/ragrev-lsp/internal/wiring"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

// A recorder is one run of the baseline command.
type recorder struct {
	prune, noStarter bool
	warnings         warnings
}

func baselineCommand(a *app) *cobra.Command {
	r := &recorder{}
	cmd := &cobra.Command{
		Use:   "baseline [PATH...]",
		Short: "Record today's findings, so that only new ones show",
		Long: `Record today's findings in ` + suppress.BaselineFile + `, so that only new ones show, in review
and in the editor. Commit the file. With paths, only their part of it is replaced.`,
		Example: `  ragrev-lsp baseline
  ragrev-lsp baseline src/legacy
  ragrev-lsp baseline --prune`,
		ValidArgsFunction: completeJava,
	}
	cmd.Flags().BoolVar(&r.prune, "prune", false, "only drop what has been mended, and add nothing")
	cmd.Flags().BoolVar(&r.noStarter, "no-starter", false, "leave out the starter memory")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		r.warnings.out = cmd.ErrOrStderr()
		w, err := a.workspace(cmd.Context())
		if err != nil {
			return err
		} else if w.Repo != nil && w.Repo.Root == "" {
			return errors.New("a baseline is kept in a work tree, and this repository has none")
		}
		if _, err := config.LoadTeam(w.Checkout()); err != nil {
			return err
		}
		old, err := suppress.ReadBaseline(w.Checkout())
		if err != nil {
			return err
		}
		if len(paths) == 0 {
			paths = []string{w.Root}
		}
		entries, err := r.record(cmd.Context(), w, paths, old)
		if err == nil {
			err = suppress.WriteBaseline(w.Checkout(), entries)
		}
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "%s holds %s; it held %d. Commit the folder %s%s.\n",
				suppress.BaselineFile, english.Plural(len(entries), "place", ""), len(old), config.TeamDir, w.Checkout().CommitAdvice())
		}
		return err
	}
	return cmd
}

// record returns the new baseline. What is outside the paths or a sparse checkout, or cannot be read, keeps its entries.
func (r *recorder) record(ctx context.Context, w *workspace.Workspace, paths []string, old []suppress.BaselineEntry) ([]suppress.BaselineEntry, error) {
	var covered, skipped []string
	for _, path := range paths {
		if covered = append(covered, w.Rel(path)); !filepath.IsLocal(w.Rel(path)) {
			return nil, fmt.Errorf("%s is outside %s, whose baseline this is", path, w.Root)
		}
	}
	job := batch.Job{Workspace: w, Scope: review.Scope{Baselined: true, SkipFixes: true}, Skipped: func(file workspace.File, cause error) error {
		if file.Named && errors.Is(cause, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", file.Path, cause)
		}
		r.warnings.add(fmt.Sprintf("%s was skipped: %v", file.Path, cause))
		skipped = append(skipped, file.Path)
		return nil
	}}
	var err error
	if job.Files, err = w.Files(ctx, paths); err != nil {
		return nil, err
	}
	opts := wiring.EngineOptions(w, nil, r.warnings.add)
	opts.NoStarter, opts.IsOneRun, opts.OnlyChecks = r.noStarter, true, true
	if job.Engine, err = review.OpenIn(ctx, opts, workspace.TreeOf(job.Files), onTerminal(r.warnings.out)); err != nil {
		return nil, err
	}
	defer job.Engine.Close()

	var entries []suppress.BaselineEntry
	known := suppress.NewBaseline(w.Checkout(), old).Remembering()
	_, err = batch.Each(ctx, &job, func(ctx context.Context, s *batch.Source) (found []suppress.BaselineEntry, err error) {
		occurrences, err := job.Engine.EveryOccurrence(ctx, s.Doc, s.Scope)
		for _, f := range occurrences {
			if !r.prune || known.Has(s.File.Path, f.ID, f.Aliases...) {
				found = append(found, suppress.BaselineEntry{Path: s.File.Path, ID: f.ID, Member: strings.Clone(f.Method)}) // not a slice of the file
			}
		}
		return found, err
	}, func(found []suppress.BaselineEntry) error {
		entries = append(entries, found...)
		return nil
	})
	presence, isCovered, isSkipped := w.Checkout().Presences(), workspace.Within(covered...), workspace.Within(skipped...)
	kept := slices.DeleteFunc(slices.Clone(old), func(e suppress.BaselineEntry) bool {
		return isCovered(e.Path) && !isSkipped(e.Path) && presence(e.Path) != config.OnlyInGit
	})
	return suppress.SortBaseline(append(entries, kept...)), err
}
