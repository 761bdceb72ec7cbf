package pattern

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

const (
	// maxEnclosing is how many enclosing nodes are also taken as the site of an edit.
	maxEnclosing = 4
	// minSiblingSimilarity is the share of tokens by which two siblings are taken for versions of each other.
	minSiblingSimilarity = 0.5
	// maxChangedSiblings is the most changed siblings in a row among which versions are looked for.
	maxChangedSiblings = 30
)

// A Rewrite says that some siblings were replaced by others, or by none.
type Rewrite struct{ Before, After []*syntax.Node }

// IsSelfContained reports whether nothing else changed in the rewrite's statement, so that it could be made by itself.
func (e Rewrite) IsSelfContained() bool {
	if len(e.After) == 0 || e.Before[0].Parent.IsBlock() {
		return true
	}
	for old, updated := e.Before[0], e.After[0]; !old.IsStatementOrMember() && !old.IsBlock() && !updated.IsBlock(); old, updated = old.Parent, updated.Parent {
		others := func(n *syntax.Node) []*syntax.Node {
			return slices.DeleteFunc(withoutModifiers(n.Parent), func(sibling *syntax.Node) bool { return sibling == n })
		}
		if !Equal(others(old), others(updated)) {
			return false
		}
	}
	return true
}

// A LabelChange is a change to the labels of a declaration or a line; see syntax.File.Labels.
// Remove and Add hold two labels each where their order was changed.
type LabelChange struct {
	Before      *syntax.Node
	Remove, Add string
}

type aligner struct {
	old, updated *syntax.File
	near         text.Span
	// isThorough has versions looked for in any number of changed siblings, each among the next maxChangedSiblings.
	isThorough bool
	recorded   map[rewriteKey]bool
	// path holds the pairs of nodes that are being compared, outermost first.
	path []Rewrite
	Changes
}

// Changes are the ways to describe what changed between two files.
type Changes struct {
	// Rewrites have each change at several sizes: as the name that was replaced, as the call that has it, and so on up to its statement.
	Rewrites []Rewrite
	Labels   []LabelChange
	// Pairs are the nodes that changed and are still of their kind, outermost first.
	Pairs []Pair
}

// A Pair is two versions of one node.
type Pair struct{ Before, After *syntax.Node }

// Diff returns what changed near a span of old.
func Diff(old, updated *syntax.File, near text.Span) Changes {
	a := &aligner{old: old, updated: updated, near: near, recorded: map[rewriteKey]bool{}}
	a.align(old.Root, updated.Root)
	return a.Changes
}

// DiffAll returns all that changed, even in a sweep through every member of a large class.
func DiffAll(old, updated *syntax.File) Changes {
	a := &aligner{old: old, updated: updated, near: text.Span{End: len(old.Source)}, isThorough: true, recorded: map[rewriteKey]bool{}}
	a.align(old.Root, updated.Root)
	return a.Changes
}

func (a *aligner) align(before, after *syntax.Node) {
	isChanged := before.Hash != after.Hash
	mayHoldJavadoc := before.IsMember() || before.Is("program", "class_body", "interface_body") // which no hash covers
	if !isChanged && !mayHoldJavadoc || !a.isNear(before) {
		return
	}
	a.path = append(a.path, Rewrite{[]*syntax.Node{before}, []*syntax.Node{after}})
	defer func() { a.path = a.path[:len(a.path)-1] }()
	if isChanged && before.Kind == after.Kind {
		a.Pairs = append(a.Pairs, Pair{before, after})
	}
	if isChanged && isReplacedWhole(before, after) {
		a.recordInnermost()
		if before.Kind != after.Kind || !before.Is("argument_list") {
			return
		}
	}
	a.compareLabels(before, after)
	old, updated := withoutModifiers(before), withoutModifiers(after)
	at, newAt := 0, 0
	for _, h := range append(diff.Hunks(hashes(old), hashes(updated)), diff.Hunk{Old: len(old), OldEnd: len(old), New: len(updated), NewEnd: len(updated)}) {
		for i, same := range old[at:h.Old] { // their Javadoc may differ
			a.align(same, updated[newAt+i])
		}
		if h.OldEnd > h.Old || h.NewEnd > h.New {
			a.alignRun(before, old[h.Old:h.OldEnd], updated[h.New:h.NewEnd])
		}
		at, newAt = h.OldEnd, h.NewEnd
	}
}

// isReplacedWhole reports whether comparing two nodes' children would not explain how they differ.
func isReplacedWhole(before, after *syntax.Node) bool {
	return before.Kind != after.Kind || before.Text != "" || containsCopy(before, after) || containsCopy(after, before)
}

// isNear counts a comment on any line of a statement, or on the header above a body.
func (a *aligner) isNear(n *syntax.Node) bool {
	reach := n.Span
	switch unit := n.Enclosing((*syntax.Node).IsStatementOrMember); {
	case unit == nil || n.Parent.IsBlock():
	case n.IsNestedStatement():
		reach.Start = n.Parent.Start
	case unit.Child("body") == nil && !unit.Is("if_statement"):
		reach = unit.Span
	default:
		reach.Start = unit.Start
	}
	reach.Start = min(reach.Start, a.old.Doc(n).Start)
	return n.Parent == nil || reach.Start <= a.near.End && a.near.Start <= reach.End
}

func withoutModifiers(n *syntax.Node) []*syntax.Node {
	return slices.DeleteFunc(slices.Clone(n.Children), func(child *syntax.Node) bool { return child.IsModifier })
}

func containsCopy(outer, inner *syntax.Node) bool {
	return outer.Find(func(n *syntax.Node) bool { return n.Hash == inner.Hash }) != nil
}

