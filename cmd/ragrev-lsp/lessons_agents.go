package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/catalogue"
	"github.com/ragrev/ragrev-lsp/internal/wiring"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

// instruct prints the rules for coding agents or, with files, updates or checks the block of each.
func (a *app) instruct(cmd *cobra.Command, files []string, check bool) error {
	var blocks []*workspace.Block
	for _, file := range files { // so that none is written if one is at fault
		b, err := workspace.ReadBlock(file)
		if err != nil {
			return err
		}
		blocks = append(blocks, b)
	}
	instructions, lacks, err := a.instructions(cmd)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if len(files) == 0 {
		_, err = io.WriteString(out, instructions)
		return err
	}
	for i, b := range blocks {
		if lacks.reviews && catalogue.HasTeamRules(b.Body) || lacks.code && catalogue.HasRepositoryRules(b.Body) {
			return fmt.Errorf("%s has the team's rules, but this memory %s; run `ragrev-lsp learn` first", files[i], lacks)
		}
	}
	for i, b := range blocks {
		outcome := "is up to date"
		switch {
		case b.Holds(instructions):
		case check:
			outcome, err = "is out of date; run this without --check", errFindings
		default:
			if err := b.Write(instructions); err != nil {
				return err
			}
			outcome = "was updated"
		}
		fmt.Fprintf(out, "%s %s.\n", text.Printable(files[i]), outcome)
	}
	return err
}

// instructions are the same for all who have one memory, so that they can be committed.
func (a *app) instructions(cmd *cobra.Command) (instructions string, lacks gaps, err error) {
	ctx := cmd.Context()
	w, err := a.workspace(ctx)
	if err != nil {
		return "", lacks, err
	}
	opts := wiring.EngineOptions(w, nil, warnTo(cmd))
	opts.NoPersonal = true
	e, err := review.Open(ctx, opts)
	if err != nil {
		return "", lacks, err
	}
	defer e.Close()
	rules, err := catalogue.Rules(ctx, e, "")
	return catalogue.Instructions(rules), gaps{e.Threads(ctx) == 0, !e.HasReadRepository(ctx)}, err
}

// gaps are what a memory has not learned from.
type gaps struct{ reviews, code bool }

func (g gaps) String() string {
	switch {
	case !g.code:
		return "has no reviews"
	case !g.reviews:
		return "has nothing from the code"
	}
	return "is empty"
}
