package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"
	"go.lsp.dev/protocol"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

const (
	// maxLensMethods bounds the searches that opening a generated file can cost.
	maxLensMethods = 500
	// lensBudget is the time after which the lenses found so far are shown, and
	// the editor is told to ask again for the rest.
	lensBudget = 500 * time.Millisecond
)

func (s *server) codeLens(params *protocol.CodeLensParams) (answer, error) {
	snap := s.snapshotOf(params.TextDocument.URI)
	if snap == nil || !snap.settings.codeLens {
		return nil, nil
	}
	return about(snap, func(ctx context.Context, a *analysis) (any, error) { return s.lenses(ctx, a) }), nil
}

func (s *server) lenses(ctx context.Context, a *analysis) ([]protocol.CodeLens, error) {
	current, canDraft := s.methodAtCursor(a), s.generatorProblem() == nil
	methods, urgency := a.methods(), map[*javaparse.Member]int{}
	for _, m := range methods {
		urgency[m] = slices.Index([]bool{m == current, a.isChanged(m), true}, true)
	}
	slices.SortStableFunc(methods, func(x, y *javaparse.Member) int { return cmp.Compare(urgency[x], urgency[y]) })

	lenses, start := []protocol.CodeLens{}, time.Now()
	for _, m := range methods[:min(len(methods), maxLensMethods)] {
		if s.client.can.refreshLenses && time.Since(start) > lensBudget {
			s.client.refreshLenses()
			break
		}
		precedents, err := a.precedents(ctx, m)
		if err != nil {
			return nil, err
		}
		name := a.file.NameSpan(m)
		target := arguments{URI: string(a.doc.uri), Position: new(s.client.position(a.lines, name.Start))}
		add := func(title, command string) {
			line := a.lines.Trimmed(a.lines.Line(name.Start))
			lenses = append(lenses, protocol.CodeLens{Range: s.client.rangeOf(a.lines, line), Command: target.command(title, command)})
		}
		for _, title := range precedentTitles(precedents) {
			add(title, commandShowEvidence)
		}
		if m == current && len(precedents) == 0 {
			if lessons := len(a.lessonsIn(text.Span(m.Span))); lessons > 0 {
				add(english.Plural(lessons, "lesson", ""), commandShowEvidence)
			}
		}
		switch title := s.draftTitle(a, m); {
		case title != "":
			add(title, commandReviewMethod)
		case canDraft && (m == current || len(precedents) > 0):
			add("Draft a review", commandReviewMethod)
		}
	}
	slices.SortStableFunc(lenses, func(x, y protocol.CodeLens) int { return cmp.Compare(x.Range.Start.Line, y.Range.Start.Line) })
	return lenses, nil
}

// precedentTitles counts the comments on other code apart from the method's history.
func precedentTitles(precedents []review.Finding) (titles []string) {
	own := 0
	for _, f := range precedents {
		if f.SameMethod {
			own++
		}
	}
	if similar := len(precedents) - own; similar > 0 {
		titles = append(titles, english.Plural(similar, "similar review", ""))
	}
	if own > 0 {
		titles = append(titles, english.Plural(own, "past review", "")+" of this method")
	}
	return titles
}

// draftTitle says how a method's draft stands, or is empty if there is none.
func (s *server) draftTitle(a *analysis, m *javaparse.Member) string {
	s.mu.Lock()
	isInMaking := len(a.doc.drafts) > 0 && a.doc.drafts[memberKey(a.file, m)] != nil
	s.mu.Unlock()
	if isInMaking {
		return "Drafting…"
	}
	if _, isAnswered := a.comments.of(a.file, m); !isAnswered {
		return ""
	}
	comments := a.comments.on(a.engine, a.file, m)
	switch len(comments) {
	case 0:
		return "Draft: nothing to add"
	case 1:
		return notice(text.OneLine(labelled(&comments[0]), 100))
	}
	return fmt.Sprintf("%s (and %d more)", notice(text.OneLine(labelled(&comments[0]), 85)), len(comments)-1)
}
