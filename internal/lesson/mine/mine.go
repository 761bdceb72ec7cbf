// Package mine learns lessons from a review history. It finds the edits that
// answered comments, groups those that are alike and whose comments agree,
// counts how often the same code passed review, and learns the guards that tell
// the two apart. docs/lessons.md has the method and its terms. It does not know
// where a history is kept, and leaves the weighing of evidence to package rank.
package mine

import (
	"context"
	"iter"
	"math"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
)

const (
	// minChanges is how many changes must have been asked for the same thing.
	minChanges = 3
	// minEdited is how many of those must show the edit itself.
	minEdited = 2
	// halfLife is the age at which evidence counts half.
	halfLife = 2 * 365 * 24 * time.Hour
	// maxThreads bounds the work on a very large history, to its newest threads.
	maxThreads = 30_000
)

// A History is what lessons are learned from. It is used from several goroutines.
type History interface {
	// Recent returns the threads, newest first. They need not have their files.
	Recent(ctx context.Context) iter.Seq2[*thread.Thread, error]
	// Whole returns a thread with its files, or nil.
	Whole(ctx context.Context, id int64) (*thread.Thread, error)
	Changes(ctx context.Context) ([]thread.Change, error)
	Added(ctx context.Context, change int64) ([]*thread.Addition, error)
}

// Options says how to learn.
type Options struct {
	// These each leave out one part of the method, to measure what it adds.
	NoGuards, NoCounterEvidence, NoRecency bool

	// Known lessons need only be asked for. They also lend their category, their reason and their
	// keys of @SuppressWarnings to a learned one that asks the same of the same code.
	Known []*lesson.Lesson
	// Ranker is nil for the usual one.
	Ranker   rank.Model
	Reporter progress.Reporter
}

type miner struct {
	Options
	history  History
	known    *lesson.Set
	points   []*knownPoint
	wordings wordings

	// now is the date of the newest thread. sampleScale makes the weights of sampled changes relative to it.
	now         time.Time
	sampleScale float64
	comments    []*comment // newest first
	words       *vocabulary
	pathFacts   []facts.Fact
}

func newMiner(history History, opts Options) *miner {
	m := &miner{Options: opts, history: history, known: lesson.NewSet(opts.Known), sampleScale: 1}
	m.points = knownPoints(opts.Known, &m.wordings)
	if m.Reporter == nil {
		m.Reporter = progress.Discard
	}
	if m.Ranker == nil {
		m.Ranker = rank.Fitted()
	}
	return m
}

// Learn returns the lessons of a team's reviews. The same history gives the same lessons.
//
// It learns twice from one reading of the history: from all of it, and as it would have before the
// newest comments. How well those earlier lessons foresaw the rest calibrates the ranker.
func Learn(ctx context.Context, history History, opts Options) (*lesson.Collection, error) {
	m := newMiner(history, opts)
	threads, err := newestThreads(ctx, history)
	if err != nil {
		return nil, err
	}
	if err := m.readComments(ctx, threads); err != nil {
		return nil, err
	}
	var former []*candidate
	candidates, earlier := m.findCandidates(), m.earlier()
	if earlier != nil {
		former = earlier.findCandidates()
	}
	m.releaseReadings(slices.Concat(candidates, former))
	if err := m.describeAsks(ctx, slices.Concat(candidates, former)); err != nil {
		return nil, err
	}
	candidates, former = m.stillPossible(candidates), earlier.stillPossible(former)
	if err := m.sampleSites(ctx, tabulate(slices.Concat(candidates, former))); err != nil {
		return nil, err
	}
	calibration, byID := rank.Uncalibrated, map[string]*candidate{}
	for _, c := range candidates {
		byID[c.ID] = c
	}
	if earlier != nil {
		for _, c := range former {
			c.holdBack(earlier.now, byID[c.ID])
		}
		former, err := earlier.learnFrom(ctx, former)
		if err != nil {
			return nil, err
		}
		calibration = earlier.calibrate(former)
	}
	candidates, err = m.learnFrom(ctx, candidates)
	if err != nil {
		return nil, err
	}
	return m.conclude(candidates, calibration), nil
}

// learnFrom gives the candidates their rules, and returns those that are worth keeping.
func (m *miner) learnFrom(ctx context.Context, candidates []*candidate) ([]*candidate, error) {
	if err := inParallel(ctx, len(candidates), func(i int) error {
		m.learnRules(candidates[i])
		m.finishRules(candidates[i])
		return nil
	}); err != nil {
		return nil, err
	}
	return m.compare(slices.DeleteFunc(candidates, func(c *candidate) bool { return len(c.leaves) == 0 })), nil
}

// hasSupport reports whether some evidence makes a lesson. A change that made the edit unasked counts as half a
// request. A known point has been taught already, so any evidence will do to weigh it.
func (m *miner) hasSupport(c *candidate, g group) bool {
	asked := countChanges(g.asks)
	if c.point != nil {
		return asked > 0 || len(g.passed) > 0
	}
	return asked >= minEdited && asked+countUnasked(g)/2 >= m.requiredChanges()
}

// recencyWeight says how much evidence of a date counts.
func (m *miner) recencyWeight(date time.Time) float64 {
	if m.NoRecency || date.IsZero() {
		return 1
	}
	return math.Exp2(-float64(max(m.now.Sub(date), 0)) / float64(halfLife))
}

// mildRecencyWeight is a recencyWeight that falls a quarter as fast.
func (m *miner) mildRecencyWeight(date time.Time) float64 {
	return math.Pow(m.recencyWeight(date), 0.25)
}

func inParallel(ctx context.Context, n int, job func(i int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error { return job(i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
