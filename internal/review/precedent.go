package review

import (
	"context"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/memory/precedent"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// maxPrecedents is the most comments on other code that a member gets.
const maxPrecedents = 3

// Precedents returns the past comments on other code that apply to a member, the surest first, and
// then its history. It uses no model. The caller leaves out those that IsToldBy the findings that it shows.
func (e *Engine) Precedents(ctx context.Context, doc *Document, m *javaparse.Member) ([]Finding, error) {
	findings, err := e.precedents(ctx, doc, m, Scope{})
	isOnOtherCode := func(f Finding) bool { return !f.SameMethod }
	if err != nil || !slices.ContainsFunc(findings, isOnOtherCode) || len(e.dismissals().All)+len(e.rules().Mute) == 0 {
		return findings, err
	}
	// What the user silenced as a lesson must not come back as one of its comments.
	checked, err := e.Check(ctx, doc, Scope{Spans: []text.Span{{Start: m.Doc.Start, End: m.End}}, Dismissed: true, Named: true, SkipFixes: true})
	lessons := slices.DeleteFunc(checked, func(f Finding) bool { return f.Kind != Lesson })
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.IsToldBy(lessons) }), err
}

func (e *Engine) precedents(ctx context.Context, doc *Document, m *javaparse.Member, scope Scope) ([]Finding, error) {
	defer e.acquireIndex(ctx)()
	if e.team == nil || !e.isSearchable(doc, m) {
		return nil, nil
	}
	p, err := e.history(ctx, doc, m)
	if err != nil {
		return nil, err
	}
	applying, err := e.applying(ctx, doc, m, p)
	if err != nil {
		return nil, err
	}

	var findings []Finding
	suppressor := e.suppressor(doc, scope)
	for i, n := range slices.Concat(applying, p.current, p.outdated) {
		f := e.precedentFinding(doc, m, n)
		f.Outdated, f.Dismissed = i >= len(applying)+len(p.current), suppressor.dismissed(f.request, nil, f.location)
		line := doc.Lines.Line(f.Span.Start)
		isLeftOut := !n.sameMethod && (len(findings) >= maxPrecedents && !scope.unlimited || suppressor.ignored(line, line))
		if !isLeftOut && (!f.Dismissed || scope.Dismissed) {
			findings = append(findings, f)
		}
	}
	return findings, nil
}

// applying returns the threads, outside a member's history, whose comment can be said of it. It must be called with the team's index acquired.
func (e *Engine) applying(ctx context.Context, doc *Document, m *javaparse.Member, p past) ([]neighbour, error) {
	model, err := e.team.Precedents()
	if err != nil || m.Kind == javaparse.Type { // a type's members get their own
		return p.onCopies, err
	}
	own := map[int64]bool{}
	for _, n := range slices.Concat(p.current, p.outdated) {
		own[n.ID] = true
	}
	found := slices.Clone(p.onCopies)
	for _, match := range model.Matches(doc.text(text.Span{Start: m.Doc.Start, End: m.End}), func(id int64) bool { return own[id] }) {
		t, err := e.team.Thread(ctx, match.ID)
		if err != nil {
			return nil, err
		} else if t != nil {
			span := text.Span{Start: m.Doc.Start + match.Span.Start, End: m.Doc.Start + match.Span.End}
			found = append(found, neighbour{Thread: t, span: span, similarity: match.Similarity, changes: match.Changes})
		}
	}
	return found, nil
}

// retrieved returns up to k threads that the trained retriever finds for a member, and that mean something
// away from their review. It must be called with the team's index acquired.
func (e *Engine) retrieved(ctx context.Context, doc *Document, m *javaparse.Member, k int) (found []neighbour, _ error) {
	model, err := e.team.Precedents()
	if err != nil {
		return nil, err
	}
	for _, hit := range model.Search(doc.code(m), Candidates) {
		if hit.Similarity < minRelated || len(found) == k {
			continue
		}
		t, err := e.team.Thread(ctx, hit.ID)
		if err != nil {
			return nil, err
		} else if t != nil && len(strings.Fields(t.Comment)) > 3 && precedent.StandsAlone(t.Comment) {
			found = append(found, neighbour{Thread: t, similarity: hit.Similarity})
		}
	}
	return found, nil
}

func (e *Engine) precedentFinding(doc *Document, m *javaparse.Member, n neighbour) Finding {
	lead := "On similar code: "
	if n.sameMethod {
		lead = "On this method: "
	}
	return Finding{
		ID:   findingID(Precedent, n.Key, m.Name),
		Kind: Precedent, Category: lesson.CategoryOf(n.Comment), Severity: Hint, Confidence: rank.Confidence(e.team.Calibration, rank.PrecedentLogOdds(n.similarity)),
		Span: doc.firstLine(n.span), Method: m.Name, Message: text.OneLine(lead+gist(n.Comment), maxMessage),
		Evidence: []Evidence{NewEvidence(n.Thread)}, Changes: n.changes, Similarity: n.similarity, SameMethod: n.sameMethod,
		request: precedentRequest(n.Thread), location: suppress.Location{Path: doc.Path, Member: m.Name},
	}
}

// gist returns a comment's words or, if it is only a suggestion, the suggested code.
func gist(comment string) string {
	prose, suggestion := thread.CutSuggestion(comment)
	switch {
	case prose != "" || suggestion == nil:
		return prose
	case strings.TrimSpace(suggestion.Code) == "":
		return "Suggested removing this."
	}
	return "Suggested: " + suggestion.Code
}
