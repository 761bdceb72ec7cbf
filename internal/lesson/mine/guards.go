package mine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// noiseShare is the share of the evidence below which an answer is taken for noise.
const noiseShare = 0.1

// A group is the evidence that some guards select.
type group struct {
	asks             []*ask
	passed, complied []*sampledSite
	later            heldBack
}

// heldBack is evidence that is divided along with the rest, and that nothing is learned from.
type heldBack struct {
	asks  []*ask
	sites []*sampledSite
}

// A leaf is a group that no further guard divides, with the rule that it makes.
type leaf struct {
	group
	rule lesson.Rule
}

func (m *miner) addLeaf(c *candidate, g group, guards []lesson.Guard) {
	c.leaves = append(c.leaves, &leaf{g, lesson.Rule{Guards: guards, Tally: m.tally(c, g)}})
}

// A split is a guard in terms of a table.
type split struct {
	column  int
	accepts []bool // by answerCode
}

// newSplit returns a split that accepts nothing yet.
func (t *table) newSplit(column int) split { return split{column, make([]bool, len(t.values[column]))} }

func (s split) divide(g group) (in, out group) {
	return g.divide(func(a *ask) bool { return s.accepts[a.row[s.column]] }, func(site *sampledSite) bool { return s.accepts[site.row[s.column]] })
}

func (g group) divide(takesAsk func(*ask) bool, takesSite func(*sampledSite) bool) (in, out group) {
	in.asks, out.asks = partition(g.asks, takesAsk)
	in.passed, out.passed = partition(g.passed, takesSite)
	in.complied, out.complied = partition(g.complied, takesSite)
	in.later.asks, out.later.asks = partition(g.later.asks, takesAsk)
	in.later.sites, out.later.sites = partition(g.later.sites, takesSite)
	return in, out
}

func partition[T any](items []T, takes func(T) bool) (in, out []T) {
	for _, item := range items {
		if takes(item) {
			in = append(in, item)
		} else {
			out = append(out, item)
		}
	}
	return in, out
}

func (t *table) guard(s split) lesson.Guard {
	g := lesson.Guard{Fact: t.columns[s.column]}
	for code, accepted := range s.accepts {
		if accepted {
			g.Values = append(g.Values, t.values[s.column][code])
		}
	}
	slices.Sort(g.Values)
	return g
}

// learnRules gives a candidate its guards and its leaves.
func (m *miner) learnRules(c *candidate) {
	all := group{c.asks, c.passed.sites, c.complied.sites, c.later}
	if c.point != nil {
		c.Tally = m.tally(c, all)
		m.splitIntoRules(c, all)
		return
	}
	if !m.NoGuards {
		all = m.restrictToObservedValues(c, all)
	}
	needsReason := c.isDeletion() && !m.NoGuards
	if needsReason && len(all.asks) > 0 {
		var hasReason bool
		all, hasReason = restrictToReason(c, all)
		needsReason = !hasReason
	}
	if c.NamesCommonClass() && !slices.ContainsFunc(all.asks, func(a *ask) bool { return a.usesNamesake }) {
		c.Guards = append(c.Guards, notNamesake)
	}
	c.Guards = append(c.Guards, receiversAreNotNamesakes(c, all.asks)...)
	c.asks = all.asks
	c.Annotations = observedAnnotations(all)
	c.Tally = m.tally(c, all)
	if m.hasSupport(c, all) {
		m.splitIntoRules(c, all)
	}
	if needsReason {
		c.dropUnexplained()
	}
}

// notNamesake keeps a lesson about a class of the JDK from another class of that name.
var notNamesake = lesson.Guard{Fact: facts.Namesake, Values: []string{"yes"}, Not: true}

// receiversAreNotNamesakes returns guards that keep a lesson about calls on classes of the JDK from other classes of their names.
func receiversAreNotNamesakes(c *candidate, asks []*ask) (guards []lesson.Guard) {
	for column, fact := range c.table.columns {
		hole, err := strconv.Atoi(strings.TrimPrefix(fact.Subject, "$"))
		if err != nil || fact.Question != "type" || lesson.CalledOn(hole, c.Shape) == "" {
			continue
		}
		g := lesson.Guard{Fact: fact, Not: true}
		for _, a := range asks {
			name := c.table.answer(column, a.row)
			if types.CommonClass(name).IsKnown() && !slices.Contains(c.table.values[column], facts.NamesakePrefix+name) {
				g.Values = append(g.Values, facts.NamesakePrefix+name)
			}
		}
		if g.Values = slices.Compact(slices.Sorted(slices.Values(g.Values))); len(g.Values) > 0 {
			guards = append(guards, g)
		}
	}
	return guards
}