func hashes(nodes []*syntax.Node) []uint64 {
	all := make([]uint64, len(nodes))
	for i, n := range nodes {
		all[i] = n.Hash
	}
	return all
}

// recordInnermost records the innermost pair as a rewrite, and the pairs just around it.
func (a *aligner) recordInnermost() {
	for i := len(a.path) - 1; i > 0 && i >= len(a.path)-1-maxEnclosing; i-- {
		n := a.path[i].Before[0]
		if i < len(a.path)-1 && (n.IsBlock() || n.IsType() || n.IsMethod()) {
			return
		}
		a.record(a.path[i])
		if n.IsStatementOrMember() {
			return
		}
	}
}

// A rewriteKey has the first node and the length of each side, which is a run of siblings.
type rewriteKey struct {
	before, after   *syntax.Node
	removed, placed int
}

func (a *aligner) record(e Rewrite) {
	key := rewriteKey{before: e.Before[0], removed: len(e.Before), placed: len(e.After)}
	if len(e.After) > 0 {
		key.after = e.After[0]
	}
	if isCode := !e.Before[0].IsSyntax() || e.Before[0].IsEmptyStatement(); isCode && !a.recorded[key] {
		a.recorded[key], a.Rewrites = true, append(a.Rewrites, e)
	}
}

// alignRun accounts for children of parent that all differ from their successors.
func (a *aligner) alignRun(parent *syntax.Node, old, updated []*syntax.Node) {
	if len(old) == len(updated) && (len(old) == 1 || !parent.IsBlock()) {
		for i := range old {
			a.align(old[i], updated[i])
		}
		return
	}
	if !parent.IsBlock() || len(parent.Children) == 2 {
		a.recordInnermost()
	} else {
		a.recordReplacement(old, updated)
	}
	if max(len(old), len(updated)) > maxChangedSiblings && !a.isThorough {
		return
	}
	from, newFrom := 0, 0
	for i, before := range old {
		if j := successor(before, updated[newFrom:min(newFrom+maxChangedSiblings, len(updated))]); j >= 0 {
			if parent.IsBlock() {
				a.recordReplacement(old[from:i], updated[newFrom:newFrom+j])
			}
			a.align(before, updated[newFrom+j])
			from, newFrom = i+1, newFrom+j+1
		}
	}
	if parent.IsBlock() {
		a.recordReplacement(old[from:], updated[newFrom:])
	}
}

// recordReplacement records that statements or members gave way to others, from the first that is near.
func (a *aligner) recordReplacement(old, updated []*syntax.Node) {
	first := slices.IndexFunc(old, a.isNear)
	switch {
	case first < 0:
	case len(updated) == 0:
		a.record(Rewrite{Before: old[first : first+1]})
	case len(updated) == 1 || len(old) == 1:
		a.record(Rewrite{old, updated})
		a.record(Rewrite{old[first:], updated})
	default:
		a.record(Rewrite{old[first:], updated})
	}
}

// successor returns the index of the candidate that is most like a node, or -1.
func successor(n *syntax.Node, candidates []*syntax.Node) int {
	best, bestScore, tokens := -1, minSiblingSimilarity, syntax.Tokens(n)
	for i, candidate := range candidates {
		if candidate.Kind != n.Kind && (candidate.Field != n.Field || n.Field == "") {
			continue
		}
		score := diff.Similarity(tokens, syntax.Tokens(candidate))
		if n.Field != "" && candidate.Field == n.Field || n.Name() != "" && candidate.Name() == n.Name() {
			score++
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

func (a *aligner) compareLabels(before, after *syntax.Node) {
	old, updated := a.old.Labels(before), a.updated.Labels(after)
	name := before.NameNode()
	if name == nil || slices.Equal(old, updated) || !before.Parent.Is("formal_parameters") && a.near.Start > headerEnd(before) {
		return
	}
	add := func(remove, add string) {
		a.Labels = append(a.Labels, LabelChange{before, remove, add})
	}
	removed, added := without(old, updated), without(updated, old)
	for _, isRival := range []func(string) bool{IsAccess, func(label string) bool { return label[0] == '@' }} {
		if i, j := slices.IndexFunc(removed, isRival), slices.IndexFunc(added, isRival); i >= 0 && j >= 0 {
			add(removed[i], added[j])
			removed, added = slices.Delete(removed, i, i+1), slices.Delete(added, j, j+1)
		}
	}
	// Tags that came or went with the whole Javadoc say nothing of their own.
	wholeDoc := slices.Contains(removed, syntax.DocLabel) || slices.Contains(added, syntax.DocLabel)
	for _, label := range removed {
		if !wholeDoc || !strings.HasPrefix(label, syntax.TagPrefix) {
			add(label, "")
		}
	}
	for _, label := range added {
		if !wholeDoc || !strings.HasPrefix(label, syntax.TagPrefix) {
			add("", label)
		}
	}
	modifiers := before.Modifiers()
	for i := 1; i < len(modifiers); i++ {
		first, second := modifiers[i-1].Label(), modifiers[i].Label()
		areKeywords := modifiers[i].Text != "" && modifiers[i-1].Text != ""
		if j := slices.Index(updated, second); areKeywords && j >= 0 && j < slices.Index(updated, first) {
			add(first+" "+second, second+" "+first)
		}
	}
}

func headerEnd(declaration *syntax.Node) int {
	if body := declaration.Child("body"); body != nil {
		return body.Start
	}
	return declaration.End
}

// IsAccess reports whether a label is an access modifier.
func IsAccess(label string) bool {
	return label == "public" || label == "protected" || label == "private"
}

func without(all, others []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(label string) bool { return slices.Contains(others, label) })
}
