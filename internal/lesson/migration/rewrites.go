package migration

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/jdk"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/lesson/survey"
)

const (
	// maxParsed is how many edits are compared as trees, maxParsedOfSwap how many for one swap, and maxHunks how many hunks of each.
	maxParsed, maxParsedOfSwap, maxHunks = 600, 10, 40
)

// A rewrite is one expression that a commit replaced, in general terms.
type rewrite struct {
	*edit
	fix lesson.Fix
	// qualified is the new side with a class before each static call.
	qualified pattern.Run
	// old and updated are the symbols of each side.
	old, updated []lesson.Symbol
	// lost and gained are the names that only one side has. Receivers are the types on which the old side calls.
	lost, gained, receivers []string
	holeTypes               []string
	// isResolved says that all that the old side calls is known to exist today.
	isResolved, isDeprecated bool
	example                  lesson.Example
}

// promisingHunks returns, for the edits that are worth a parse, the hunks to look at.
func (h *history) promisingHunks() (edits []*edit, hunks map[*edit][]*hunk) {
	support := map[swap]int{}
	for s, all := range h.swaps {
		if len(all) < 2 || 3*len(h.swaps[swap{s.gained, s.lost}]) > len(all) {
			continue
		}
		made := editsOf(all)
		commits := commitsOf(made)
		// A name that is written far more often than it is replaced is not on its way out, unless it has several meanings.
		isFading := countBefore(h.gains[s.lost], middle(commits)) <= len(commits)
		switch count := h.countIndependent(commits); {
		case isFading && (count >= 2 || len(made) >= minSweptFiles):
			support[s] = 3*count + min(len(made), 10)
		case count >= minCommits:
			support[s] = count
		}
	}
	swaps := slices.SortedFunc(maps.Keys(support), func(a, b swap) int {
		return cmp.Or(support[b]-support[a], strings.Compare(a.lost, b.lost), strings.Compare(a.gained, b.gained))
	})
	hunks = map[*edit][]*hunk{}
	for _, s := range swaps {
		for _, e := range sampleOf(editsOf(h.swaps[s])) {
			if _, isTaken := hunks[e]; !isTaken && len(edits) < maxParsed {
				edits, hunks[e] = append(edits, e), nil
			}
		}
	}
	for _, s := range swaps {
		for _, k := range h.swaps[s] {
			if own, isTaken := hunks[k.edit]; isTaken && len(own) < maxHunks && !slices.Contains(own, k) {
				hunks[k.edit] = append(own, k)
			}
		}
	}
	slices.SortStableFunc(edits, func(a, b *edit) int { return a.commit - b.commit })
	return edits, hunks
}

func editsOf(hunks []*hunk) (edits []*edit) {
	for _, k := range hunks {
		edits = append(edits, k.edit)
	}
	return slices.Compact(edits)
}

// sampleOf takes an edit of each of the newest commits and, where those are few, some more of each.
func sampleOf(edits []*edit) (sample []*edit) {
	share, taken := max(1, minSweptFiles/len(commitsOf(edits))), map[int]int{}
	for _, e := range edits {
		if taken[e.commit]++; taken[e.commit] <= share && len(sample) < maxParsedOfSwap {
			sample = append(sample, e)
		}
	}
	return sample
}

// readRewrites returns the rewrites that could be made of other code, the newest first.
func (m *miner) readRewrites(ctx context.Context) (all []*rewrite, err error) {
	edits, hunks := m.promisingHunks()
	for _, e := range edits {
		var sides [2]*syntax.File
		var spans [2][]text.Span
		for _, k := range hunks[e] {
			spans[0], spans[1] = append(spans[0], k.old), append(spans[1], k.updated)
		}
		for i, blob := range []string{e.OldBlob, e.NewBlob} {
			source, err := survey.Text(ctx, m.repo, blob)
			if err != nil {
				return nil, err
			}
			slices.SortFunc(spans[i], func(a, b text.Span) int { return a.Start - b.Start })
			sides[i] = m.today.Parse(e.Path, source, spans[i]...)
		}
		if sides[0] != nil && sides[1] != nil {
			all = append(all, m.rewritesIn(e, sides[0], sides[1], spans[0])...)
		}
	}
	return all, nil
}

var expressionKinds = []string{"method_invocation", "object_creation_expression", "field_access", "binary_expression", "unary_expression"}

