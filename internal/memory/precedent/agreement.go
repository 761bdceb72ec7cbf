package precedent

import (
	"cmp"
	"math"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

const (
	// minAgreement is the cosine of their words from which two comments make the same point.
	minAgreement = 0.3
	// maxWords is how many words of a comment count, and maxPeers how many changes that agree with it.
	maxWords, maxPeers = 64, 30
	// A thread is compared with the comparedThreads nearest in time that have each of its comparedWords rarest words.
	comparedWords, comparedThreads = 8, 96
)

// A wording is the numbers of a comment's words, in order, but for those that it quotes from its lines.
type wording []int32

// A vocabulary numbers and counts the words of comments.
type vocabulary struct {
	numbers map[string]int32
	// uses counts the comments with each word, and echoes those whose member has it too.
	uses, echoes []int
}

func newVocabulary() *vocabulary { return &vocabulary{numbers: map[string]int32{}} }

func (v *vocabulary) add(t *thread.Thread) wording {
	prose, _ := thread.CutSuggestion(t.Comment)
	words, isQuoted, isInMember := stems(prose), stemFinder(t.Commented()), stemFinder(t.Code)
	var w wording
	for _, word := range words[:min(len(words), maxWords)] {
		n, isKnown := v.numbers[word]
		if !isKnown {
			n = int32(len(v.uses))
			v.numbers[word], v.uses, v.echoes = n, append(v.uses, 0), append(v.echoes, 0)
		}
		v.uses[n]++
		if isInMember(word) {
			v.echoes[n]++
		}
		if !isQuoted(word) || lex.IsKeyword(word) {
			w = append(w, n)
		}
	}
	slices.Sort(w)
	return w
}

func (v *vocabulary) weights(comments int) []float32 {
	all := make([]float32, len(v.uses))
	for i, uses := range v.uses {
		all[i] = float32(rarity(uses, comments))
	}
	return all
}

// unseen is added to the number of threads, since a very small history would otherwise make all that it has look common.
const unseen = 20

func rarity(uses, threads int) float64 {
	return math.Log(float64(threads+unseen) / (float64(uses) + 0.5))
}

// isTopic tells the words of a team's code, such as "replication", from those of any review: reviewers use them where the code does.
func (v *vocabulary) isTopic(word string) bool {
	const minEchoes = 0.35
	n, isKnown := v.numbers[word]
	return isKnown && float64(v.echoes[n]) > minEchoes*float64(v.uses[n])
}

// agreement returns the cosine of two wordings.
func (m *Model) agreement(a, b wording) float64 {
	shared := 0.0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			shared, i, j = shared+m.squaredLength(a[i:i+1]), i+1, j+1
		}
	}
	if shared == 0 {
		return 0
	}
	return shared / math.Sqrt(m.squaredLength(a)*m.squaredLength(b))
}

func (m *Model) squaredLength(w wording) (sum float64) {
	for _, word := range w {
		sum += float64(m.WordWeights[word] * m.WordWeights[word])
	}
	return sum
}

// repeatsAny reports whether a thread makes the point of one of some others.
func (m *Model) repeatsAny(position int, others []int) bool {
	return slices.ContainsFunc(others, func(other int) bool {
		return m.agreement(m.Threads[position].Words, m.Threads[other].Words) >= minAgreement
	})
}

// findPeers gives each thread those that agree with it best. Within a change, a reviewer who repeats a point proves nothing.
func (m *Model) findPeers(examples []example) {
	users := make([][]int32, len(m.WordWeights))
	for i, t := range m.Threads {
		for _, word := range t.Words {
			users[word] = append(users[word], int32(i))
		}
	}
	type peer struct {
		position  int32
		agreement float64
	}
	lengths := make([]float64, len(m.Threads))
	for i, t := range m.Threads {
		lengths[i] = m.squaredLength(t.Words)
	}
	own := make([]float64, len(m.WordWeights))                                         // the squared weights of one thread's words, and else 0
	comparedWith, countedFor := make([]int, len(examples)), make([]int, len(examples)) // by thread and by change: the last i+1
	for i, t := range m.Threads {
		words := slices.DeleteFunc(slices.Clone(t.Words), func(word int32) bool { return len(users[word]) < 2 })
		slices.SortStableFunc(words, func(a, b int32) int { return len(users[a]) - len(users[b]) })
		for j, word := range t.Words {
			own[word] = m.squaredLength(t.Words[j : j+1])
		}
		var found []peer
		for _, word := range words[:min(len(words), comparedWords)] {
			at, _ := slices.BinarySearch(users[word], int32(i))
			from := max(min(at-comparedThreads/2, len(users[word])-comparedThreads), 0)
			for _, other := range users[word][from:min(from+comparedThreads, len(users[word]))] {
				if comparedWith[other] == i+1 {
					continue
				}
				comparedWith[other] = i + 1
				shared := 0.0
				for _, word := range m.Threads[other].Words {
					shared += own[word]
				}
				if a := shared / math.Sqrt(lengths[i]*lengths[other]); a >= minAgreement {
					found = append(found, peer{other, a})
				}
			}
		}
		for _, word := range t.Words {
			own[word] = 0
		}
		slices.SortStableFunc(found, func(a, b peer) int { return cmp.Compare(b.agreement, a.agreement) })
		e := &examples[i]
		countedFor[e.change] = i + 1
		for _, p := range found {
			if change := examples[p.position].change; countedFor[change] != i+1 && len(e.peers) < maxPeers {
				countedFor[change], e.peers = i+1, append(e.peers, p.position)
			}
		}
		m.Threads[i].Peers = len(e.peers)
	}
}
