package lesson

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// CaughtName stands in a fix's template for the variable of the catch around the site.
const CaughtName = "$caught"

// spellings returns the ways to write a target's or a fix's code for which the lesson holds.
func (l *Lesson) spellings(r pattern.Run) []pattern.Spelling {
	all := r.Spellings()
	if len(all) == 1 || l.Kind != Code || l.isReuse() || l.isAboutSpelling() {
		return all[:1]
	}
	// An edit that only changes operators corrects a condition, and says nothing of its opposite.
	if slices.ContainsFunc(l.Fixes, func(fix Fix) bool { return slices.Equal(operands(fix.Before), operands(fix.After)) }) {
		return slices.DeleteFunc(all, func(s pattern.Spelling) bool { return s.IsNegated })
	}
	return all
}

// isAboutSpelling reports whether a lesson may be asking for one spelling in place of another.
func (l *Lesson) isAboutSpelling() bool {
	if len(l.Fixes) == 0 {
		return !l.Origin.IsStated() && !strings.ContainsFunc(l.Add, unicode.IsLetter)
	}
	return slices.ContainsFunc(l.Fixes, func(fix Fix) bool {
		isSymmetrical := outline(fix.Before) == outline(fix.After)
		return !isSymmetrical && slices.ContainsFunc(fix.Before.Spellings(), func(s pattern.Spelling) bool { return outline(s.Run) == outline(fix.After) }) ||
			isSymmetrical && fix.Before[0].IsComparison()
	})
}

// operands returns a run's words and holes, in no order of the code's.
func operands(r pattern.Run) (words []string) {
	for _, leaf := range r.Leaves() {
		if leaf.Hole > 0 || strings.ContainsFunc(leaf.Text, unicode.IsLetter) {
			words = append(words, leaf.Text)
		}
	}
	slices.Sort(words)
	return words
}

// siteAt matches one spelling of the lesson's target.
func (l *Lesson) siteAt(f *syntax.File, n *syntax.Node, s pattern.Spelling) (facts.Site, bool) {
	if l.Role != "" && !hasRole(n, l.Role) {
		return facts.Site{}, false
	}
	if len(s.Run) > 1 || s.Run[0].Many {
		f.Look(n.Parent.Span)
	}
	fit, ok := s.Fit(f, n, l.importsFrom)
	if !ok || !l.isGiven(n) || fit.IsAdapted && !l.allows(fit, n) {
		return facts.Site{}, false
	}
	return facts.Site{File: f, Node: n, Holes: fit.Holes, IsMirrored: fit.IsMirrored}, true
}

// allows reports whether the parentheses, qualifiers or constants of some code are not themselves what the lesson asks for.
func (l *Lesson) allows(fit pattern.Fit, n *syntax.Node) bool {
	switch asksForConstant := syntax.Capitalised(l.Add) && l.Add == strings.ToUpper(l.Add); {
	case l.Origin == FromExamples, l.Origin == FromCustom: // any other may be asking for just that
		return true
	case fit.UsesConstant && (asksForConstant || l.Add == ""):
		return false
	case l.Remove != "" && !hasOwnToken(n, l.Remove), l.Becomes != "" && len(l.Fixes) == 0:
		return false
	}
	return !slices.ContainsFunc(l.Fixes, func(fix Fix) bool {
		if len(fix.After) == 0 || fix.After[0].Children == nil {
			return false
		}
		covered, _ := fix.After.Match(n)
		return covered != nil
	})
}

// importsFrom reports whether authors statically imported something from a class for the lesson's edit.
func (l *Lesson) importsFrom(class string) bool {
	return slices.ContainsFunc(l.Fixes, func(fix Fix) bool {
		return slices.ContainsFunc(fix.Imports, func(path string) bool {
			return strings.HasPrefix(path, "static ") && strings.Contains(path, "."+class+".")
		})
	})
}

// fixesAt returns the fixes of one of the lesson's rules that match at a site, written as its code is.
func (l *spelledLesson) fixesAt(site facts.Site, rule int) (fixes []Fix) {
	for i, fix := range l.Fixes {
		if fix.Rule != 0 && fix.Rule != rule+1 {
			continue
		}
		for _, s := range l.spelledFixes()[i] {
			// The guards have told which operand is which.
			if l.Shape[0].IsComparison() && s.IsMirrored != site.IsMirrored {
				continue
			}
			fit, ok := s.Fit(site.File, site.Node, func(string) bool { return true })
			if !ok || fit.IsAdapted && !l.allows(fit, site.Node) {
				continue
			}
			if after := fit.Template(withCaughtName(fix.After, site)); after != nil || fix.After == nil {
				fix.Before, fix.After = fit.Run, after
				fixes = append(fixes, fix)
			}
			break
		}
	}
	return fixes
}

func withCaughtName(template pattern.Run, site facts.Site) pattern.Run {
	return template.Replace(func(leaf *pattern.Pattern) *pattern.Pattern {
		if leaf.Text != CaughtName {
			return nil
		}
		return &pattern.Pattern{Kind: leaf.Kind, Text: site.Subject(facts.Caught).Name()}
	})
}
