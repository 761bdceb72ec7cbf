package main

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
)

// fixAll applies the fixes or, for a dry run, prints them.
func (r *reviewer) fixAll(ctx context.Context) error {
	changes, err := r.job.Plan(ctx, r.staged)
	switch {
	case err != nil, r.dryRun:
	case r.stdinPath != "":
		r.fixUnsaved(changes)
	default:
		err = r.job.Apply(ctx, changes, r.staged)
	}
	if err != nil {
		return err
	}
	fixes, files, out := 0, 0, r.cmd.OutOrStdout()
	for _, c := range changes {
		if c.Refusal != nil {
			r.warnings.add(fmt.Sprintf("%s is not fixed: %v", c.File.Path, c.Refusal))
			continue
		}
		if fixes, files = fixes+c.Fixes, files+1; r.dryRun {
			color := useColor(r.color, out)
			if err := report.Patch(out, c.File.Path, c.Old, c.New, color || progress.IsTerminal(out), color); err != nil {
				return err
			}
		}
	}
	verb := "applied"
	if r.dryRun {
		verb = "would apply"
	}
	if fixes > 0 {
		r.warnings.say(fmt.Sprintf("%s %s to %s", verb, english.Plural(fixes, "fix", "fixes"), english.Plural(files, "file", "")))
	} else if !r.quiet {
		r.warnings.say("no fix to apply")
	}
	if r.showUnsaved(); r.dryRun || fixes == 0 { // planning has put the saved files back
		return nil
	}
	if r.staged { // the list names the blobs that were staged before
		if r.job.Files, err = r.list(ctx, r.job.Workspace, r.warnings.add); err != nil {
			return err
		}
	}
	r.showUnsaved()
	return r.job.Engine.ReadProject(ctx, r.tree(), onTerminal(r.warnings.out))
}
