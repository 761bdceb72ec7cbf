package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// A snapshot is one version of a document under one set of settings and comments. It never changes.
type snapshot struct {
	doc      *document
	version  int32
	lines    *text.Lines
	settings settings
	comments *fileComments
	// ctx ends at the next edit.
	ctx    context.Context
	cancel context.CancelFunc
	// analyse does its work once, for whoever asks first.
	analyse func() (*analysis, error)
}

// An analysis is a snapshot, parsed and checked.
type analysis struct {
	*snapshot
	*place
	file *review.Document
	// changed is nil if all of the file is new.
	changed []text.Span
	// findings have no fixes, which take far longer to check and are seldom wanted. Those of withFixes have.
	findings  []review.Finding
	withFixes func() (*analysis, error)
	// asked are the comments of a model's that are underlined too.
	asked []review.Finding
}

// replaceLocked gives a document new text, and reviews it unless more follows within the delay.
func (s *server) replaceLocked(d *document, version int32, lines *text.Lines, delay time.Duration) {
	if d.current != nil {
		d.current.cancel()
	}
	next := snapshot{doc: d, version: version, lines: lines}
	next.ctx, next.cancel = context.WithCancel(d.ctx)
	s.installLocked(&next, delay)
}

// reviewAgainLocked reviews the same text anew. Requests about it go on.
func (s *server) reviewAgainLocked(d *document) {
	next := *d.current
	s.installLocked(&next, 0)
}

func (s *server) installLocked(snap *snapshot, delay time.Duration) {
	d := snap.doc
	d.current, d.world, d.isSelfContained, snap.settings = snap, nil, false, s.settings
	snap.comments = s.comments[d.commentsKey()]
	place, named := d.place, d.whole
	snap.analyse = sync.OnceValues(func() (*analysis, error) { return s.analyse(snap, place, named) })
	s.after(snap.ctx, delay, func() { s.publish(snap) })
}

// refresh reviews every file again, after a change to anything but its text.
func (s *server) refresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refreshLocked()
}

func (s *server) refreshLocked() {
	s.spawn(func() { s.logError("rewriting the page of lessons", s.rewriteLessons(s.ctx)) })
	for _, d := range s.documents {
		s.checkPlaceLocked(d)
		s.reviewAgainLocked(d)
	}
	s.generation++
	for root := range s.changes {
		if s.projects[root] == nil {
			s.spawn(func() { s.reopen(root) })
		}
	}
	for _, p := range s.projects {
		p.askForSurvey()
	}
	if len(s.documents) > 0 {
		s.client.refreshLenses()
	} else {
		s.client.changed()
	}
}

// analyse checks a snapshot. Named says that the user asked for this very file, all of it.
func (s *server) analyse(snap *snapshot, locate func() (*place, error), named bool) (_ *analysis, err error) {
	a := &analysis{snapshot: snap}
	if a.place, err = locate(); err != nil {
		return nil, err
	}
	if a.file, err = review.NewDocument(a.path, snap.lines.Content()); err != nil {
		return nil, fmt.Errorf("%s is not reviewed: %w", a.path, err)
	}
	a.file.World = a.engine.World(snap.ctx, a.path)
	change, err := a.past.Change(snap.lines)
	if a.changed = change.Spans; err != nil {
		s.warnOfWholeFiles(fmt.Errorf("%s: %w", a.path, err))
	} else if a.isInWorkTree() {
		a.file.Old = cmp.Or(change.Old, new(""))
	}
	scope := review.Scope{Spans: a.changed, Dropped: change.Dropped, MinConfidence: snap.settings.threshold(), Named: named, Recall: &snap.doc.recall}
	if named || snap.settings.scope == scopeFile {
		scope.Spans = nil
	}
	a.withFixes = sync.OnceValues(func() (_ *analysis, err error) {
		fixed := *a
		if len(a.findings) > 0 {
			fixed.findings, err = a.engine.Check(snap.ctx, a.file, scope)
		}
		return &fixed, err
	})
	if quick := scope; !a.leftOut || named {
		quick.SkipFixes = true
		if a.findings, err = a.engine.Check(snap.ctx, a.file, quick); err != nil {
			return nil, err
		}
	}
	a.asked = snap.comments.askedFor(a.engine, a.file, a.findings)
	return a, nil
}

// about returns the answer to a request that the editor makes by itself. Such a
// request fails quietly: publish has told the user what is wrong.
func about(snap *snapshot, work func(context.Context, *analysis) (any, error)) answer {
	if snap == nil {
		return nil
	}
	return func(ctx context.Context) (result any, err error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(snap.ctx, cancel)()
		if a, failure := snap.analyse(); failure == nil {
			result, err = work(ctx, a)
		} else if errors.Is(failure, context.Canceled) {
			err = failure
		}
		if err != nil && snap.ctx.Err() != nil {
			return nil, protocol.ErrContentModified
		}
		return result, err
	}
}

// withFixesIn returns withFixes if anything is underlined in a span, and otherwise the analysis itself.
func (a *analysis) withFixesIn(span text.Span) (*analysis, error) {
	if len(a.findingsAt(func(place text.Span) bool { return touches(place, span) })) > 0 {
		return a.withFixes()
	}
	return a, nil
}

// methodAt returns the innermost method at an offset, or else on its line, or nil.
func (a *analysis) methodAt(offset int) *javaparse.Member {
	for _, m := range []*javaparse.Member{a.file.File.MemberAt(offset), a.file.MemberOn(a.lines.Line(offset))} {
		for ; m != nil; m = m.Parent {
			if m.IsMethod() {
				return m
			}
		}
	}
	return nil
}

func (a *analysis) isChanged(m *javaparse.Member) bool {
	return text.Touches(a.changed, text.Span{Start: m.Start + 1, End: m.End})
}

// methodKey is what a method's precedents depend on in its file. They
// are kept by it, with spans from the method's start, and so move with the method.
func (a *analysis) methodKey(m *javaparse.Member) string {
	return m.QualifiedName() + "\n" + a.lines.Content()[m.Doc.Start:m.End]
}

func shifted(f review.Finding, by int) review.Finding {
	f.Span = text.Span{Start: f.Span.Start + by, End: f.Span.End + by}
	return f
}
