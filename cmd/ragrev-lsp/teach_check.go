package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
	"github.com/ragrev/ragrev-lsp/internal/workspace/rules"
)

// checkRules tries every rule on its examples.
func checkRules(cmd *cobra.Command, w *workspace.Workspace) error {
	loaded, faults := rules.Load(w.Checkout())
	sound, examples := 0, 0
	for _, r := range loaded {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		failed := r.Check()
		if faults = append(faults, failed...); len(failed) == 0 {
			sound++
			if !r.IsProse() {
				examples += len(r.Examples)
			}
		}
	}
	out := cmd.OutOrStdout()
	for _, fault := range faults {
		fmt.Fprintln(out, report.LogLine(fault.Error()))
	}
	if len(loaded)+len(faults) == 0 {
		fmt.Fprintf(out, "%s has no rules.\n", rules.Dir)
		return nil
	}
	outcome := fmt.Sprintf("%s %s, on %s.", english.Plural(sound, "rule", ""), english.PluralWord(sound, "holds", "hold"), english.Plural(examples, "example", ""))
	if len(faults) > 0 {
		fmt.Fprintf(out, "%s. %s\n", english.Plural(len(faults), "fault", ""), outcome)
		return errFindings
	}
	fmt.Fprintln(out, outcome)
	return nil
}

// points returns the first lesson of each point of the catalogue, in order of name.
func points() []*lesson.Lesson {
	all := slices.Clone(starter.Catalogue().Lessons)
	slices.SortStableFunc(all, func(a, b *lesson.Lesson) int { return strings.Compare(a.Point, b.Point) })
	return slices.CompactFunc(all, func(a, b *lesson.Lesson) bool { return a.Point == b.Point })
}

func listPoints(out io.Writer) error {
	for _, l := range points() {
		fmt.Fprintf(out, "%-28s %s\n", l.Point, text.OneLine(l.Best().Comment, 120))
	}
	_, err := fmt.Fprintln(out, "\nThese are model-written. `ragrev-lsp teach --enable NAME` switches one on for the team.")
	return err
}

func completePoint(*cobra.Command, []string, string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, l := range points() {
		names = append(names, l.Point)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// enableLesson switches on a lesson of the memory, or a point of the catalogue.
func (a *app) enableLesson(cmd *cobra.Command, id string) error {
	id = strings.ToLower(id)
	return a.withEngine(cmd, func(ctx context.Context, w *workspace.Workspace, e *review.Engine) error {
		infos, err := e.Lessons(ctx)
		if err != nil {
			return err
		}
		out, known, named := cmd.OutOrStdout(), lessonNamed(infos, id), e.Enablable(ctx, id)
		switch {
		case known != nil && known.Status == review.Muted:
			return fmt.Errorf("%s is muted; take it out of mute in %s, or run `ragrev-lsp dismiss --undo %[1]s`", id, config.TeamFile)
		case len(named) == 0 && known != nil && known.Status == review.Active:
			fmt.Fprintf(out, "%s is on already.\n", id)
			return nil
		case len(named) == 0:
			names, _ := completePoint(nil, nil, "")
			return fmt.Errorf("no lesson or point has the ID %q; the nearest point is %s. `ragrev-lsp lessons --all` and `ragrev-lsp teach --points` list them", id, config.Nearest(id, names))
		}
		if i := slices.IndexFunc(infos, func(l review.LessonInfo) bool { return l.IsEnabled && l.Opposes(named[0]) }); i >= 0 {
			return fmt.Errorf("%s asks for the opposite of %s, which is switched on; take that out of enable in %s first", id, text.OneLine(infos[i].Title(), 100), config.TeamFile)
		}
		switch isNew, err := config.Enable(w.Checkout(), id); {
		case err != nil:
			return err
		case !isNew:
			fmt.Fprintf(out, "%s is on already.\n", id)
		default:
			fmt.Fprintf(out, "Switched on: %s\nIt is under enable in %s. Commit the folder %s%s.\n",
				report.LogLine(text.OneLine(named[0].Title(), 200)), config.TeamFile, config.TeamDir, w.Checkout().CommitAdvice())
		}
		return nil
	})
}
