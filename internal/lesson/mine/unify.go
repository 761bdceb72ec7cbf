package mine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

const (
	// neighbours is with how many others, in each of two orders, an edit is unified.
	neighbours = 4
	// maxGeneralisations is how many are kept of the edits with one action on one kind of node.
	maxGeneralisations = 16
	// maxOpened is the most places in which two edits may differ.
	maxOpened = 2
	// minParticularity is a name, or two keywords or operators; see pattern.Run.Particularity.
	minParticularity = 2
	// A word ties two comments together if at most one in linkingWordRatio has it.
	linkingWordRatio = 20
)

// addUnifiedReadings adds, to each comment's readings, those that come of unifying its edit with others.
func (m *miner) addUnifiedReadings(readings [][]reading) {
	buckets := map[string][]*sighting{}
	for i := range readings {
		for _, r := range readings[i] {
			if r.edit.Before != nil {
				key := r.Action() + " " + r.Shape[0].Kind
				buckets[key] = append(buckets[key], &sighting{thread: i, change: m.comments[i].change, reading: r})
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(buckets)) {
		if bucket := buckets[key]; len(bucket) >= minChanges {
			for _, g := range m.generalise(bucket) {
				for _, s := range g.instancesIn(bucket) {
					readings[s.thread] = append(readings[s.thread], s.reading)
				}
			}
		}
	}
}

// isWorthUnifying reports whether a rewrite is not better described by a part of it. Of deletions, only those of calls have enough in common.
func isWorthUnifying(e pattern.Rewrite) bool {
	n := e.Before[0]
	if len(e.After) == 0 {
		return n.Is("expression_statement")
	}
	holdsOneValue := n.Is("expression_statement", "return_statement", "throw_statement", "local_variable_declaration", "variable_declarator", "argument_list", "parenthesized_expression")
	return !n.IsMember() && (!holdsOneValue || len(e.Before)+len(e.After) > 2 || n.Kind != e.After[0].Kind)
}

// A sighting is one thread's reading.
type sighting struct {
	thread int
	change string
	reading
}

// A generalisation is an edit that stands for one sighting or more.
type generalisation struct {
	pattern.Edit
	key string
	// words are the uncommon ones that their comments share, change is that of the first, and particularity that of the most particular.
	words         []string
	change        string
	particularity int
	// isNamed says that their comments all name the token that is added or removed.
	isNamed bool
	votes   int
}

// generalise unifies edits that are alike and whose comments are too, and then the results. It returns those that came up most.
func (m *miner) generalise(bucket []*sighting) []*generalisation {
	var edits []*generalisation
	for _, s := range bucket {
		words := slices.DeleteFunc(slices.Clone(m.comments[s.thread].words), func(word string) bool {
			return m.words.uses[word]*linkingWordRatio > m.words.comments+100 && m.words.uses[word] > 2*len(bucket)
		})
		edits = append(edits, &generalisation{
			Edit: s.edit, key: s.Shape.Key(), words: words, change: s.change, particularity: s.Shape.Particularity(),
			isNamed: s.Becomes == "" && strings.Contains(strings.ToLower(m.comments[s.thread].text), strings.ToLower(s.Add+s.Remove)),
		})
	}
	found := map[string]*generalisation{}
	unifyNeighbours(edits, found)
	unifyNeighbours(mostVoted(found), found)
	return mostVoted(found)
}

func mostVoted(found map[string]*generalisation) []*generalisation {
	all := slices.SortedFunc(maps.Values(found), func(a, b *generalisation) int { return cmp.Or(b.votes-a.votes, strings.Compare(a.key, b.key)) })
	return all[:min(len(all), maxGeneralisations)]
}

// unifyNeighbours pairs the edits that start alike, and those that end alike, which spares it trying all pairs.
func unifyNeighbours(edits []*generalisation, found map[string]*generalisation) {
	backwards := map[*generalisation]string{}
	for _, e := range edits {
		key := []byte(e.key)
		slices.Reverse(key)
		backwards[e] = string(key)
	}
	for _, order := range []func(a, b *generalisation) int{
		func(a, b *generalisation) int { return strings.Compare(a.key, b.key) },
		func(a, b *generalisation) int { return strings.Compare(backwards[a], backwards[b]) },
	} {
		slices.SortStableFunc(edits, order)
		for i, a := range edits {
			for _, b := range edits[i+1 : min(i+1+neighbours, len(edits))] {
				if g := a.unify(b); g != nil {
					found[g.key] = cmp.Or(found[g.key], g)
					found[g.key].votes++
				}
			}
		}
	}
}

// unify returns nil unless two edits were asked for in like words, enough of what each names is left,
// and either the template or the comments say what to do.
func (g *generalisation) unify(other *generalisation) *generalisation {
	isSameChange := g.change == other.change && g.votes == 0
	if g.key == other.key || isSameChange || !containsAny(g.words, other.words) {
		return nil
	}
	edit, opened := pattern.Unify(g.Edit, other.Edit)
	most, left := max(g.particularity, other.particularity), edit.Before.Particularity()
	isNamed := g.isNamed && other.isNamed
	if opened > maxOpened || left < minParticularity || 3*left < most || edit.After == nil && !isNamed {
		return nil
	}
	shared := slices.DeleteFunc(slices.Clone(g.words), func(word string) bool { return !slices.Contains(other.words, word) })
	return &generalisation{Edit: edit, key: edit.Before.Key(), words: shared, change: g.change, particularity: most, isNamed: isNamed}
}

// instancesIn returns the sightings that a generalisation covers, read as that, if they are from enough changes.
func (g *generalisation) instancesIn(bucket []*sighting) (instances []sighting) {
	removed := bucket[0].Remove
	if removed != "" && !slices.ContainsFunc(g.Before.Leaves(), func(p *pattern.Pattern) bool { return p.Text == removed }) {
		return nil
	}
	changes := map[string]bool{}
	for _, s := range bucket {
		unified, _ := pattern.Unify(g.Edit, s.edit) // an instance leaves it as it is
		if unified.Before == nil || unified.Before.Key() != g.key {
			continue
		}
		instance := *s
		instance.instance, instance.Shape, instance.edit = s.Shape.Key(), g.Before, pattern.Edit{}
		if unified.After != nil {
			instance.fixes = append(slices.Clip(s.fixes), lesson.Fix{Before: g.Before, After: g.After})
		}
		instances, changes[s.change] = append(instances, instance), true
	}
	if len(changes) < minChanges {
		return nil
	}
	return instances
}

// isUnified reports whether most of a candidate's edits have its shape only once they are unified.
func (c *candidate) isUnified() bool {
	edited := c.editedAsks()
	unified, _ := partition(edited, func(a *ask) bool { return a.reading.instance != "" })
	return c.Kind == lesson.Code && 2*len(unified) > len(edited)
}

// isEarned reports whether the edits behind a request differ where it leaves something open. A hole
// that unifying made needs more changes than a lesson may, since any two edits have something in common.
func (c *candidate) isEarned() bool {
	edited := c.editedAsks()
	if slices.ContainsFunc(edited, func(a *ask) bool { return a.reading.instance == "" }) {
		return true
	}
	differ := slices.ContainsFunc(edited, func(a *ask) bool { return a.reading.instance != edited[0].reading.instance })
	return differ && (c.Kind != lesson.Code || countChanges(edited) >= minChanges)
}
