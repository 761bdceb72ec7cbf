// Command quality fits the ranker on public review histories, and scores each team with a ranker
// that was fitted without it. Every replay is done by the program's own `eval replay`.
//
//	quality [-binary FILE] [-work FOLDER] [-write FILE] [-unfitted TEAM,...] TEAM=MIRROR...
//
// Projects that share reviewers must be given as one team.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/measure/replay"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// fittedFifths are the parts of a history that are replayed for fitting, counted back from the newest, which is 0.
// That one is only ever scored.
var fittedFifths = []int{1, 2}

var (
	binary   = flag.String("binary", "bin/ragrev-lsp", "the program to measure")
	work     = flag.String("work", ".quality", "the `folder` for memories and fitted weights")
	write    = flag.String("write", "", "write the weights fitted on all teams to this `file`")
	unfitted = flag.String("unfitted", "", "`teams` that are scored and never fitted on, separated by commas")
)

// A team is some projects that share reviewers.
type team struct {
	name     string
	stores   []string
	examples []example
	reports  []*replay.Report
}

func main() {
	flag.Parse()
	if err := run(context.Background(), flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	teams, err := learn(ctx, args)
	if err != nil {
		return err
	}
	for _, t := range teams {
		if !slices.Contains(strings.Split(*unfitted, ","), t.name) {
			if err := t.collect(ctx); err != nil {
				return err
			}
		}
	}
	for _, t := range teams {
		weights := filepath.Join(*work, "without-"+t.name+".json")
		if err := fitTo(weights, teams, t); err != nil {
			return err
		}
		for _, dir := range t.stores {
			report, err := evalReplay(ctx, dir, "--ranker", weights)
			if err != nil {
				return err
			}
			t.reports = append(t.reports, report)
		}
	}
	fmt.Print(table(teams))
	if *write == "" {
		return nil
	}
	return fitTo(*write, teams, nil)
}

// learn brings a memory of each mirror up to date.
func learn(ctx context.Context, args []string) (teams []*team, _ error) {
	for _, arg := range args {
		name, mirror, ok := strings.Cut(arg, "=")
		if !ok {
			return nil, fmt.Errorf("%q is not TEAM=MIRROR", arg)
		}
		i := slices.IndexFunc(teams, func(t *team) bool { return t.name == name })
		if i < 0 {
			i, teams = len(teams), append(teams, &team{name: name})
		}
		dir := filepath.Join(*work, name+"-"+thread.NewKey(mirror)[:6])
		if _, err := command(ctx, "learn", "--no-embed", "--store", dir, "--", mirror); err != nil {
			return nil, err
		}
		teams[i].stores = append(teams[i].stores, dir)
	}
	if len(teams) < 2 {
		return nil, errors.New("name at least two teams, each as TEAM=MIRROR")
	}
	return teams, nil
}

// collect replays the fitted fifths of a team's histories.
func (t *team) collect(ctx context.Context) error {
	var findings []replay.Verdict
	for _, dir := range t.stores {
		dates, err := threadDates(ctx, dir)
		if err != nil {
			return err
		}
		for _, fifth := range fittedFifths {
			since, until := dates[len(dates)*(fifth+1)/5], dates[len(dates)*fifth/5]
			report, err := evalReplay(ctx, dir, "--since", since.Format(time.DateOnly), "--until", until.Format(time.DateOnly))
			if err != nil {
				return err
			}
			findings = append(findings, report.Findings...)
		}
	}
	t.examples = examplesOf(findings)
	return nil
}

// threadDates returns those of a memory's threads, newest first.
func threadDates(ctx context.Context, dir string) (dates []time.Time, _ error) {
	s, err := store.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	for t, err := range s.Recent(ctx) {
		if err != nil {
			return nil, err
		}
		dates = append(dates, t.Date.UTC())
	}
	if len(dates) == 0 {
		return nil, fmt.Errorf("%s has no threads", dir)
	}
	return dates, nil
}

// fitTo writes the weights that are fitted on all teams but one, which may be nil.
func fitTo(path string, teams []*team, leftOut *team) error {
	var examples []example
	for _, t := range teams {
		if t != leftOut {
			examples = append(examples, t.examples...)
		}
	}
	if len(examples) == 0 {
		return fmt.Errorf("there are no findings to fit %s on", path)
	}
	data, err := json.MarshalIndent(fit(examples), "", "  ")
	if err != nil {
		return err
	}
	if _, err := rank.Parse(data); err != nil {
		return fmt.Errorf("%s is of another version: %w", *binary, err)
	}
	return os.WriteFile(path, append(data, '\n'), 0o644)
}

func evalReplay(ctx context.Context, dir string, flags ...string) (*replay.Report, error) {
	out, err := command(ctx, append([]string{"eval", "replay", "--all", "--format", "json", "--store", dir}, flags...)...)
	if err != nil {
		return nil, err
	}
	report := &replay.Report{}
	return report, json.Unmarshal(out, report)
}

func command(ctx context.Context, args ...string) ([]byte, error) {
	log.Println(strings.Join(args, " "))
	cmd := exec.CommandContext(ctx, *binary, args...)
	cmd.Stderr = os.Stderr
	return cmd.Output()
}
