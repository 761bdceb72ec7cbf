package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

// A dismisser is one run of the dismiss command.
type dismisser struct {
	everywhere, personal, undo, list bool

	out    io.Writer
	engine *review.Engine
}

func dismissCommand(a *app) *cobra.Command {
	d := &dismisser{}
	cmd := &cobra.Command{
		Use:   "dismiss ID [PATH...]",
		Short: "Silence a finding, or a lesson everywhere",
		Long: `Silence a finding, or a lesson everywhere.

The ID is a finding's or a lesson's. A finding is looked for in the given files and
folders, or else in the whole workspace. Equal code can share an ID: with no paths, only
one place is dismissed, and the others are named. The dismissal is written to
.ragrev/dismissed, to be committed for the team. That file has one JSON object a line:

  # ragrev dismissals, format 1
  {"asks":["+final"],"of":"field_declaration","path":"src/Cart.java","member":"size","code":"private int size = 0 ;","message":"…"}

A line with no path, member or code holds everywhere. "site" and "nth" tell apart like
findings in one statement or member, and "lesson" is the lesson's ID; all three are
optional. A # line stays with the dismissal below it.`,
		Example: `  ragrev-lsp dismiss 3f9a1c07be
  ragrev-lsp dismiss 3f9a1c07be --everywhere --personal
  ragrev-lsp dismiss --list
  ragrev-lsp dismiss --undo 3f9a1c07be`,
	}
	cmd.Flags().BoolVar(&d.everywhere, "everywhere", false, "silence the finding's lesson in all code")
	cmd.Flags().BoolVar(&d.personal, "personal", false, "keep it in the store, for yourself alone")
	cmd.Flags().BoolVar(&d.undo, "undo", false, "bring back a finding or a lesson, or remove a dismissal by the ID that --list shows")
	cmd.Flags().BoolVar(&d.list, "list", false, "list the dismissals")
	cmd.MarkFlagsMutuallyExclusive("undo", "list")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if d.list != (len(args) == 0) {
			return errors.New("give the ID of a finding or a lesson, or --list alone")
		}
		return a.withEngine(cmd, func(ctx context.Context, w *workspace.Workspace, e *review.Engine) error {
			switch d.out, d.engine = cmd.OutOrStdout(), e; {
			case d.list:
				return d.listAll()
			case d.undo:
				return d.bringBack(ctx, w, args[0], args[1:])
			}
			return d.dismiss(ctx, w, args[0], args[1:])
		})
	}
	return cmd
}

func (d *dismisser) dismiss(ctx context.Context, w *workspace.Workspace, id string, paths []string) error {
	t, err := identify(ctx, w, d.engine, id, paths)
	if err != nil {
		return err
	}
	keeper, whom := review.Team, "for the team"
	if d.personal {
		keeper, whom = review.Personal, "for you"
	}
	var added []suppress.Dismissal
	if t.lesson != nil && (d.everywhere || len(t.findings) == 0) {
		muted, err := d.engine.Mute(ctx, t.lesson.Lesson, keeper)
		if err != nil {
			return err
		}
		added, t.findings = append(added, muted), nil
	}
	chosen, left := choose(t.findings, len(paths) > 0)
	var findings []review.Finding
	for _, f := range chosen {
		findings = append(findings, f.Finding)
	}
	if len(findings) > 0 {
		if added, err = d.engine.DismissAll(ctx, findings, map[bool]review.Reach{true: review.Everywhere}[d.everywhere], keeper); err != nil {
			return err
		}
	}

	where := "in " + english.Plural(len(added), "place", "")
	if added[0].Everywhere() {
		where, left = "everywhere", nil
	}
	if !d.personal {
		whom += " (commit .ragrev/" + w.Checkout().CommitAdvice() + ")"
	}
	lines := []string{fmt.Sprintf("Dismissed %s %s: %s", where, whom, text.OneLine(added[0].Message, 200))}
	if len(left) > 0 {
		lines = append(lines, fmt.Sprintf("That was at %s. The same ID is still at %s; name a file to dismiss it there.", chosen[0].at, places(left)))
	}
	if advice := d.engine.SuggestsMuting(added[0].Lesson); advice != "" && !added[0].Everywhere() {
		lines = append(lines, advice+" To mute it: ragrev-lsp dismiss "+added[0].Lesson)
	}
	for _, line := range append(lines, "To undo: ragrev-lsp dismiss --undo "+id) {
		if _, err := fmt.Fprintln(d.out, report.LogLine(line)); err != nil {
			return err
		}
	}
	return nil
}

// choose returns the findings of one ID to dismiss, and those that will still show. Unless
// the user said where, that is the first that is not dismissed yet.
func choose(findings []placedFinding, isNarrowed bool) (chosen, left []placedFinding) {
	if isNarrowed || len(findings) == 0 {
		return findings, nil
	}
	shown := slices.DeleteFunc(slices.Clone(findings), func(f placedFinding) bool { return f.Dismissed })
	if len(shown) == 0 {
		return findings[:1], nil
	}
	return shown[:1], shown[1:]
}

// places names the first few places of some findings.
func places(findings []placedFinding) string {
	const most = 3
	var names []string
	for _, f := range findings[:min(len(findings), most)] {
		names = append(names, f.at)
	}
	if len(findings) > most {
		names = append(names, fmt.Sprintf("%d more", len(findings)-most))
	}
	return english.WordSeries(names, "and")
}

func (d *dismisser) bringBack(ctx context.Context, w *workspace.Workspace, id string, paths []string) error {
	undone, err := d.engine.Undo(ctx, func(dismissed suppress.Dismissal) bool { return strings.EqualFold(dismissed.ID(), id) })
	if err != nil {
		return err
	}
	if len(undone) == 0 {
		t, err := identify(ctx, w, d.engine, id, paths)
		if err != nil {
			return err
		}
		var hiders []suppress.Dismissal
		if t.lesson != nil {
			hiders = t.lesson.Mutes
		}
		for _, f := range t.findings {
			hiders = append(hiders, f.hiders...)
		}
		if undone, err = d.engine.Undo(ctx, suppress.OneOf(hiders)); err != nil {
			return err
		}
	}
	if len(undone) == 0 {
		return fmt.Errorf("%s is not dismissed; `ragrev-lsp dismiss --list` shows what is", id)
	}
	_, err = fmt.Fprintf(d.out, "Removed %s: %s\n", english.Plural(len(undone), "dismissal", ""), text.OneLine(undone[0].Message, 200))
	return err
}

func (d *dismisser) listAll() error {
	var out strings.Builder
	for keeper, whose := range []string{review.Team: "team", review.Personal: "personal"} {
		all, err := d.engine.Dismissals(review.Owner(keeper))
		if err != nil {
			return err
		}
		for _, dismissed := range all {
			where := "everywhere"
			if !dismissed.Everywhere() {
				where = strings.TrimSpace(dismissed.Path + " " + dismissed.Member)
			}
			fmt.Fprintf(&out, "%s  %-8s  %s: %s\n", dismissed.ID(), whose, text.OneLine(where, 400), text.OneLine(dismissed.Message, 100))
		}
	}
	if out.Len() == 0 {
		out.WriteString("Nothing is dismissed.\n")
	}
	_, err := io.WriteString(d.out, report.Inert(out.String()))
	return err
}
