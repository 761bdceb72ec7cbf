package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/memory/precedent"
	"github.com/ragrev/ragrev-lsp/internal/review/vet"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

// minCopySimilarity is the share of tokens that makes a member a near copy of another.
const minCopySimilarity = 0.6

// copies finds the lines that were commented on and then edited in a member much like the one that has them
// now. A line gets one at most, and none if it has a hit, which is then at least as sure as the copy.
func (e *Engine) copies(ctx context.Context, doc *Document, scope Scope, suppressor *suppressor, hits []hit) ([]Finding, error) {
	if e.team == nil {
		return nil, nil
	}
	hitsOn := map[int][]*hit{}
	for i, h := range hits {
		line := doc.Lines.Line(h.Span.Start)
		hitsOn[line] = append(hitsOn[line], &hits[i])
	}
	var findings []Finding
	seen := map[string]bool{}
	for line := range doc.Lines.Count() {
		span := doc.Lines.Trimmed(line)
		if !text.Touches(scope.Spans, span) {
			continue
		}
		f, err := e.surestCopy(ctx, doc, span)
		if err != nil {
			return nil, err
		} else if f == nil || seen[f.ID] {
			continue
		}
		if h := standInFor(f, hitsOn[line]); h != nil {
			h.confidence = max(h.confidence, f.Confidence)
			continue
		}
		f.Dismissed = suppressor.dismissed(f.request, nil, f.location)
		isSilenced := f.Dismissed && !scope.Dismissed || suppressor.ignored(line, line) || suppressor.baselined(f.ID)
		if f.Confidence >= scope.threshold() && !isSilenced {
			seen[f.ID], findings = true, append(findings, *f)
		}
	}
	return findings, nil
}

// standInFor returns the surest of a line's hits, unless it would be said only at a lower threshold than the copy.
func standInFor(nearCopy *Finding, hits []*hit) *hit {
	if len(hits) == 0 {
		return nil
	}
	surest := slices.MaxFunc(hits, func(a, b *hit) int { return cmp.Compare(a.confidence, b.confidence) })
	if surest.confidence < min(Threshold, nearCopy.Confidence) {
		return nil
	}
	return surest
}

// surestCopy returns nil if a line is no near copy.
func (e *Engine) surestCopy(ctx context.Context, doc *Document, line text.Span) (surest *Finding, _ error) {
	tokens := lex.Texts(lex.Code(doc.text(line)))
	for _, id := range e.team.OnLine(tokens) {
		t, err := e.team.Thread(ctx, id)
		if err != nil {
			return nil, err
		}
		if t == nil || !slices.Equal(index.FixedLine(t), tokens) {
			continue
		}
		if f, ok := e.copyFinding(doc, line, t); ok && (surest == nil || f.Confidence > surest.Confidence) {
			surest = &f
		}
	}
	return surest, nil
}

func (e *Engine) copyFinding(doc *Document, span text.Span, t *thread.Thread) (Finding, bool) {
	m := doc.File.MemberAt(span.Start)
	prose, _ := thread.CutSuggestion(t.Comment)
	if m == nil || len(strings.Fields(prose)) < 4 || !precedent.StandsAlone(prose) || vet.NamesOtherCode(prose, doc.File.Source, vet.Recommended(t)) {
		return Finding{}, false
	}
	here := lex.Texts(lex.Code(doc.code(m)))
	similarity := diff.Similarity(here, lex.Texts(lex.Code(t.Code)))
	if similarity < minCopySimilarity || diff.Similarity(here, lex.Texts(lex.Code(t.Revision.Code))) > similarity {
		return Finding{}, false
	}
	if len(here) < 25 {
		similarity -= 0.05 // so little is soon written twice, and says little of its purpose
	}
	return Finding{
		ID:   findingID(Precedent, t.Key, m.Name),
		Kind: Precedent, Category: lesson.CategoryOf(prose), Severity: Info, Confidence: rank.Confidence(e.team.Calibration, rank.FixedCopyLogOdds(similarity)),
		Span: span, Method: m.Name, Message: text.OneLine("On the same code before: "+prose, maxMessage),
		Evidence: []Evidence{NewEvidence(t)}, Similarity: similarity,
		request: precedentRequest(t), location: suppress.Location{Path: doc.Path, Member: m.Name},
	}, true
}
