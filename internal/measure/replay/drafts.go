package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ragrev/ragrev-lsp/internal/base/chat"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/lesson/mine"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/brief"
)

// DraftOptions says which methods a generator is asked about.
type DraftOptions struct {
	// Since is the first day of the later changes. If it is zero, they are the newest fifth.
	Since time.Time
	// Sample is how many methods that drew a comment are drawn, from 1.
	Sample    int
	Generator review.Generator
	Reporter  progress.Reporter
}

// A Trial is what was said of one method: by its reviewers, by the generator, and by the nearest past comment.
type Trial struct {
	Change string `json:"change"`
	Path   string `json:"path"`
	Method string `json:"method"`
	// Reviewers is empty for a method that passed review.
	Reviewers []string `json:"reviewers"`
	// Drafts are those that the check let through, the best first. Same says of each that it has a reviewer's words, on whatever line.
	Drafts     []Verdict `json:"drafts"`
	Precedents []Verdict `json:"precedents"`
	// Failure says why the generator's answer could not be used, if it could not.
	Failure string  `json:"failure,omitempty"`
	Seconds float64 `json:"seconds"`

	tally review.DraftTally
}

// Drafts has a generator review methods of later changes as `review --draft` would have, knowing only the
// older history. If the generator stops answering, it returns a report on what was done, if anything was, with the error.
func Drafts(ctx context.Context, s *store.Store, opts DraftOptions) (*DraftReport, error) {
	threads, since, err := split(ctx, s, opts.Since)
	if err != nil {
		return nil, err
	}
	workers, running := errgroup.WithContext(ctx)
	workers.SetLimit(1)
	if model, ok := opts.Generator.(chat.Model); ok {
		limits, err := model.Limits(ctx) // before the mining, which a dead server should not cost
		if err != nil {
			return nil, err
		}
		workers.SetLimit(max(limits.AtOnce, 1))
	}
	reporter, history := cmp.Or(opts.Reporter, progress.Discard), newPast(s, threads, since, 0)
	engine, err := history.open(ctx, review.Options{}, mine.Options{Reporter: reporter})
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	methods, err := drawMethods(ctx, s, engine, threads, since, opts.Sample)
	if err != nil {
		return nil, err
	}

	task := reporter.Start("Asking "+opts.Generator.Name(), int64(len(methods)), progress.Items)
	defer task.Done()
	j, trials := newJudge(threads), make([]*Trial, len(methods))
	for i, m := range methods {
		workers.Go(func() (err error) {
			if running.Err() == nil {
				trials[i], err = try(running, engine, opts.Generator, j, m)
				task.Add(1)
			}
			return err
		})
	}
	err = workers.Wait()
	trials = slices.DeleteFunc(trials, func(t *Trial) bool { return t == nil })
	switch {
	case ctx.Err() != nil || len(trials) == 0:
		return nil, cmp.Or(ctx.Err(), err)
	case err != nil:
		err = fmt.Errorf("stopped after %d of %d methods: %w", len(trials), len(methods), err)
	}
	return newDraftReport(opts.Generator.Name(), since, len(history.threads), trials), err
}

// try counts a useless answer against the generator. Its error is one after which no other method would fare better.
func try(ctx context.Context, engine *review.Engine, generator review.Generator, j *judge, m method) (*Trial, error) {
	drafter, start := engine.NewDrafter(generator), time.Now()
	drafts, err := drafter.Draft(ctx, m.Subject)
	t := &Trial{
		Change: m.change.Name, Path: m.Doc.Path, Method: m.Name(), Reviewers: []string{},
		Drafts: j.judgeMethod(m, drafts), Seconds: time.Since(start).Round(time.Millisecond).Seconds(), tally: drafter.Tally(),
	}
	if err != nil && !review.IsPassing(err) {
		return nil, err
	} else if err != nil {
		t.Failure = err.Error()
	}
	for _, c := range m.comments {
		t.Reviewers = append(t.Reviewers, c.Comment)
	}
	precedents, err := engine.Precedents(ctx, m.Doc, m.Members[0])
	if err != nil {
		return nil, err
	}
	t.Precedents = j.judgeMethod(m, precedents[:min(len(precedents), brief.MaxComments)])
	return t, nil
}

// judgeMethod takes a point to be the same on any line of the method, since one request often fits several.
func (j *judge) judgeMethod(m method, findings []review.Finding) []Verdict {
	verdicts := []Verdict{}
	for _, f := range findings {
		v := j.judge(m.change, m.comments, newFate(m.Doc, m.additions), m.Doc, f)
		words := f.Message
		if f.Kind == review.Precedent {
			words = f.Evidence[0].Comment
		}
		v.Same = slices.ContainsFunc(m.comments, func(t *thread.Thread) bool { return j.same(words, t.Comment, v.Code) })
		verdicts = append(verdicts, v)
	}
	return verdicts
}
