package retrieve

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// There are enough documents for several windows and, in memory, several segments.
func TestScoresAreBM25(t *testing.T) {
	const count, vocabulary, k = 2*window + 100, 1500, 10
	random := rand.New(rand.NewPCG(1, 2))
	text := func(n int) (words []string) {
		for range n {
			word := strconv.Itoa(random.IntN(vocabulary))
			words = append(words, slices.Repeat([]string{word}, 1+random.IntN(2))...)
		}
		return words
	}
	var documents []Document
	texts, holders, usual := make([][]string, count), map[string][]int64{}, 0.0
	for id := range int64(count) {
		texts[id] = text(1 + random.IntN(12))
		documents, usual = append(documents, Document{ID: id, Method: strings.Join(texts[id], " ")}), usual+float64(len(texts[id]))/count
		for _, word := range slices.Compact(slices.Sorted(slices.Values(texts[id]))) {
			holders[word] = append(holders[word], id)
		}
	}
	for _, l := range []*Lexical{lexicalOf(t, "", documents), lexicalOf(t, filepath.Join(t.TempDir(), "index"), documents)} {
		for range 50 {
			query := slices.Compact(slices.Sorted(slices.Values(text(1 + random.IntN(20)))))
			sums, most := map[int64]float64{}, 0.0
			for _, word := range query {
				n := float64(len(holders[word]))
				idf := math.Log(1 + (count-n+0.5)/(n+0.5))
				most += idf
				for _, id := range holders[word] {
					tf := float64(len(slices.DeleteFunc(slices.Clone(texts[id]), func(w string) bool { return w != word })))
					sums[id] += idf * tf / (tf + 1.2*(0.25+0.75*float64(len(texts[id]))/usual))
				}
			}
			want := best(sums, k)
			got, _, err := l.Search(t.Context(), Query{Method: strings.Join(query, " ")}, k)
			if err != nil || len(got) != len(want) {
				t.Fatalf("%v: got %v, %v, want %v", query, got, err, want)
			}
			for i, hit := range got { // of equal documents, any may be chosen
				if math.Abs(hit.Score-want[i].Score/most) > 1e-6 || math.Abs(hit.Score-sums[hit.ID]/most) > 1e-6 {
					t.Fatalf("%v: hit %d is %v, want %v of %g", query, i, hit, want[i], most)
				}
			}
		}
	}
}
