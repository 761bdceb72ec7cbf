package precedent

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

const (
	// maxPostings bounds the threads that one feature brings, so that a search takes about as long in any history.
	maxPostings = 512
	// maxLines bounds the lines of a member that are searched for.
	maxLines = 400
)

// A feature is something noticed in commented lines.
type feature struct {
	Hash   uint32
	Weight float32
	// Postings are the threads in which it counts most.
	Postings []posting
}

type posting struct {
	Thread int32
	// Weight is the feature's in the thread's vector, whose length is 1.
	Weight float32
}

// prior is how much likelier a point is to be made again, for having been made in other changes.
func (t *trained) prior() float64 { return math.Pow(float64(t.Peers)+0.5, 0.6) }

// weighFeatures is what puts code that draws the same request close: a feature weighs as
// much as threads that agree share it beyond chance. Rarity alone counts for a tenth.
func (m *Model) weighFeatures(examples []example) {
	const smoothing, rarityShare = 3, 0.1
	type tally struct{ threads, pairs, shared int }
	tallies := map[uint32]tally{}
	for _, e := range examples {
		shared := make([]int, len(e.features))
		for _, peer := range e.peers {
			countShared(shared, e.features, examples[peer].features)
		}
		for i, hash := range e.features {
			t := tallies[hash]
			t.threads, t.pairs, t.shared = t.threads+1, t.pairs+len(e.peers), t.shared+shared[i]
			tallies[hash] = t
		}
	}
	for _, hash := range slices.Sorted(maps.Keys(tallies)) {
		t := tallies[hash]
		byChance := float64(t.pairs) * float64(t.threads) / float64(len(examples))
		lift := max(math.Log((float64(t.shared)+smoothing)/(byChance+smoothing)), 0)
		m.Features = append(m.Features, feature{Hash: hash, Weight: float32(lift + rarityShare*rarity(t.threads, len(examples)))})
	}
	priors := make([]float64, len(examples))
	for i, e := range examples {
		priors[i] = m.Threads[i].prior()
		known, length := m.vector(e.features)
		for _, f := range known {
			f.Postings = append(f.Postings, posting{int32(i), f.Weight / length})
		}
	}
	for i := range m.Features {
		if f := &m.Features[i]; len(f.Postings) > maxPostings {
			slices.SortStableFunc(f.Postings, func(a, b posting) int {
				return cmp.Compare(float64(b.Weight)*priors[b.Thread], float64(a.Weight)*priors[a.Thread])
			})
			f.Postings = slices.Clone(f.Postings[:maxPostings])
		}
	}
}

// countShared adds 1 to the count of each feature that the others have too. Both lists are in order.
func countShared(counts []int, features, others []uint32) {
	for i, hash := range features {
		for len(others) > 0 && others[0] < hash {
			others = others[1:]
		}
		if len(others) > 0 && others[0] == hash {
			counts[i]++
		}
	}
}

// vector returns those of some features that the model knows, and the length of their weights.
func (m *Model) vector(hashes []uint32) (known []*feature, length float32) {
	for _, hash := range hashes {
		if i, ok := slices.BinarySearchFunc(m.Features, hash, func(f feature, hash uint32) int { return cmp.Compare(f.Hash, hash) }); ok {
			known, length = append(known, &m.Features[i]), length+m.Features[i].Weight*m.Features[i].Weight
		}
	}
	return known, float32(math.Sqrt(float64(length)))
}

// similarity returns the cosine of two sets of features.
func (m *Model) similarity(a, b []uint32) float64 {
	_, shared := m.vector(slices.DeleteFunc(slices.Clone(a), func(hash uint32) bool {
		_, isShared := slices.BinarySearch(b, hash)
		return !isShared
	}))
	if shared == 0 {
		return 0
	}
	_, lengthA := m.vector(a)
	_, lengthB := m.vector(b)
	return min(float64(shared*shared/(lengthA*lengthB)), 1)
}

// A Hit is a thread that was found for a member.
type Hit struct {
	ID int64
	// Similarity is that of its commented lines to the member's line that is most like them, from 0 to 1.
	Similarity float64
}

// Search returns up to k threads that make different points, the likeliest to be made of a member first.
func (m *Model) Search(member string, k int) []Hit {
	c := read(member)
	similarities, sums := make([]float64, len(m.Threads)), make([]float32, len(m.Threads))
	var met []int32
	for line := range min(c.lines.Count(), maxLines) {
		known, length := m.vector(c.features(line, line))
		for _, f := range known {
			for _, p := range f.Postings {
				if sums[p.Thread] == 0 {
					met = append(met, p.Thread)
				}
				sums[p.Thread] += f.Weight / length * p.Weight
			}
		}
		for _, i := range met {
			similarities[i], sums[i] = max(similarities[i], min(float64(sums[i]), 1)), 0
		}
		met = met[:0]
	}
	return m.best(k, similarities)
}

// MostMade is what Search would return if all code were alike.
func (m *Model) MostMade(k int) []Hit { return m.best(k, slices.Repeat([]float64{1}, len(m.Threads))) }

func (m *Model) best(k int, similarities []float64) []Hit {
	var ranked, taken []int
	scores := make([]float64, len(similarities))
	for i, similarity := range similarities {
		if similarity > 0 {
			ranked, scores[i] = append(ranked, i), similarity*m.Threads[i].prior()
		}
	}
	slices.SortFunc(ranked, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	var hits []Hit
	for _, i := range ranked {
		if len(hits) >= k {
			break
		} else if !m.repeatsAny(i, taken) {
			taken, hits = append(taken, i), append(hits, Hit{m.Threads[i].ID, similarities[i]})
		}
	}
	return hits
}
