package retrieve

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/viterin/vek/vek32"
)

func denseFile(t *testing.T, documents []DenseDocument) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := WriteDense(&out, sequence(documents)); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func openBytes(t *testing.T, data []byte) (*Dense, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "dense")
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	d, err := OpenDense(path)
	if err == nil {
		t.Cleanup(func() { _ = d.Close() })
	}
	return d, err
}

// Small whole numbers make every product exact, and ties common.
func TestDenseAgreesWithAPlainScan(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for round := range 60 {
		dim, k := 1+random.IntN(70), random.IntN(12)
		vector := func() (v []float32) {
			for range dim {
				v = append(v, float32(random.IntN(5)-2))
			}
			return v
		}
		dot := func(a, b []float32) (sum float64) {
			for i := range a {
				sum += float64(a[i] * b[i])
			}
			return sum
		}
		method, lines := vector(), [][]float32{vector(), vector()}
		var documents []DenseDocument
		methodScores, lineScores := map[int64]float64{}, map[int64]float64{}
		for _, id := range random.Perm(random.IntN(50)) {
			d := DenseDocument{int64(id), vector(), vector()}
			documents = append(documents, d)
			methodScores[d.ID], lineScores[d.ID] = dot(method, d.Method), max(dot(lines[0], d.Lines), dot(lines[1], d.Lines))
		}
		d, err := openBytes(t, denseFile(t, documents))
		if err != nil {
			t.Fatal(err)
		}
		byMethod, byLines, err := d.Search(method, lines, k)
		if err != nil || !slices.Equal(byMethod, best(methodScores, k)) || !slices.Equal(byLines, best(lineScores, k)) {
			t.Fatalf("round %d: got %v, %v, %v", round, byMethod, byLines, err)
		}
	}
}

// Some encoders put every text within a hair of one direction, and make a few of its numbers large.
func TestDenseFindsTheNearestOfCrowdedVectors(t *testing.T) {
	const dim, count, k = 100, 3 * minShare * blockRows, 30
	random := rand.New(rand.NewPCG(1, 2))
	vector := func() []float32 {
		v := make([]float32, dim)
		for i := range v {
			v[i] = float32(random.NormFloat64()) / 100
		}
		v[7] = 1
		return v
	}
	documents := make([]DenseDocument, count-5)
	for i := range documents {
		documents[i] = DenseDocument{int64(10 * i), vector(), vector()}
	}
	d, err := openBytes(t, denseFile(t, documents))
	if err != nil {
		t.Fatal(err)
	}
	for range 5 {
		q, methods, lines := vector(), map[int64]float64{}, map[int64]float64{}
		for _, d := range documents {
			methods[d.ID], lines[d.ID] = float64(vek32.Dot(q, d.Method)), float64(vek32.Dot(q, d.Lines))
		}
		byMethod, byLines, err := d.Search(q, [][]float32{q}, k)
		if err != nil || !slices.Equal(byMethod, best(methods, k)) || !slices.Equal(byLines, best(lines, k)) {
			t.Fatalf("got %v, %v, %v", byMethod, byLines, err)
		}
	}
}

func TestTheKernelAgreesWithPlainCode(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 200 {
		count, width := random.IntN(9), lane*(1+random.IntN(40))
		values := make([]int8, (count+1)*width)
		for i := range values {
			values[i] = []int8{int8(random.IntN(255) - 127), 127, -127}[round%3]
		}
		got, want := make([]int32, count), make([]int32, count)
		dots(got, values[width:], values[:width])
		if dotsPortable(want, values[width:], values[:width]); !slices.Equal(got, want) {
			t.Fatalf("round %d: got %v, want %v", round, got, want)
		}
	}
}

func FuzzOpenDense(f *testing.F) {
	var whole bytes.Buffer
	if err := WriteDense(&whole, sequence(axes)); err != nil {
		f.Fatal(err)
	}
	f.Add(whole.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		if d, err := openBytes(t, data); err == nil {
			q := slices.Repeat([]float32{1}, d.dim)
			if byMethod, byLines, err := d.Search(q, [][]float32{q}, 3); err != nil || max(len(byMethod), len(byLines)) > 3 {
				t.Fatal(byMethod, byLines, err)
			}
		}
	})
}

var axes = []DenseDocument{{1, []float32{1, 0}, []float32{1, 0}}, {2, []float32{0, 1}, []float32{0, 1}}}

func TestDenseFailures(t *testing.T) {
	data := denseFile(t, axes)
	for size := range len(data) {
		if _, err := openBytes(t, data[:size]); err == nil {
			t.Errorf("%d bytes of %d opened", size, len(data))
		}
	}
	d, err := openBytes(t, data)
	if err == nil {
		_, _, err = d.Search([]float32{1, 0, 0}, nil, 1)
	}
	if err == nil || !strings.Contains(err.Error(), "different encoders") {
		t.Errorf("got %v", err)
	}
	if WriteDense(io.Discard, sequence(append(slices.Clone(axes), DenseDocument{3, []float32{1}, []float32{1}}))) == nil {
		t.Error("vectors of two lengths were written")
	}
}

type embedFunc func(texts []string) [][]float32

func (f embedFunc) Embed(_ context.Context, texts []string) ([][]float32, error) {
	return f(texts), nil
}

func TestRetrieverFusesBothIndexes(t *testing.T) {
	dense, err := openBytes(t, denseFile(t, axes))
	if err != nil {
		t.Fatal(err)
	}
	var embedded int
	r := Retriever{lexicalOf(t, "", corpus), dense, embedFunc(func(texts []string) [][]float32 {
		embedded = len(texts)
		return slices.Repeat([][]float32{{0, 1}}, len(texts))
	})}
	q := Query{Method: "printStackTrace(role)"}
	for i := range 3 * maxLines {
		q.Lines = append(q.Lines, strings.Repeat("z", i))
	}
	hits, err := r.Search(t.Context(), q, 3)
	if err != nil || len(hits) != 3 || hits[0].ID != 2 || embedded != 1+maxLines {
		t.Errorf("got %v, %v after embedding %d texts", hits, err, embedded)
	}
	r.Embedder = embedFunc(func([]string) [][]float32 { return nil })
	if _, err := r.Search(t.Context(), q, 3); err == nil {
		t.Error("an embedder that gives too few vectors went unnoticed")
	}
}

func TestFuse(t *testing.T) {
	got := Fuse(3, []Hit{{1, 900}, {2, 1}, {4, 0}}, nil, []Hit{{3, 0.9}, {2, 0.8}})
	if !slices.Equal(ids(got), []int64{2, 3, 1}) || len(Fuse(-1, got)) != 0 {
		t.Errorf("got %v", got)
	}
}