// restrictToObservedValues adds guards that need no statistics: where a fact bears on
// what an edit would mean, an answer that the evidence never had is a reason for silence.
func (m *miner) restrictToObservedValues(c *candidate, g group) group {
	for column, fact := range c.table.columns {
		if len(g.asks) == 0 || !mustBeObserved(c, fact) {
			continue
		}
		s := c.table.newSplit(column)
		asked := make([]float64, len(s.accepts))
		for _, a := range g.asks {
			asked[a.row[column]]++
		}
		for code := firstKnownAnswer; code < len(s.accepts); code++ {
			share := asked[code] / float64(len(g.asks))
			switch {
			case fact.Question == "fields", fact.Question == "nullable": // authors often change these along with the edit
				s.accepts[code] = share >= 0.5
			case slices.Contains(semanticQuestions, fact.Question):
				s.accepts[code] = share >= noiseShare
			default:
				s.accepts[code] = share >= noiseShare || asked[code] >= minChanges
			}
		}
		guard := c.table.guard(s)
		if fact.Question == "primitive" && s.accepts[emptyAnswer] {
			// That a type is unknown is no evidence: the guard excludes what no known one was, and with none known there is none.
			if len(guard.Values) == 1 {
				continue
			}
			guard.Not, guard.Values = true, slices.DeleteFunc([]string{"array", "no", "yes"}, func(v string) bool { return slices.Contains(guard.Values, v) })
		}
		in, _ := s.divide(g)
		in.complied = g.complied // the form that is asked for may well answer otherwise
		c.Guards, g = append(c.Guards, guard), in
	}
	return g
}

// mustBeObserved reports whether a fact's answers are limited to those that the asks had.
func mustBeObserved(c *candidate, fact facts.Fact) bool {
	if c.Kind.IsDetail() { // its target's premise says what it must be
		return false
	}
	ofSite := fact.Subject == facts.Self
	switch fact.Question {
	case "exits":
		rewritesIf := c.Shape[0].Kind == "if_statement" && c.Add != "{"
		return rewritesIf || decidesMeaning(c, fact)
	case "callee":
		return isAlwaysOneCall(c, fact)
	case "nullable", "variable":
		return wrapsValue(c) && (ofSite || fact.IsOfPart() || fact.Subject == facts.Member)
	case "kind":
		if fact.Subject == facts.Member {
			return wrapsValue(c)
		}
		ofLabelledClass := fact.Subject == facts.Class && c.Kind != lesson.Code
		return (ofSite || ofLabelledClass) && c.Shape[0].Kind+c.Role != ""
	case "access":
		return ofSite && c.Becomes == lesson.Nothing
	case "primitive":
		return c.Kind == lesson.Code && (ofSite || fact.IsOfPart())
	}
	return decidesMeaning(c, fact)
}

// wrapsValue reports whether a request puts a call round a variable. Such a call may do anything to it.
func wrapsValue(c *candidate) bool {
	addsName := c.Kind == lesson.Code && c.Add != "" && !lex.IsKeyword(c.Add)
	return addsName && slices.ContainsFunc(c.asks, func(a *ask) bool { return a.reading.wrapsVariable })
}

// isAlwaysOneCall reports whether nearly all asks were on calls of one method that
// the shape leaves open. A hole in its place is earned only by examples that differ.
func isAlwaysOneCall(c *candidate, fact facts.Fact) bool {
	hasName := slices.ContainsFunc(c.Shape.Leaves(), func(p *pattern.Pattern) bool { return p.Kind == "identifier" && p.Text != "" })
	switch {
	case c.Kind != lesson.Code:
		return false
	case hasName && fact.Subject != facts.Self:
		return false
	case c.Shape[0].Children != nil && fact.Subject == facts.Call:
		return false
	}
	column, counts := slices.Index(c.table.columns, fact), map[string]int{}
	for _, a := range c.asks {
		counts[c.table.answer(column, a.row)]++
	}
	top := keysByFallingValue(counts)[0]
	return top != "" && float64(counts[top]) >= (1-noiseShare)*float64(len(c.asks))
}

// semanticQuestions are those on which it depends whether an edit keeps the code's meaning.
var semanticQuestions = []string{"assigned", "closed", "escapes", "exits", "instance", "fields"}

// decidesMeaning reports whether a fact is a semantic question that bears on a candidate's edit.
func decidesMeaning(c *candidate, fact facts.Fact) bool {
	if fact.Question == "exits" {
		return c.Remove == "else" || c.Add == "else"
	}
	ofDeclaration := fact.Subject == facts.Self && strings.HasSuffix(c.Shape[0].Kind, "_declaration")
	if !ofDeclaration || !slices.Contains(semanticQuestions, fact.Question) || c.Becomes == lesson.Nothing {
		return false
	}
	// A change of labels keeps the meaning, but one annotation in place of another may treat a class's fields otherwise.
	swapsAnnotation := strings.HasPrefix(c.Remove, "@") && c.Add != ""
	return c.Kind == lesson.Code || swapsAnnotation && fact.Question == "fields"
}

// observedAnnotations lists the annotations on asked sites, and on those that complied in several changes.
func observedAnnotations(g group) []string {
	var observed []string
	for _, a := range g.asks {
		observed = append(observed, a.annotations...)
	}
	changes := changesByWord[*sampledChange]{}
	for _, site := range g.complied {
		changes.add(site.annotations, site.change)
	}
	for label, in := range changes {
		if len(in) >= minChanges {
			observed = append(observed, label)
		}
	}
	slices.Sort(observed)
	return slices.Compact(observed)
}
