package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/lesson/mine"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// Options says what to learn from, and how.
type Options struct {
	// Since is the first day that is replayed. If it is zero, the newest fifth of the threads is.
	Since time.Time
	// Until, if not zero, is the first day that is not.
	Until time.Time
	// Last, if not 0, is how many of the threads before that day are learned.
	Last      int
	NoStarter bool
	Mine      mine.Options
}

// A reviewed is a change as it was first commented on.
type reviewed struct {
	thread.Change
	threads []*thread.Thread
}

// Replay learns from the older part of a store's history, reviews each later
// change as it was first reviewed, and compares that with what happened.
func Replay(ctx context.Context, s *store.Store, opts Options) (*Report, error) {
	threads, since, err := split(ctx, s, opts.Since)
	if err != nil {
		return nil, err
	}
	cases, err := laterChanges(ctx, s, threads, since)
	if err != nil {
		return nil, err
	}
	cases = slices.DeleteFunc(cases, func(c reviewed) bool { return !thread.Known(c.Date, opts.Until) })
	if len(cases) == 0 {
		return nil, fmt.Errorf("no commented change was first reviewed from %s until %s", since.Format(time.DateOnly), opts.Until.Format(time.DateOnly))
	}
	history := newPast(s, threads, since, opts.Last)
	engine, err := history.open(ctx, review.Options{NoStarter: opts.NoStarter}, opts.Mine)
	if err != nil {
		return nil, err
	}
	defer engine.Close()

	task := cmp.Or(opts.Mine.Reporter, progress.Discard).Start("Replaying changes", int64(len(cases)), progress.Items)
	defer task.Done()
	j := newJudge(threads)
	var verdicts []Verdict
	for _, c := range cases {
		more, err := replay(ctx, s, engine, j, c)
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, more...)
		task.Add(1)
	}
	report := newReport(since, len(history.threads), len(cases), verdicts)
	report.Chance = j.chance.share()
	return report, nil
}

// split returns the dated threads, newest first, and the first day of the later part.
func split(ctx context.Context, s *store.Store, since time.Time) ([]*thread.Thread, time.Time, error) {
	var threads []*thread.Thread
	for t, err := range s.Recent(ctx) {
		if err != nil {
			return nil, since, err
		}
		if !t.Date.IsZero() {
			threads = append(threads, t)
		}
	}
	if len(threads) == 0 {
		return nil, since, errors.New("the memory has no thread with a date, so it cannot be split by time")
	}
	if since.IsZero() {
		since = threads[len(threads)/5].Date.UTC().Truncate(24 * time.Hour)
	}
	return threads, since, nil
}

var errNoChanges = errors.New("a replay needs a history learned from a forge or from git")

// laterChanges returns the changes that were first reviewed from some day on, and drew a comment.
func laterChanges(ctx context.Context, s *store.Store, threads []*thread.Thread, since time.Time) ([]reviewed, error) {
	changes, err := s.Changes(ctx)
	if err != nil {
		return nil, err
	}
	byChange := map[string][]*thread.Thread{}
	for _, t := range threads {
		byChange[t.Change] = append(byChange[t.Change], t)
	}
	var cases []reviewed
	for _, c := range changes {
		if on := byChange[c.Name]; len(on) > 0 && !c.Date.Before(since) && !on[len(on)-1].Date.Before(since) {
			cases = append(cases, reviewed{c, on})
		}
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("no commented change from %s on has its code in the memory; %w", since.Format(time.DateOnly), errNoChanges)
	}
	slices.SortStableFunc(cases, func(a, b reviewed) int { return a.Date.Compare(b.Date) })
	return cases, nil
}

// read returns a change's code, and its threads with their files.
func (c reviewed) read(ctx context.Context, s *store.Store) (additions []*thread.Addition, comments []*thread.Thread, err error) {
	for _, t := range c.threads {
		whole, err := s.Whole(ctx, t.ID)
		if err != nil {
			return nil, nil, err
		} else if whole != nil {
			comments = append(comments, whole)
		}
	}
	additions, err = s.Added(ctx, c.ID)
	return additions, comments, err
}

// firstReviewed returns a file and its added lines, unless it is the merged version or is past a limit, as it would have been then.
func firstReviewed(a *thread.Addition) (doc *review.Document, spans []text.Span, ok bool) {
	if a.Merged {
		return nil, nil, false
	}
	doc, err := review.NewDocument(a.Path, a.File)
	if err != nil {
		return nil, nil, false
	}
	doc.World, spans = a.World.World(a.Path), []text.Span{}
	for _, run := range a.Lines {
		if run[0] >= 1 && run[0] <= run[1] && run[1] <= doc.Lines.Count() {
			spans = append(spans, text.Span{Start: doc.Lines.Span(run[0] - 1).Start, End: doc.Lines.Span(run[1] - 1).End})
		}
	}
	return doc, spans, true
}

func replay(ctx context.Context, s *store.Store, engine *review.Engine, j *judge, c reviewed) ([]Verdict, error) {
	additions, comments, err := c.read(ctx, s)
	if err != nil {
		return nil, err
	}
	var verdicts []Verdict
	echoes := review.Echoes{}
	for _, a := range additions {
		doc, spans, ok := firstReviewed(a)
		if !ok {
			continue
		}
		findings, err := engine.Check(ctx, doc, review.Scope{Spans: spans, MinConfidence: new(0.0)})
		if err != nil {
			return nil, err
		}
		echoes.Mark(findings)
		fate := newFate(doc, additions)
		for _, f := range findings {
			verdicts = append(verdicts, j.judge(c, comments, fate, doc, f))
		}
		if c.Merged {
			j.chance.add(c.Name, doc, a, fate)
		}
	}
	return verdicts, nil
}
