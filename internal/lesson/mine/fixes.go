package mine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

const (
	// fixAgreement is the share of the changes with some code that must have edited it in one way.
	fixAgreement = 0.6
	// maxFixes is how many ways of editing a lesson keeps.
	maxFixes = 6
)

// A variant is a fix with the asks that it would have answered.
type variant struct {
	lesson.Fix
	asks []*ask
	// types has, for each ask, those of the fix's holes.
	types [][]string
}

// agreedFixes returns the edits that several changes made alike, the largest first.
func agreedFixes(asks []*ask) []*variant {
	byBefore := map[string][]*ask{}
	variants := map[[2]string]*variant{}
	for _, a := range asks {
		for i, fix := range a.reading.fixes {
			key := [2]string{fix.Before.Key(), fix.After.Key()}
			if variants[key] == nil {
				variants[key] = &variant{Fix: fix}
			}
			v := variants[key]
			v.asks = append(v.asks, a)
			byBefore[key[0]] = append(byBefore[key[0]], a)
			if i < len(a.holeTypes) {
				v.types = append(v.types, a.holeTypes[i])
			}
		}
	}
	var agreed []*variant
	for _, key := range slices.SortedFunc(maps.Keys(variants), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		if n := countChanges(variants[key].asks); n >= minEdited && float64(n) >= fixAgreement*float64(countChanges(byBefore[key[0]])) {
			agreed = append(agreed, variants[key])
		}
	}
	// A hole in place of a name is earned only by examples with different names.
	agreed = slices.DeleteFunc(slices.Clone(agreed), func(v *variant) bool {
		return slices.ContainsFunc(agreed, func(other *variant) bool {
			return slices.Equal(other.asks, v.asks) && countLiterals(other.Before) > countLiterals(v.Before)
		})
	})
	slices.SortStableFunc(agreed, func(a, b *variant) int {
		return cmp.Or(len(b.Before)-len(a.Before), countLiterals(b.Before)-countLiterals(a.Before), len(b.asks)-len(a.asks))
	})
	return agreed[:min(len(agreed), maxFixes)]
}

func countLiterals(r pattern.Run) int {
	return len(slices.DeleteFunc(r.Leaves(), func(p *pattern.Pattern) bool { return p.Text == "" }))
}

// finish adds what the fix needs of the code that it is applied to.
func (v *variant) finish() lesson.Fix {
	fix := v.Fix
	for _, leaf := range fix.After.Leaves() {
		if name := importFor(leaf.Text, v.asks); name != "" && !slices.Contains(fix.Imports, name) {
			fix.Imports = append(fix.Imports, name)
		}
	}
	fix.Guards = append(fix.Guards, lesson.HoleGuards(fix, v.types)...)
	return fix
}

// holeTypes returns the type of each hole, for each of some fixes at a site.
func holeTypes(site facts.Site, fixes []lesson.Fix) (all [][]string) {
	for _, fix := range fixes {
		all = append(all, lesson.HoleTypes(site, fix))
	}
	return all
}

// importFor returns the import of a name that most of the asks' merged files have, or "".
func importFor(name string, asks []*ask) string {
	counts := map[string]int{}
	for _, a := range asks {
		for _, imported := range a.imports {
			if name != "" && strings.HasSuffix(imported, "."+name) {
				counts[imported]++
			}
		}
	}
	if all := keysByFallingValue(counts); len(all) > 0 {
		return all[0]
	}
	return ""
}
