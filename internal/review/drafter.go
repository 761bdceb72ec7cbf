package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/ragrev/ragrev-lsp/internal/base/chat"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/review/brief"
	"github.com/ragrev/ragrev-lsp/internal/review/choose"
	"github.com/ragrev/ragrev-lsp/internal/review/vet"
)

// MaxDrafts is how many subjects a model is asked about in one review, unless the user says otherwise.
const MaxDrafts = 40

// A Drafter gets one generator's checked comments on the subjects of one review. It may be used from several goroutines.
type Drafter struct {
	engine    *Engine
	generator Generator
	// Messages are those of the change's commits, the newest first.
	Messages []string
	// Most is how many subjects Offer keeps for Run.
	Most int
	// WithDismissed keeps the comments that are silenced, last and marked as Dismissed, for a front in which that can be undone.
	WithDismissed bool

	mu    sync.Mutex
	queue []queued
	tally DraftTally
}

type queued struct {
	Subject
	weight int
	// briefs are those of the subjects that it is asked about with, and index is its place among them.
	briefs *briefSet
	index  int
}

// A DraftTally counts what became of a review's subjects.
type DraftTally struct {
	// Answered subjects were asked about in this review. Failed ones got no answer, and Unasked ones were past the cap.
	Answered, Failed, Unasked int
	// Cause is why the first failed.
	Cause error
	// Faults are those of the new comments that the check dropped.
	Faults []vet.Fault
}

// Generator returns the one that the user's settings choose.
func (e *Engine) Generator() (Generator, error) {
	if e.opts.Models == nil {
		return nil, errors.New("drafts are turned off")
	}
	return e.opts.Models.Generator()
}

// NewDrafter asks nothing yet.
func (e *Engine) NewDrafter(generator Generator) *Drafter {
	return &Drafter{engine: e, generator: generator, Most: MaxDrafts}
}

// key names the answer on a subject. It leaves out what a brief has besides the subject, so
// that an edit elsewhere, or the next `learn`, does not change the comments on unchanged code.
func (d *Drafter) key(ctx context.Context, s Subject) string {
	identity := d.generator.Name()
	if versioned, ok := d.generator.(interface{ ID() string }); ok {
		identity = versioned.ID()
	}
	if _, chooses := d.generator.(choose.Model); chooses {
		identity += choose.Identity()
	}
	return thread.NewKey(identity, brief.Request("").System, d.engine.codeOf(ctx, s).Identity())
}

// Known returns a subject's comments if the generator has answered on this code before. It asks no model.
func (d *Drafter) Known(ctx context.Context, s Subject) (findings []Finding, isKnown bool, err error) {
	var a answer
	if !d.engine.drafts.read(d.key(ctx, s), &a) || !d.engine.isCurrent(ctx, &a, s.Doc) {
		return nil, false, nil
	}
	findings, _, err = d.check(ctx, s, &a)
	return findings, true, err
}

// Draft returns a subject's comments, the best first, and asks the generator unless they are known.
func (d *Drafter) Draft(ctx context.Context, s Subject) ([]Finding, error) {
	return d.draft(ctx, alone(s))
}

func (d *Drafter) draft(ctx context.Context, next queued) ([]Finding, error) {
	s := next.Subject
	if findings, isKnown, err := d.Known(ctx, s); isKnown || err != nil {
		return findings, err
	}
	a, err := d.ask(ctx, next)
	var findings []Finding
	var faults []vet.Fault
	if err == nil {
		a.FirstLine = s.firstLine()
		d.engine.drafts.write(d.engine, d.key(ctx, s), a)
		findings, faults, err = d.check(ctx, s, a)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil:
		d.tally.Answered, d.tally.Faults = d.tally.Answered+1, append(d.tally.Faults, faults...)
	default:
		if d.tally.Failed++; d.tally.Cause == nil || IsPassing(d.tally.Cause) && !IsPassing(err) {
			d.tally.Cause = err
		}
	}
	return findings, err
}

func (d *Drafter) check(ctx context.Context, s Subject, a *answer) ([]Finding, []vet.Fault, error) {
	findings, faults, err := d.engine.check(ctx, s, a, d.generator.Name())
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Dismissed && !d.WithDismissed }), faults, err
}

