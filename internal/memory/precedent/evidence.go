package precedent

import "slices"

// evidence is what the rest of a history says of a subject, in changes.
type evidence struct {
	// Agreeing had a comment that makes the same point, on lines with the pattern.
	Agreeing int
	// Kept merged a commented member with the pattern in it. In Removed it went from the commented lines, and in Added it came.
	Kept, Removed, Added int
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
func (m *Model) countEvidence(examples []example, numbers numbering) {
	type tally struct{ kept, removed, added changeCount }
	patterns := newTrie(m.Subjects, numbers)
	tallies, growth := make([]tally, len(patterns.subjects)), make([]int, len(patterns.subjects))
	commented := make([][]int, len(examples)) // the patterns on each thread's lines
	var found []occurrence
	for i, e := range examples {
		found = patterns.find(found[:0], e.before)
		for _, o := range found {
			if o.start < e.end && e.start < o.end && !slices.Contains(commented[i], o.pattern) {
				commented[i] = append(commented[i], o.pattern)
			}
		}
		if e.after == nil {
			continue
		}
		before := len(found)
		found = patterns.find(found, e.after)
		for _, o := range found[:before] {
			growth[o.pattern]--
		}
		for _, o := range found[before:] {
			growth[o.pattern]++
			tallies[o.pattern].kept.add(e.change)
		}
		for _, o := range found {
			if by := growth[o.pattern]; by > 0 {
				tallies[o.pattern].added.add(e.change)
			} else if by < 0 && slices.Contains(commented[i], o.pattern) {
				tallies[o.pattern].removed.add(e.change)
			}
			growth[o.pattern] = 0
		}
	}
	for pattern, subjects := range patterns.subjects {
		for _, i := range subjects {
			s, t := &m.Subjects[i], &tallies[pattern]
			s.Evidence = evidence{Kept: t.kept.changes, Removed: t.removed.changes, Added: t.added.changes}
			for _, peer := range examples[s.Thread].peers {
				if slices.Contains(commented[peer], pattern) {
					s.Evidence.Agreeing++
				}
			}
		}
	}
}
