package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/review/brief"
	"github.com/ragrev/ragrev-lsp/internal/review/vet"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// maxShots is how many exemplars an untuned model is offered. A tuned one takes as many as it was trained with.
const maxShots = 8

// askAsInPaper has a model comment on a subject's first member, given past comments on code like it.
func (e *Engine) askAsInPaper(ctx context.Context, generator PaperModel, subject Subject) (*answer, error) {
	doc, m := subject.Doc, subject.Members[0]
	neighbours, err := e.neighbours(ctx, doc, m)
	if err != nil {
		return nil, err
	}
	neighbours = slices.DeleteFunc(neighbours, func(n neighbour) bool { return !isGoodExemplar(n.Thread) })
	taught, err := e.lessonExemplars(ctx, doc, m)
	if err != nil {
		return nil, err
	}
	neighbours = slices.DeleteFunc(neighbours, func(n neighbour) bool {
		return slices.ContainsFunc(taught, func(other neighbour) bool { return other.Key == n.Key })
	})
	neighbours = append(taught, neighbours...)
	if !generator.Tuned() {
		neighbours = neighbours[:min(len(neighbours), maxShots)]
	}
	exemplars := make([]Exemplar, len(neighbours))
	for i, n := range neighbours {
		prose, _ := thread.CutSuggestion(n.Comment)
		exemplars[i] = Exemplar{Code: text.Dedent(n.Commented()), Comment: prose}
		if generator.Tuned() {
			exemplars[i].Code = n.Code
		}
	}
	code := text.Dedent(text.UnixLines(doc.Lines.Range(doc.Lines.Line(m.Start), doc.Lines.Line(max(m.Start, m.End-1)))))
	draft, err := generator.Generate(ctx, code, exemplars)
	if err != nil {
		return nil, err
	}
	known := []string{doc.File.Source}
	for _, used := range draft.Used {
		known = append(known, vet.Recommended(neighbours[used].Thread))
		if neighbours[used].starter {
			known = append(known, neighbours[used].Comment) // written to suit any code
		}
	}
	if vet.Objection(draft.Text, code, known...) != "" {
		return &answer{}, nil
	}

	a, span := &answer{}, doc.NameSpan(m)
	comment := brief.Comment{Text: draft.Text, NewNames: lex.Mentions(draft.Text)} // its names have just been checked
	for i, used := range draft.Used {
		n := neighbours[used]
		if i == 0 && n.similarity >= minRelated {
			span = n.span
		}
		comment.Evidence = append(comment.Evidence, n.Key)
		a.add(brief.Source{Label: n.Key, Thread: n.Thread})
	}
	if named, ok := anchor(doc, m, draft.Text); ok {
		span = named
	}
	comment.Line, comment.Code = doc.Lines.Line(span.Start)+1, doc.text(doc.firstLine(span))
	a.Comments = []brief.Comment{comment}
	return a, nil
}

// lessonExemplars returns a thread for each lesson that a member has not met.
// No search finds a past comment that is likelier to apply.
func (e *Engine) lessonExemplars(ctx context.Context, doc *Document, m *javaparse.Member) ([]neighbour, error) {
	defer e.acquireIndex(ctx)()
	scope := Scope{Spans: []text.Span{text.Span(m.Span)}, MinConfidence: e.rules().MinConfidence}
	groups := groupByRequest(scope.shown(e.hits(ctx, doc, scope, e.suppressor(doc, scope))))
	slices.SortStableFunc(groups, func(a, b []*hit) int { return cmp.Compare(b[0].confidence, a[0].confidence) })
	var found []neighbour
	for _, group := range groups {
		h := group[0]
		for _, id := range h.Rule.Threads {
			t, err := h.memory.Thread(ctx, id)
			if err != nil {
				return nil, err
			} else if t != nil && isGoodExemplar(t) {
				found = append(found, neighbour{Thread: t, span: h.Span, similarity: 1, starter: h.memory.Starter})
				break
			}
		}
	}
	return found, nil
}

// isGoodExemplar reports whether a thread makes a good example: it is a sentence or
// two that stand alone, and its request was not turned down.
func isGoodExemplar(t *thread.Thread) bool {
	words := len(strings.Fields(t.Comment))
	return words > 3 && words <= 60 && t.Outcome() != thread.Declined
}

// anchor returns the part of a member that a comment names most of. A name
// counts for less the more parts have it.
func anchor(doc *Document, m *javaparse.Member, comment string) (best text.Span, ok bool) {
	parts := doc.parts(m)
	holders := map[string][]int{}
	for i, part := range parts {
		for _, token := range lex.Code(doc.text(part)) {
			if token.Kind == lex.Word && !slices.Contains(holders[token.Text], i) {
				holders[token.Text] = append(holders[token.Text], i)
			}
		}
	}
	scores := make([]float64, len(parts))
	for _, name := range lex.Mentions(comment) {
		for _, i := range holders[name] {
			scores[i] += 1 / float64(len(holders[name]))
		}
	}
	top := slices.Max(scores)
	return parts[slices.Index(scores, top)], top > 0
}
