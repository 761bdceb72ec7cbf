package lesson

import (
	"cmp"
	"slices"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// A Set is a memory's lessons. It may be used from several goroutines.
type Set struct {
	Lessons []*Lesson
	targets TargetIndex[*spelledLesson]
}

// A spelledLesson is a lesson with the ways to write its target and what each fix replaces. Most reviews need few of them.
type spelledLesson struct {
	*Lesson
	spelled      func() []pattern.Spelling
	spelledFixes func() [][]pattern.Spelling
}

func (l *Lesson) withSpellings() *spelledLesson {
	return &spelledLesson{
		l, sync.OnceValue(func() []pattern.Spelling { return l.spellings(l.Shape) }),
		sync.OnceValue(func() (all [][]pattern.Spelling) {
			for _, fix := range l.Fixes {
				all = append(all, l.spellings(fix.Before))
			}
			return all
		}),
	}
}

// NewSet prepares lessons for matching.
func NewSet(lessons []*Lesson) *Set {
	s := &Set{Lessons: lessons}
	for _, l := range lessons {
		if !l.Retired && l.EnforcedBy == "" {
			s.targets.AddLesson(l, l.withSpellings())
		}
	}
	return s
}

// A Match is a site that has not met a lesson.
type Match struct {
	*Lesson
	Rule *Rule
	Site facts.Site
	// Span is what is pointed at.
	Span text.Span
	// Fixes are those of the lesson's that match at the site, written as its code is.
	Fixes []Fix

	// skipsVerdict says that of a proposal only whether it fits is wanted.
	skipsVerdict bool
}

// AsksSameAs reports whether two matches ask for the same change to the same code.
func (m Match) AsksSameAs(other Match) bool {
	a, b := m.Site.Node, other.Site.Node
	if m.Kind != Code || other.Kind != Code {
		addsSame, removesSame := m.Add != "" && m.Add == other.Add, m.Remove != "" && m.Remove == other.Remove
		insertsSame := m.insertsWhatIsNamedBy(other) || other.insertsWhatIsNamedBy(m)
		return a == b && (addsSame || removesSame) || insertsSame
	}
	return a.Overlaps(b.Span) && slices.ContainsFunc(m.Actions, func(action string) bool { return slices.Contains(other.Actions, action) })
}

// IsAboutUnused reports whether a match holds only because nothing uses what its site declares.
func (m Match) IsAboutUnused() bool {
	return slices.ContainsFunc(slices.Concat(m.Guards, m.Rule.Guards), func(g Guard) bool {
		return g.Fact == facts.Used && slices.Contains(g.Values, "yes") == g.Not && m.Site.Answer(facts.Used) == "no"
	})
}

// Find returns the matches, of at least some confidence, that point into the
// spans. They are in the order of the code, and those of lines come last.
func (s *Set) Find(f *syntax.File, spans []text.Span, minConfidence float64) []Match {
	search := search{file: f, spans: spans, minConfidence: minConfidence}
	s.targets.Visit(f, spans, func(n *syntax.Node, l *spelledLesson) { search.try(n, l) })
	return search.matches
}

// A search collects the matches in one file.
type search struct {
	file          *syntax.File
	spans         []text.Span
	minConfidence float64
	matches       []Match
}

// try reports whether the lesson's shape and guards hold at the node, whatever then becomes of the match.
func (s *search) try(n *syntax.Node, l *spelledLesson) bool {
	if l.Confidence() < s.minConfidence {
		return false
	}
	site, rule := l.surestRuleAt(s.file, n)
	if rule < 0 || l.Rules[rule].Confidence < s.minConfidence {
		return false
	}
	if m, ok := l.matchOf(site, rule); ok && text.Touches(s.spans, text.Span{Start: m.Span.Start, End: m.Span.Start + 1}) {
		s.matches = append(s.matches, m)
	}
	return true
}

// MatchAt tries the lesson at one node.
func (l *Lesson) MatchAt(f *syntax.File, n *syntax.Node) (Match, bool) { return l.Matcher()(f, n) }

// A Matcher tries one lesson at a node.
type Matcher func(*syntax.File, *syntax.Node) (Match, bool)

// Matcher prepares the lesson to be tried at many nodes.
func (l *Lesson) Matcher() Matcher { return l.withSpellings().matchAt }

// matchAt is a Matcher.
func (l *spelledLesson) matchAt(f *syntax.File, n *syntax.Node) (Match, bool) {
	if site, rule := l.surestRuleAt(f, n); rule >= 0 {
		return l.matchOf(site, rule)
	}
	return Match{}, false
}

// surestRuleAt takes, of the spellings that match, the one with the surest rule, and then with the first. With none the rule is -1.
func (l *spelledLesson) surestRuleAt(f *syntax.File, n *syntax.Node) (surest facts.Site, rule int) {
	rule = -1
	for _, spelling := range l.spelled() {
		site, ok := l.siteAt(f, n, spelling)
		if !ok {
			continue
		}
		i := l.ruleAt(site)
		if i >= 0 && (rule < 0 || cmp.Or(cmp.Compare(l.Rules[rule].Confidence, l.Rules[i].Confidence), i-rule) < 0) {
			surest, rule = site, i
		}
	}
	return surest, rule
}

// matchOf returns the match at a site where a rule holds, unless something exempts the site.
func (l *spelledLesson) matchOf(site facts.Site, rule int) (Match, bool) {
	if l.hasUnknownAnnotation(site) || isHalfTyped(site.File, site.Node) {
		return Match{}, false
	}
	m := Match{Lesson: l.Lesson, Rule: &l.Rules[rule], Site: site, Span: l.Anchor(site.File, site.Node), Fixes: l.fixesAt(site, rule)}
	lacksFix := m.Rule.NeedsFix && len(m.Fixes) == 0
	return m, !lacksFix && !m.isSuppressed() && m.suitsRelease() && m.canSubstitute()
}

// ruleAt returns the position of the rule that holds at a site, or -1.
func (l *Lesson) ruleAt(site facts.Site) int {
	// Such a lesson says where code is at fault, so the tokens of its edit need not be looked for.
	isStated := l.Origin.IsStated() && l.Kind == Code
	if !isStated && l.IsMet(site) || !allHold(l.Guards, site) {
		return -1
	} else if !l.IsPossible(site) && !l.vouchesForAccess(site) {
		return -1
	}
	return slices.IndexFunc(l.Rules, func(r Rule) bool { return allHold(r.Guards, site) })
}

// vouchesForAccess reports whether a written rule asks for less access to what overrides nothing. That an
// annotation may need the wider one is a guess, and the team knows its frameworks.
func (l *Lesson) vouchesForAccess(site facts.Site) bool {
	n := site.Node
	isWrittenNarrowing := l.Origin == FromRule && l.Kind == Declaration && l.Remove != "" && l.narrowsAccess(n)
	return isWrittenNarrowing && len(n.Annotations()) > 0 && !n.Has("@Override")
}

// hasUnknownAnnotation reports whether a site has an annotation that the evidence never had, and that could matter.
func (l *Lesson) hasUnknownAnnotation(site facts.Site) bool {
	return l.isAnnotationSensitive(site) && slices.ContainsFunc(site.Annotations(), func(label string) bool {
		return !slices.Contains(compilerAnnotations, label) && !slices.Contains(l.Annotations, label)
	})
}

// isAnnotationSensitive reports whether annotations could make the lesson wrong at a site. In
// a body they bear only on a lesson that depends on whether a variable may be null.
func (l *Lesson) isAnnotationSensitive(site facts.Site) bool {
	if l.Origin.IsStated() || l.Kind == Argument {
		return false
	}
	return !site.InBody() || slices.ContainsFunc(l.Guards, func(g Guard) bool { return g.Question == "nullable" })
}

// isHalfTyped reports whether the statement or header at a node has a syntax problem.
func isHalfTyped(f *syntax.File, n *syntax.Node) bool {
	unit := n.Enclosing((*syntax.Node).IsStatementOrMember)
	if unit == nil {
		return f.HasProblemIn(n.Span)
	}
	span := unit.Span
	if body := unit.Child("body"); body != nil && unit.IsMember() {
		span.End = body.Start
	}
	return f.HasProblemIn(span)
}