// rewritesIn takes each change near some spans at the least size at which it is a whole expression.
func (m *miner) rewritesIn(e *edit, old, updated *syntax.File, spans []text.Span) (all []*rewrite) {
	changes := pattern.Diff(old, updated, text.Span{Start: spans[0].Start, End: spans[len(spans)-1].End}).Rewrites
	changes = slices.DeleteFunc(changes, func(c pattern.Rewrite) bool {
		if len(c.Before) != 1 || len(c.After) != 1 || !c.Before[0].Is(expressionKinds...) || !text.Touches(spans, c.Before[0].Span) {
			return true
		}
		isClass := types.For(old).NamesClass(c.Before[0]) || types.For(updated).NamesClass(c.After[0])
		return isClass || !c.IsSelfContained() || old.HasProblemIn(c.Before[0].Span) || updated.HasProblemIn(c.After[0].Span)
	})
	for _, c := range changes {
		hasSmaller := slices.ContainsFunc(changes, func(other pattern.Rewrite) bool {
			return other.Before[0] != c.Before[0] && c.Before[0].Contains(other.Before[0].Span)
		})
		if hasSmaller {
			continue
		}
		if r := m.generalise(c, old, updated); r != nil {
			r.edit, r.example = e, m.example(e, c.Before[0].Of(old.Source), c.After[0].Of(updated.Source))
			r.example.Line = 1 + strings.Count(updated.Source[:c.After[0].Start], "\n")
			all = append(all, r)
		}
	}
	return all
}

// generalise returns nil for an edit that is particular to its place, or that the compiler enforces.
func (m *miner) generalise(c pattern.Rewrite, old, updated *syntax.File) *rewrite {
	before, after := pattern.Generalise(c, pattern.Values, old.Source, updated.Source)
	hasForm := func(run pattern.Run) bool { return run != nil && run[0].Hole == 0 }
	if !hasForm(before) || !hasForm(after) || !passesOnSameValues(before, after) {
		return nil
	}
	// Code with no name in it is logic, and could not be looked for today.
	if namesTypeArgument(after) || (lesson.Target{Shape: before}).Word() == "" {
		return nil
	}
	was, is := lesson.ReferencesOf(old, before, c.Before), lesson.ReferencesOf(updated, after, c.After)
	if !was.IsPortable || !is.IsPortable || declaresAny(old, was.Symbols) || declaresAny(updated, is.Symbols) {
		return nil
	}
	r := &rewrite{fix: lesson.Fix{Before: was.Qualified, After: after, Imports: is.Imports}, qualified: is.Qualified, old: was.Symbols, updated: is.Symbols}
	r.lost, r.gained = surplus(namesIn(was.Qualified), namesIn(is.Qualified)), surplus(namesIn(is.Qualified), namesIn(was.Qualified))
	// The same change in several parts of one expression is no form of its own.
	if len(r.lost) > 0 && len(surplus(namesIn(before), append(namesIn(is.Qualified), r.lost...))) > 0 {
		return nil
	}
	oldState, newState := m.stateOf(old, was), m.stateOf(updated, is)
	if len(r.lost)+len(r.gained) == 0 || oldState == gone || newState <= deprecated || isOtherValue(c, old, updated) {
		return nil
	}
	r.isResolved, r.isDeprecated = oldState != unknown, oldState == deprecated
	r.holeTypes = lesson.HoleTypes(facts.Site{File: old, Node: c.Before[0]}, lesson.Fix{Before: before, After: after})
	for hole, uses := range was.Uses {
		if uses[0].Field == "object" {
			r.receivers = append(r.receivers, r.holeTypes[hole-1])
		}
	}
	if slices.Sort(r.receivers); slices.Contains(r.receivers, "") {
		return nil
	}
	return r
}

// passesOnSameValues reports whether an edit keeps every hole, and brings in no value of its own.
func passesOnSameValues(before, after pattern.Run) bool {
	valuesOf := func(run pattern.Run) (holes []int, literals []string) {
		for _, leaf := range run.Leaves() {
			if leaf.Hole > 0 {
				holes = append(holes, leaf.Hole)
			} else if strings.HasSuffix(leaf.Kind, "_literal") || leaf.Kind == "true" || leaf.Kind == "false" {
				literals = append(literals, leaf.Text)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(holes))), literals
	}
	oldHoles, oldLiterals := valuesOf(before)
	newHoles, newLiterals := valuesOf(after)
	isUnboxed := len(oldHoles) == 0 && after[0].Children == nil // as `Boolean.TRUE` is to `true`
	return slices.Equal(oldHoles, newHoles) && (isUnboxed || len(surplus(newLiterals, oldLiterals)) == 0)
}

