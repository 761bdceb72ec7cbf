package retrieve

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/viterin/vek/vek32"
)

const (
	// A scan in 8 bits keeps twice the hits that are wanted and spare more, to be scored exactly.
	spare = 32
	// minShare is the fewest blocks that are worth a goroutine.
	minShare = 32
)

// Search returns the best k documents by the inner product of their method
// vectors with method, and the best k by that of their line vectors with any
// one of lines. Either may be nil. Scores are exact; a document that is all but
// level with the last hit may rarely be missed.
func (d *Dense) Search(method []float32, lines [][]float32, k int) (byMethod, byLines []Hit, err error) {
	if d.count == 0 || k <= 0 {
		return nil, nil, nil
	}
	if method != nil && len(method) != d.dim || slices.ContainsFunc(lines, func(v []float32) bool { return len(v) != d.dim }) {
		return nil, nil, fmt.Errorf("the index has vectors of %d numbers and the query does not; they come from different encoders", d.dim)
	}
	if k = min(k, d.count); method != nil {
		byMethod = d.search(ofMethod, [][]float32{method}, k)
	}
	if len(lines) > 0 {
		byLines = d.search(ofLines, lines, k)
	}
	return byMethod, byLines, nil
}

// A probe is a query in the form of a column's rows. With c the centre, its
// product with x is (q-c)·(x-c) + c·(x-c) + q·c: codes, the row's bias and its own.
type probe struct {
	codes       []int8
	scale, bias float32
}

func (d *Dense) search(kind int, queries [][]float32, k int) (top []Hit) {
	probes := make([]probe, len(queries))
	for i, q := range queries {
		codes := make([]int8, padded(d.dim))
		probes[i] = probe{codes, quantise(codes, q, d.centre(kind)), vek32.Dot(q, d.centre(kind))}
	}
	blocks := (d.count + blockRows - 1) / blockRows
	shares := make([][]Hit, max(min(runtime.GOMAXPROCS(0), blocks/minShare), 1))
	var group sync.WaitGroup
	for i := range shares {
		group.Go(func() { shares[i] = d.scan(kind, probes, blocks*i/len(shares), blocks*(i+1)/len(shares), 2*k+spare) })
	}
	group.Wait()
	candidates := slices.SortedFunc(slices.Values(slices.Concat(shares...)), byScore)
	for _, candidate := range candidates[:min(len(candidates), 2*k+spare)] {
		ids, c := d.block(int(candidate.ID/blockRows), kind)
		row := int(candidate.ID % blockRows)
		hit := Hit{ids[row], math.Inf(-1)}
		for _, q := range queries {
			hit.Score = max(hit.Score, float64(vek32.Dot(q, c.vectors[row*d.dim:][:d.dim])))
		}
		top = keep(top, hit, k)
	}
	return top
}

// scan returns the best k rows of some blocks, with their positions as IDs.
func (d *Dense) scan(kind int, probes []probe, first, end, k int) (top []Hit) {
	var products [blockRows]int32
	var scores [blockRows]float32
	least := float32(math.Inf(-1))
	for number := first; number < end; number++ {
		ids, c := d.block(number, kind)
		for i, p := range probes {
			dots(products[:len(ids)], c.codes, p.codes)
			for row := range ids {
				if score := float32(products[row])*p.scale*c.scales[row] + c.biases[row] + p.bias; i == 0 || score > scores[row] {
					scores[row] = score
				}
			}
		}
		for row, score := range scores[:len(ids)] {
			if score >= least {
				if top = keep(top, Hit{int64(number*blockRows + row), float64(score)}, k); len(top) == k {
					least = float32(top[k-1].Score)
				}
			}
		}
	}
	return top
}

// keep adds a hit to a sorted list of the best k.
func keep(top []Hit, hit Hit, k int) []Hit {
	if len(top) == k && hit.Score < top[k-1].Score {
		return top
	}
	at, _ := slices.BinarySearchFunc(top, hit, byScore)
	top = slices.Insert(top, at, hit)
	return top[:min(len(top), k)]
}
