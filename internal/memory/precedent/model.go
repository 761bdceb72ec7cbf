// Package precedent learns from a team's threads which code draws which comment.
// Its model ranks threads for a member, and finds the few whose comment can be
// said of it. It works on tokens, and knows nothing of lessons or of findings.
package precedent

import (
	"bytes"
	"encoding/gob"
	"hash/maphash"
	"iter"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
)

// maxThreads bounds the time and memory of training. Older threads are left out.
const maxThreads = 30_000

// A Model is immutable, and may be used from several goroutines.
type Model struct {
	stored
	patterns *trie
}

// stored is what is written of a model. It has no maps, so the same threads give the same bytes.
type stored struct {
	// Threads are newest first. All else refers to a thread by its position here.
	Threads []trained
	// WordWeights are by the numbers of the words in comments.
	WordWeights []float32
	// Features are in order of hash.
	Features []feature
	Subjects []subject
}

// trained is what a model keeps of a thread.
type trained struct {
	ID    int64
	Words wording
	// Peers is the number of other changes in which a comment agrees with this one.
	Peers int
}

// An example is a thread during training.
type example struct {
	change   int
	features []uint32
	// before and after are the tokens of its member, of which those from start to end were commented on. Without a revision, after is nil.
	before, after []numbered
	start, end    int
	// peers has an agreeing thread from each of some other changes.
	peers []int32
}

// members keeps the tokens of each member once, however many threads are about it.
type members struct {
	numbers numbering
	seed    maphash.Seed
	byHash  map[uint64][]numbered
}

// tokensOf loads a member into c only if it is new.
func (m *members) tokensOf(source string, c *code) []numbered {
	hash := maphash.String(m.seed, source)
	if m.byHash[hash] == nil {
		m.byHash[hash] = c.load(source).numbered(m.numbers.add)
	}
	return m.byHash[hash]
}

// Train learns from threads that come newest first.
func Train(threads iter.Seq2[*thread.Thread, error]) (*Model, error) {
	m, words, changes := &Model{}, newVocabulary(), map[string]int{}
	seen := members{numbering{}, maphash.MakeSeed(), map[uint64][]numbered{}}
	before, after := &code{}, &code{}
	var examples []example
	for t, err := range threads {
		if err != nil {
			return nil, err
		} else if len(examples) == maxThreads {
			break
		}
		change, isKnown := changes[t.Change]
		if !isKnown || t.Change == "" {
			change, changes[t.Change] = len(examples), len(examples)
		}
		before.load(t.Code)
		e := example{change: change, features: before.features(commentedLines(t)), before: seen.tokensOf(t.Code, before)}
		e.start, e.end = before.on(t.Line-1, min(t.EndLine, t.Line+maxCommentedLines)-1)
		if t.Revision != nil {
			e.after = seen.tokensOf(t.Revision.Code, after)
		}
		if s, ok := subjectOf(t, before, after); ok {
			s.Thread, s.Features = len(examples), e.features
			m.Subjects = append(m.Subjects, s)
		}
		examples, m.Threads = append(examples, e), append(m.Threads, trained{ID: t.ID, Words: words.add(t)})
	}
	m.WordWeights = words.weights(len(examples))
	m.findPeers(examples)
	m.weighFeatures(examples)
	m.countEvidence(examples, seen.numbers)
	for i := range m.Subjects {
		m.Subjects[i].Topics = slices.DeleteFunc(m.Subjects[i].Topics, func(word string) bool { return !words.isTopic(word) })
	}
	m.patterns = newTrie(m.Subjects, numbering{})
	return m, nil
}

// Encode returns what Decode reads.
func (m *Model) Encode() ([]byte, error) {
	var out bytes.Buffer
	err := gob.NewEncoder(&out).Encode(m.stored)
	return out.Bytes(), err
}

// Decode trusts the shape of what Encode wrote, so the caller checks that it is undamaged.
func Decode(data []byte) (*Model, error) {
	m := &Model{}
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&m.stored); err != nil {
		return nil, err
	}
	m.patterns = newTrie(m.Subjects, numbering{})
	return m, nil
}

// maxFoundLines is the most lines by which a thread is found. A comment on a long range is about how it begins.
const maxFoundLines = 4

// commentedLines returns the first and last of those lines, from 0.
func commentedLines(t *thread.Thread) (first, last int) {
	if t.Line == 0 {
		return 0, maxFoundLines - 1
	}
	return t.Line - 1, min(t.EndLine, t.Line+maxFoundLines-1) - 1
}
