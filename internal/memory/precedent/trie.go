package precedent

import "strings"

// A numbering gives each text or form of a token a number from 1, which is far cheaper to keep and to look up.
type numbering map[string]int32

func (n numbering) add(s string) int32 {
	number := n[s]
	if number == 0 {
		number = int32(len(n) + 1)
		n[strings.Clone(s)] = number
	}
	return number
}

func (n numbering) lookUp(s string) int32 { return n[s] }

// A numbered is a token, by the numbers of its form and its text.
type numbered struct{ form, text int32 }

func (c *code) numbered(number func(string) int32) []numbered {
	all := make([]numbered, len(c.tokens))
	for i := range c.tokens {
		t := &c.tokens[i]
		text := number(t.Text)
		if all[i] = (numbered{text, text}); t.form != t.Text {
			all[i].form = number(t.form)
		}
	}
	return all
}

// A trie finds the patterns of subjects in one pass over some tokens. Its root is node 0.
type trie struct {
	numbers numbering
	// first has the root's edges by their tokens, and next those of the other nodes.
	first []int32
	next  map[edge]int32
	// subjects are those whose pattern ends at each node.
	subjects [][]int
}

type edge struct{ from, token int32 }

// newTrie adds the tokens of the patterns to numbers, which must not grow afterwards.
func newTrie(subjects []subject, numbers numbering) *trie {
	t := &trie{numbers: numbers, next: map[edge]int32{}, subjects: make([][]int, 1)}
	for i, s := range subjects {
		var node int32
		for _, token := range s.Pattern {
			e := edge{node, numbers.add(token)}
			if t.next[e] == 0 {
				t.next[e], t.subjects = int32(len(t.subjects)), append(t.subjects, nil)
			}
			node = t.next[e]
		}
		t.subjects[node] = append(t.subjects[node], i)
	}
	t.first = make([]int32, len(numbers)+1)
	for e, node := range t.next {
		if e.from == 0 {
			t.first[e.token] = node
			delete(t.next, e)
		}
	}
	return t
}

func (t *trie) step(node, token int32) int32 {
	if node == 0 {
		return t.first[token]
	}
	return t.next[edge{node, token}]
}

// An occurrence is a pattern, by its last node, and the range of the tokens that have it.
type occurrence struct{ pattern, start, end int }

// find appends the occurrences in some tokens to found.
func (t *trie) find(found []occurrence, tokens []numbered) []occurrence {
	var follow func(node int32, start, at int)
	follow = func(node int32, start, at int) {
		if len(t.subjects[node]) > 0 {
			found = append(found, occurrence{int(node), start, at})
		}
		if at == len(tokens) {
			return
		}
		token := tokens[at]
		if next := t.step(node, token.form); next != 0 {
			follow(next, start, at+1)
		}
		if token.text == token.form {
			return
		}
		if next := t.step(node, token.text); next != 0 {
			follow(next, start, at+1)
		}
	}
	for start := range tokens {
		follow(0, start, start)
	}
	return found
}
