package lesson

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// minSameType is how many edits must have had one type in a hole for that to be taken as a condition.
const minSameType = 3

// HoleTypes returns the type of each hole of a fix at a site. Where the fix calls one method
// in place of another, that is the most general type that has both.
func HoleTypes(site facts.Site, fix Fix) []string {
	r := types.For(site.File)
	_, site.Holes = fix.Before.Match(site.Node)
	names := make([]string, len(site.Holes))
	for i := range names {
		t := r.Of(site.Subject("$" + strconv.Itoa(i+1)))
		if declarer := r.Declarer(t, CalledOn(i+1, fix.Before), CalledOn(i+1, fix.After)); declarer.IsKnown() {
			t = declarer
		}
		names[i] = strings.Clone(facts.TypeName(site.File, t))
	}
	return names
}

// HoleGuards returns what a fix needs of its holes, given their HoleTypes in each edit that made it.
func HoleGuards(fix Fix, edits [][]string) (guards []Guard) {
	for hole := 1; len(edits) > 0 && hole <= len(edits[0]); hole++ {
		var seen []string
		for _, names := range edits {
			if hole <= len(names) {
				seen = append(seen, names[hole-1])
			}
		}
		seen = slices.Compact(slices.Sorted(slices.Values(seen)))
		// What a type offers is known only of the types that it was done to.
		use := useOf(hole, fix.After)
		hasNewUse := use != "" && use != useOf(hole, fix.Before)
		isAlwaysOneType := len(seen) == 1 && seen[0] != "" && len(edits) >= minSameType
		if hasNewUse || isAlwaysOneType {
			fact := facts.Fact{Subject: "$" + strconv.Itoa(hole), Question: "type"}
			guards = append(guards, Guard{Fact: fact, Values: slices.DeleteFunc(seen, func(name string) bool { return name == "" })})
		}
	}
	return guards
}

// CalledOn returns the name of a method that a run calls on a hole, or "".
func CalledOn(hole int, r pattern.Run) string {
	for _, p := range r {
		if p.Kind == "method_invocation" && len(p.Children) == 4 && p.Children[0].Hole == hole {
			return p.Children[2].Text
		} else if name := CalledOn(hole, p.Children); name != "" {
			return name
		}
	}
	return ""
}

// useOf says what a run demands of a hole's type: a call on it, or that it be a resource.
func useOf(hole int, r pattern.Run) string {
	for _, p := range r {
		first := slices.IndexFunc(p.Children, func(child *pattern.Pattern) bool { return child.Text != "final" })
		makesDemand := p.Kind == "resource" || p.Kind == "method_invocation" && len(p.Children) > 2
		if makesDemand && first >= 0 && p.Children[first].Hole == hole {
			return p.Kind + " " + p.Children[first+1:].String()
		}
		if use := useOf(hole, p.Children); use != "" {
			return use
		}
	}
	return ""
}