// IsPassing reports whether a failure says nothing of how the next subject will fare.
func IsPassing(err error) bool {
	return errors.Is(err, brief.ErrUnreadable) || errors.Is(err, brief.ErrNoRoom) || errors.Is(err, chat.ErrTooLong)
}

func (d *Drafter) ask(ctx context.Context, s queued) (*answer, error) {
	switch generator := d.generator.(type) {
	case chat.Model:
		return d.askWithBrief(ctx, generator, s)
	case choose.Model:
		return askToChoose(ctx, generator, s.Subject)
	case PaperModel:
		return d.engine.askAsInPaper(ctx, generator, s.Subject)
	}
	return nil, fmt.Errorf("%s cannot draft", d.generator.Name())
}

// Offer returns a subject's comments if they are known, and otherwise keeps it for Run. Past the cap, the least changed is let go.
func (d *Drafter) Offer(ctx context.Context, s Subject) (findings []Finding, isKnown bool, err error) {
	if findings, isKnown, err = d.Known(ctx, s); isKnown || err != nil {
		return findings, isKnown, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	offered := alone(s)
	at, _ := slices.BinarySearchFunc(d.queue, offered, func(a, b queued) int {
		return cmp.Or(b.weight-a.weight, strings.Compare(a.Doc.Path, b.Doc.Path), byStart(a.Members[0], b.Members[0]))
	})
	if d.queue = slices.Insert(d.queue, at, offered); len(d.queue) > d.Most {
		d.queue = slices.Delete(d.queue, d.Most, len(d.queue))
		d.tally.Unasked++
	}
	return nil, false, nil
}

// Run asks about the subjects that Offer kept, the most changed first, and several at once or else a file at a time. It calls
// ready, one call at a time, as each is answered. It gives up on a model that is dead or too slow. Its only error is that of ctx; Problem tells of the rest.
func (d *Drafter) Run(ctx context.Context, reporter progress.Reporter, ready func(Subject, []Finding)) error {
	d.mu.Lock()
	queue := d.queue
	d.queue = nil
	d.mu.Unlock()
	if len(queue) == 0 {
		return ctx.Err()
	}
	task := reporter.Start("Asking "+d.generator.Name(), int64(len(queue)), progress.Items)
	defer task.Done()
	before := d.Tally()
	workers, running := errgroup.WithContext(ctx)
	workers.SetLimit(1)
	if model, ok := d.generator.(chat.Model); ok {
		if limits, err := model.Limits(ctx); err == nil { // the first draft meets the same error
			workers.SetLimit(max(limits.AtOnce, 1))
			if limits.AtOnce <= 1 {
				queue = byFile(queue)
			}
		}
	}
	var turn sync.Mutex
	for _, next := range queue {
		workers.Go(func() error {
			if running.Err() != nil {
				return nil
			}
			findings, err := d.draft(running, next)
			if task.Add(1); err != nil && IsPassing(err) {
				return nil
			} else if err == nil {
				turn.Lock()
				defer turn.Unlock()
				ready(next.Subject, findings)
			}
			return err
		})
	}
	if workers.Wait() != nil && ctx.Err() == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.tally.Failed = before.Failed + len(queue) - (d.tally.Answered - before.Answered)
	}
	return ctx.Err()
}

// Tally returns the counts so far.
func (d *Drafter) Tally() DraftTally {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.tally
}

// Problem says in one line what was left without comments or was dropped, and why. It is empty if nothing was.
func (t DraftTally) Problem() string {
	var parts []string
	switch {
	case t.Failed == 1 && t.Answered == 0:
		parts = append(parts, fmt.Sprintf("no draft: %v", t.Cause))
	case t.Failed > 0:
		parts = append(parts, fmt.Sprintf("no draft for %d of %d methods: %v", t.Failed, t.Failed+t.Answered, t.Cause))
	}
	if t.Unasked > 0 {
		parts = append(parts, fmt.Sprintf("the cap left out the %s with the least change, so review again to go on", english.Plural(t.Unasked, "method", "")))
	}
	if len(t.Faults) > 0 {
		var reasons []string
		for _, fault := range slices.Compact(slices.Sorted(slices.Values(t.Faults))) {
			reasons = append(reasons, string(fault))
		}
		parts = append(parts, fmt.Sprintf("the check dropped %s that %s", english.Plural(len(t.Faults), "generated comment", ""), english.OxfordWordSeries(reasons, "or")))
	}
	return strings.Join(parts, "; ")
}
