package retrieve

import "github.com/viterin/vek/vek32"

// Nearest ranks as [Dense.Search] does by method, but for several queries at
// once and over vectors in memory, all of one length. A document's ID is its
// index. Each query gets the best k of the documents that accept allows it.
//
// A single search spends its time waiting for memory. Here each document is
// fetched once for all the queries, which should be few enough to stay in the
// processor's cache: some dozens.
func Nearest(documents, queries [][]float32, k int, accept func(query, document int) bool) [][]Hit {
	top := make([][]Hit, len(queries))
	if k <= 0 {
		return top
	}
	for d, document := range documents {
		for q, query := range queries {
			score := float64(vek32.Dot(query, document))
			if hits := top[q]; (len(hits) < k || score >= hits[k-1].Score) && accept(q, d) {
				top[q] = keep(hits, Hit{int64(d), score}, k)
			}
		}
	}
	return top
}
