// Package retrieve finds the past code that is most like a piece of new code.
//
// It searches at two sizes, whole methods and single commented lines, in two
// ways, by BM25 and by the inner product of embeddings, and fuses the rankings.
// It knows documents only by number, and nothing of reviews or of models.
package retrieve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// A Document is a piece of code that was commented on.
type Document struct {
	ID int64
	// Method is the whole member, and Lines the commented part of it.
	Method, Lines string
}

// A Query is the code to find neighbours for. Either part may be empty.
type Query struct {
	Method string
	// Lines are the parts of the method, usually statements, that a comment could be about.
	Lines []string
}

// A Hit is a document that was found. Scores compare only within one result.
type Hit struct {
	ID    int64
	Score float64
}

// An Embedder turns texts into vectors of unit length, one for each text.
type Embedder interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// A Retriever searches a lexical index and, if it has one and an embedder, a
// dense index of the same documents.
type Retriever struct {
	Lexical  *Lexical
	Dense    *Dense
	Embedder Embedder
}

// maxLines bounds the searches and embeddings that one query costs.
const maxLines = 12

// Search returns up to k documents, best first.
func (r Retriever) Search(ctx context.Context, q Query, k int) ([]Hit, error) {
	q.Lines = r.Lexical.mostTelling(q.Lines, maxLines)
	byMethod, byLines, err := r.Lexical.Search(ctx, q, k)
	if err != nil {
		return nil, err
	}
	rankings := [][]Hit{byMethod, byLines}
	if r.Dense != nil && r.Embedder != nil {
		vectors, err := r.Embedder.Embed(ctx, append([]string{q.Method}, q.Lines...))
		if err != nil {
			return nil, err
		} else if len(vectors) != 1+len(q.Lines) {
			return nil, fmt.Errorf("the embedder gave %d vectors for %d texts", len(vectors), 1+len(q.Lines))
		}
		if q.Method == "" {
			vectors[0] = nil
		}
		if byMethod, byLines, err = r.Dense.Search(vectors[0], vectors[1:], k); err != nil {
			return nil, err
		}
		rankings = append(rankings, byMethod, byLines)
	}
	return Fuse(k, rankings...), nil
}

// Fuse merges rankings by reciprocal rank, which needs no common scale of
// scores, and returns the best k.
func Fuse(k int, rankings ...[]Hit) []Hit {
	const damping = 10 // small, since only the top few of each ranking mean much
	scores := map[int64]float64{}
	for _, ranking := range rankings {
		for rank, hit := range ranking {
			scores[hit.ID] += 1 / float64(damping+rank)
		}
	}
	return best(scores, k)
}

func best(scores map[int64]float64, k int) []Hit {
	hits := make([]Hit, 0, len(scores))
	for id, score := range scores {
		hits = append(hits, Hit{id, score})
	}
	slices.SortFunc(hits, byScore)
	return hits[:min(max(k, 0), len(hits))]
}

// byScore puts the best hit first and, of equals, the later document.
func byScore(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.ID, a.ID)) }
