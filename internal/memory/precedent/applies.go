package precedent

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

// A Match is a thread whose comment can be said of a member.
type Match struct {
	Hit
	// Span is what it is about, in the member's text.
	Span text.Span
	// Changes is the number in which the point was made of such code.
	Changes int

	position int
	score    float64
}

// Matches returns the threads that apply to a member, the surest first, and
// one for each point and each place. It passes over those that skip is true of.
func (m *Model) Matches(member string, skip func(id int64) bool) []Match {
	c := read(member)
	p := place{code: c, body: c.bodyStart(), names: counts(texts(c.tokens)), words: counts(stems(member))}
	best, features := map[int]Match{}, map[[2]int][]uint32{}
	for _, o := range m.patterns.find(nil, c.numbered(m.patterns.numbers.lookUp)) {
		for _, i := range m.patterns.subjects[o.pattern] {
			s := &m.Subjects[i]
			core, id := o.start+s.Core, m.Threads[s.Thread].ID
			foreign := lacking(p.words, s.Topics)
			if s.score(1, foreign) < max(minScore, best[i].score) || skip(id) || !p.meets(s, core) {
				continue
			}
			lines := [2]int{c.tokens[core].line, c.tokens[core].line + min(s.Lines, maxFoundLines) - 1}
			if features[lines] == nil {
				features[lines] = c.features(lines[0], lines[1])
			}
			similarity := m.similarity(s.Features, features[lines])
			if score := s.score(similarity, foreign); score >= minScore && score > best[i].score {
				span := text.Span{Start: c.tokens[core].Start, End: c.tokens[o.end-1].End()}
				best[i] = Match{Hit{id, similarity}, span, 1 + s.Evidence.Agreeing, s.Thread, score}
			}
		}
	}
	var distinct []Match
	var taken []int
	for _, match := range slices.SortedFunc(maps.Values(best), func(a, b Match) int { return cmp.Or(cmp.Compare(b.score, a.score), a.position-b.position) }) {
		if !m.repeatsAny(match.position, taken) && !slices.ContainsFunc(distinct, func(other Match) bool { return other.Span.Overlaps(match.Span) }) {
			taken, distinct = append(taken, match.position), append(distinct, match)
		}
	}
	return distinct
}

// A place is a member in which subjects are looked for.
type place struct {
	*code
	body         int
	names, words map[string]int
}

// meets reports whether all that a comment names is around a core, and what it asks for is not.
func (p *place) meets(s *subject, core int) bool {
	if s.InBody != (core >= p.body) || lacking(p.words, s.Words)+lacking(p.names, s.Names) > 0 {
		return false
	}
	callee := p.calleeAt(core)
	isOutsideCalls := s.InBody && (callee == "" || s.Callee == "")
	if callee != s.Callee && (s.NeedsCallee || isOutsideCalls) {
		return false
	}
	line := p.tokens[core].line
	start, end := p.on(line-s.Lines+1, line+s.Lines)
	near := spaced(p.tokens[max(start, core-maxLineTokens):min(end, core+maxLineTokens)])
	isNear := func(name string) bool { return strings.Contains(near, " "+name+" ") }
	return !slices.ContainsFunc(s.Near, func(name string) bool { return !isNear(name) }) && !slices.ContainsFunc(s.Remedy, isNear)
}

// lacking returns how many of some words are not among others.
func lacking(others map[string]int, words []string) (n int) {
	for _, word := range words {
		if others[word] == 0 {
			n++
		}
	}
	return n
}