// namesTypeArgument reports whether a template spells out a type that only its place could have given.
func namesTypeArgument(run pattern.Run) bool {
	return slices.ContainsFunc(run, func(p *pattern.Pattern) bool {
		return p.Kind == "type_arguments" && namesIn(p.Children) != nil || namesTypeArgument(p.Children)
	})
}

// isOtherValue reports whether an edit is sure to change what an expression is, rather than how it is written.
func isOtherValue(c pattern.Rewrite, old, updated *syntax.File) bool {
	before, after := c.Before[0], c.After[0]
	if before.Is("field_access") && after.Is("field_access", "identifier") && before.Name() != after.Name() {
		return true
	}
	if was, is := types.For(old).Target(before), types.For(updated).Target(after); !before.Parent.Is("argument_list") && was.Name != is.Name {
		return true // an import changed with it
	}
	was, is := types.Boxed(types.For(old).Of(before)), types.Boxed(types.For(updated).Of(after))
	return !before.Parent.Is("expression_statement") && was.IsKnown() && is.IsKnown() &&
		types.For(old).Assignable(was, is) == types.No && types.For(updated).Assignable(is, was) == types.No
}

func declaresAny(f *syntax.File, symbols []lesson.Symbol) bool {
	return slices.ContainsFunc(symbols, func(s lesson.Symbol) bool {
		name, _ := s.Parts()
		class := types.For(f).Class(name)
		return class != nil && class.Path == f.Path
	})
}

func namesIn(run pattern.Run) (names []string) {
	for _, leaf := range run.Leaves() {
		if leaf.IsName() {
			names = append(names, leaf.Text)
		}
	}
	return names
}

// A state is what has become of some API, the worst first.
type state int

const (
	gone state = iota
	deprecated
	unknown
	declared
)

// stateOfHeader heeds no deprecation in the JDK, whose table is of a later release than the project may use.
func stateOfHeader(h decl.Header, owner *decl.Class) state {
	if slices.Contains(h.Annotations, "Deprecated") && jdk.Class(owner.Name) == nil {
		return deprecated
	}
	return declared
}

// stateOf returns the worst state, today, of what some code refers to.
func (m *miner) stateOf(f *syntax.File, references lesson.References) state {
	r, worst := types.For(f), declared
	for _, s := range references.Symbols {
		worst = min(worst, m.stateOfSymbol(r, s))
	}
	for _, call := range references.Calls {
		methods, _ := r.Callees(call)
		_, isListed := r.Candidates(call)
		switch {
		case len(methods) > 0 && methods[0].Owner.Path == f.Path: // as that version had it
			worst = min(worst, m.stateOfSymbol(r, lesson.SymbolOf(methods[0].Owner.Name, methods[0].Name)), unknown)
		case len(methods) > 0:
			worst = min(worst, stateOfHeader(methods[0].Header, methods[0].Owner))
		case isListed:
			return gone
		case r.Of(call.Child("object")).IsKnown():
			worst = min(worst, unknown)
		}
	}
	return worst
}

// stateOfSymbol takes a library that is not at hand to have its symbol for as long as the project imports from that package.
func (m *miner) stateOfSymbol(r *types.Resolver, s lesson.Symbol) state {
	name, member := s.Parts()
	class := r.Class(name)
	switch {
	case class == nil && m.today.Declarer(name) == nil && m.today.UsesLibraryOf(name):
		return declared
	case class == nil:
		return gone
	case member == "" || stateOfHeader(class.Header, class) == deprecated:
		return stateOfHeader(class.Header, class)
	}
	if field := r.Field(decl.Named(name), member); field != nil {
		return stateOfHeader(field.Header, field.Owner)
	}
	methods, isComplete := r.Methods(decl.Named(name), member)
	best := gone
	if !isComplete && len(methods) == 0 {
		best = unknown
	}
	for _, method := range methods {
		if !method.Has(decl.Private) {
			best = max(best, stateOfHeader(method.Header, method.Owner))
		}
	}
	return best
}
