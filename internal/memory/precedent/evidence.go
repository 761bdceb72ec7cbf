package precedent

import (
	"iter"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
)

// evidence is what the rest of a history says of a subject, in changes.
type evidence struct {
	// Agreeing had a comment that makes the same point, on lines with the pattern.
	Agreeing int
	// Kept merged a commented member with the pattern in it. In Removed it went from the commented lines, and in Added it came.
	Kept, Removed, Added int
}

// A trie finds the patterns of subjects in one pass over some tokens. Its root is node 0.
type trie struct {
	next map[edge]int
	// subjects are those whose pattern ends at each node.
	subjects [][]int
}

type edge struct {
	from  int
	token string
}

func newTrie(subjects []subject) *trie {
	t := &trie{next: map[edge]int{}, subjects: make([][]int, 1)}
	for i, s := range subjects {
		node := 0
		for _, token := range s.Pattern {
			e := edge{node, token}
			if t.next[e] == 0 {
				t.next[e], t.subjects = len(t.subjects), append(t.subjects, nil)
			}
			node = t.next[e]
		}
		t.subjects[node] = append(t.subjects[node], i)
	}
	return t
}

// An occurrence is a pattern, by its last node, and the range of the tokens that have it.
type occurrence struct{ pattern, start, end int }

func (t *trie) find(c *code) (found []occurrence) {
	var follow func(node, start, at int)
	follow = func(node, start, at int) {
		if len(t.subjects[node]) > 0 {
			found = append(found, occurrence{node, start, at})
		}
		if at == len(c.tokens) {
			return
		}
		token := c.tokens[at]
		if next := t.next[edge{node, token.form}]; next != 0 {
			follow(next, start, at+1)
		}
		if token.Text == token.form {
			return
		}
		if next := t.next[edge{node, token.Text}]; next != 0 {
			follow(next, start, at+1)
		}
	}
	for start := range c.tokens {
		follow(0, start, start)
	}
	return found
}

// A changeCount counts the changes that it is told of. Threads come by date, so those of one change are seldom far apart.
type changeCount struct {
	changes int
	recent  [8]int // each plus 1
}

func (c *changeCount) add(change int) {
	if !slices.Contains(c.recent[:], change+1) {
		c.recent[c.changes%len(c.recent)] = change + 1
		c.changes++
	}
}

// countEvidence looks for every subject's pattern in every thread.
func (m *Model) countEvidence(threads iter.Seq2[*thread.Thread, error], examples []example) error {
	type tally struct{ kept, removed, added changeCount }
	tallies := make([]tally, len(m.patterns.subjects))
	commented := make([][]int, 0, len(examples)) // the patterns on each thread's lines
	for t, err := range threads {
		if err != nil {
			return err
		} else if len(commented) == len(examples) {
			break
		}
		before, change := read(t.Code), examples[len(commented)].change
		start, end := before.on(t.Line-1, min(t.EndLine, t.Line+maxCommentedLines)-1)
		var onLines []int
		growth := map[int]int{}
		for _, o := range m.patterns.find(before) {
			if growth[o.pattern]--; o.start < end && start < o.end && !slices.Contains(onLines, o.pattern) {
				onLines = append(onLines, o.pattern)
			}
		}
		if commented = append(commented, onLines); t.Revision == nil {
			continue
		}
		for _, o := range m.patterns.find(read(t.Revision.Code)) {
			growth[o.pattern]++
			tallies[o.pattern].kept.add(change)
		}
		for pattern, by := range growth {
			if by > 0 {
				tallies[pattern].added.add(change)
			} else if by < 0 && slices.Contains(onLines, pattern) {
				tallies[pattern].removed.add(change)
			}
		}
	}
	for pattern, subjects := range m.patterns.subjects {
		for _, i := range subjects {
			s, t := &m.Subjects[i], &tallies[pattern]
			s.Evidence = evidence{Kept: t.kept.changes, Removed: t.removed.changes, Added: t.added.changes}
			for _, peer := range examples[s.Thread].peers {
				if int(peer) < len(commented) && slices.Contains(commented[peer], pattern) {
					s.Evidence.Agreeing++
				}
			}
		}
	}
	return nil
}
