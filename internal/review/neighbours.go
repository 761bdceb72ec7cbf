package review

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/javaparse"
	"github.com/ragrev/ragrev-lsp/retrieve"
)

const (
	// Candidates is how many threads a search brings, as in the paper.
	Candidates = 30
	// maxSearched is the most bytes of a member, as whole lines, that are searched for.
	maxSearched = 256 << 10
	// minRelated is the similarity below which code has little to do with other code.
	minRelated = 0.3
	// minNear is the similarity from which a neighbour counts as close.
	minNear = 0.55
)

// A neighbour is a thread on code that is like a member's.
type neighbour struct {
	*thread.Thread
	// span is the part of the member that is most like the commented lines.
	span       text.Span
	similarity float64
	// changes is the number in which its point was made of such code, where that is known.
	changes             int
	sameMethod, starter bool
}

// neighbours searches as the paper does. It returns the threads on this very method, then
// the team's close ones, the starter memory's, and the rest, each with something else to say.
func (e *Engine) neighbours(ctx context.Context, doc *Document, m *javaparse.Member) ([]neighbour, error) {
	if !e.isSearchable(doc, m) {
		return nil, nil
	}
	defer e.acquireIndex(ctx)()
	var all []neighbour
	for _, x := range e.memories() {
		found, err := e.neighboursIn(ctx, x, doc, m, true)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	tier := func(n neighbour) int {
		return slices.Index([]bool{n.sameMethod, n.similarity >= minNear, n.similarity >= minRelated, true}, true)
	}
	slices.SortStableFunc(all, func(a, b neighbour) int { return cmp.Compare(tier(a), tier(b)) })
	said := map[string]bool{}
	return slices.DeleteFunc(all, func(n neighbour) bool {
		words := strings.Join(strings.Fields(strings.ToLower(n.Comment)), " ")
		isRepeat := said[words] || n.starter && said[path.Dir(n.Change)] // one example of a starter point is enough
		said[words], said[path.Dir(n.Change)] = true, n.starter
		// A word or two mean nothing without the fix that followed.
		isBare := strings.Count(words, " ") < 3 && (n.Revision == nil || !n.Revision.Changed)
		return isRepeat || isBare
	}), nil
}

// isSearchable says why, if a member is not.
func (e *Engine) isSearchable(doc *Document, m *javaparse.Member) bool {
	isTooLong := len(doc.Lines.Range(doc.Lines.Line(m.Doc.Start), doc.Lines.Line(m.End))) > maxSearched
	if isTooLong {
		e.warn("%s has a member past the limit of 256 KiB for a search; it gets no precedents", doc.Path)
	}
	return !isTooLong
}

// Query returns the search for a member's neighbours, with a line for each of its parts.
func (d *Document) Query(m *javaparse.Member) retrieve.Query {
	query := retrieve.Query{Method: d.code(m)}
	for _, part := range d.parts(m) {
		query.Lines = append(query.Lines, d.text(part))
	}
	return query
}

func (e *Engine) neighboursIn(ctx context.Context, x *index.Index, doc *Document, m *javaparse.Member, withVectors bool) ([]neighbour, error) {
	lexical, err := x.Lexical()
	if err != nil {
		return nil, err
	}
	parts, query := doc.parts(m), doc.Query(m)
	profiles := make([]retrieve.Profile, len(parts))
	for i, line := range query.Lines {
		profiles[i] = lexical.Profile(line)
	}
	hits, err := e.search(ctx, x, lexical, query, withVectors)
	if err != nil {
		return nil, err
	}
	ids := x.OnMember(m.QualifiedName())
	for _, hit := range hits {
		if !slices.Contains(ids, hit.ID) {
			ids = append(ids, hit.ID)
		}
	}

	whole, profileOf := lexical.Profile(query.Method), lexical.Profile
	if x == e.team { // the next member, or the next version of this one, meets many of the same threads
		profileOf = func(code string) retrieve.Profile { return e.profiles.get(code, lexical.Profile) }
	}
	var found []neighbour
	for _, id := range ids {
		t, err := x.Thread(ctx, id)
		if err != nil {
			return nil, err
		} else if t == nil {
			continue
		}
		byMethod, byLine := whole.Similarity(profileOf(t.Code)), 0.0
		n := neighbour{Thread: t, span: parts[0], starter: x == e.starter}
		commented := profileOf(t.Commented())
		for i, profile := range profiles {
			if s := profile.Similarity(commented); s > byLine {
				byLine, n.span = s, parts[i]
			}
		}
		// A comment is about its lines; the method around them only adds context.
		n.similarity = 0.7*byLine + 0.3*byMethod
		if t.Line == 0 {
			n.similarity, n.span = byMethod, parts[0]
		}
		n.sameMethod = !n.starter && isSameMethod(t, doc, m, byMethod)
		found = append(found, n)
	}
	return found, nil
}

// search falls back on BM25 whenever the vectors cannot be used, and says why once.
func (e *Engine) search(ctx context.Context, x *index.Index, lexical *retrieve.Lexical, q retrieve.Query, withVectors bool) ([]retrieve.Hit, error) {
	if withVectors && e.opts.Models != nil {
		hits, err := e.searchFused(ctx, x, lexical, q)
		if hits != nil || ctx.Err() != nil {
			return hits, err
		} else if err != nil {
			e.warn("searching for exemplars by BM25 alone: %v", err)
		}
	}
	return retrieve.Retriever{Lexical: lexical}.Search(ctx, q, Candidates)
}

// searchFused returns no hits and no error for an index that never has vectors.
func (e *Engine) searchFused(ctx context.Context, x *index.Index, lexical *retrieve.Lexical, q retrieve.Query) ([]retrieve.Hit, error) {
	embedder, err := e.opts.Models.Embedder()
	switch {
	case err != nil || x == e.starter || x.Threads == 0:
		return nil, err
	case x.Encoder == "":
		return nil, errors.New("the memory has no vectors yet; `ragrev-lsp learn` makes them")
	case x.Encoder != embedder.ID():
		return nil, errors.New("the memory's vectors come from another encoder; `ragrev-lsp learn` makes new ones")
	}
	dense, err := x.Dense()
	if err != nil {
		return nil, err
	}
	return retrieve.Retriever{Lexical: lexical, Dense: dense, Embedder: embedder}.Search(ctx, q, Candidates)
}
