package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/memory/learn"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// copiesRemain names what lies outside the store, and so out of the command's reach.
const copiesRemain = `Copies may remain in exports, dismissals, trained models, and the work folder of train and eval paper.
`

func forgetCommand(a *app) *cobra.Command {
	var undo bool
	kinds := []string{string(store.KindSource), string(store.KindThread), string(store.KindPerson)}
	cmd := &cobra.Command{
		Use:   "forget {source|thread|person} NAME",
		Short: "Remove a source, a thread or a person from the memory for good",
		Long: `Remove a source, a thread or a person from the memory for good.

They leave the store's file and its indexes, and a later learn does not bring them back.
Name a source as it was learned, a thread by its key or link, and a person as evidence shows them.
What a repository's code and commits taught goes with the source that is its folder.

` + copiesRemain,
		Example: `  ragrev-lsp forget source old-reviews.csv
  ragrev-lsp forget person octocat
  ragrev-lsp forget --undo person octocat`,
		ValidArgs: kinds,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || !slices.Contains(kinds, args[0]) {
				return errors.New("say what to forget: `forget source NAME`, `forget thread KEY` or `forget person NAME`")
			}
			return nil
		},
	}
	format := addListingFormat(cmd)
	cmd.Flags().BoolVar(&undo, "undo", false, "let the next learn read it again")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, reporter := cmd.Context(), progress.New(cmd.ErrOrStderr())
		w, err := a.workspace(ctx)
		if err != nil {
			return err
		}
		listing := forgetListing{Undone: undo}
		if undo {
			err = learn.Allow(ctx, w.Store, store.Kind(args[0]), args[1], reporter)
		} else {
			listing.Removed, err = learn.Forget(ctx, w.Store, store.Kind(args[0]), args[1], reporter)
		}
		if err != nil {
			return err
		}
		return format.print(cmd.OutOrStdout(), listing)
	}
	return cmd
}

type forgetListing struct {
	store.Removed
	Undone bool `json:"undone,omitempty"`
}

func (l forgetListing) String() string {
	if l.Undone {
		return "It can be learned again; run `ragrev-lsp learn` on its source.\n"
	}
	return fmt.Sprintf("Forgot %s and %s%s.\n"+copiesRemain, english.Plural(l.Threads, "thread", ""), english.Plural(l.Additions, "addition", ""), withLessons(l.Lessons))
}
