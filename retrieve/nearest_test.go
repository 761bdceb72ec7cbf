package retrieve

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestNearestRanksAsTheIndexDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	vectors := make([][]float32, 200)
	for i := range vectors {
		for range 5 {
			vectors[i] = append(vectors[i], float32(random.IntN(3))) // with many ties
		}
	}
	var file bytes.Buffer
	path := filepath.Join(t.TempDir(), "dense")
	if err := WriteDense(&file, func(yield func(DenseDocument, error) bool) {
		for i := 0; i < len(vectors) && yield(DenseDocument{int64(i), vectors[i], vectors[i]}, nil); {
			i += 2
		}
	}); err != nil || os.WriteFile(path, file.Bytes(), 0o644) != nil {
		t.Fatal("cannot write the index:", err)
	}
	even, err := OpenDense(path)
	if err != nil {
		t.Fatal(err)
	}
	defer even.Close()
	for q, got := range Nearest(vectors, vectors[:40], 7, func(_, document int) bool { return document%2 == 0 }) {
		if want, _, err := even.Search(vectors[q], nil, 7); err != nil || !slices.Equal(got, want) {
			t.Errorf("query %d: got %v, want %v, %v", q, got, want, err)
		}
	}
}

// BenchmarkNearest searches as many vectors as the paper has, of UniXcoder's size.
func BenchmarkNearest(b *testing.B) {
	const documents, dim, queries = 134239, 768, 32
	numbers := make([]float32, documents*dim)
	for i := range numbers {
		numbers[i] = rand.Float32() - 0.5
	}
	vectors := slices.Collect(slices.Chunk(numbers, dim))
	for b.Loop() {
		Nearest(vectors, vectors[:queries], 30, func(q, document int) bool { return q != document })
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*queries), "ms/query")
}
