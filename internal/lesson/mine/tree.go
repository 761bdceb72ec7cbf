package mine

import (
	"cmp"
	"slices"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

const (
	// maxDepth is the most guards of one rule.
	maxDepth = 4
	// minGain is the evidence, in nats, that a learned guard needs. About a
	// hundred facts are tried, so one of them reaches 4.6 by chance.
	minGain = 6
	// maxExempt is the largest share of a lesson's sites that a folder may exempt. More is no exception, but
	// a sign that one part of the project was reviewed more closely than the rest.
	maxExempt = 0.5
	// contemporary is the length of the periods within which asked and passed sites are compared.
	contemporary = 365 * 24 * time.Hour
	// minLift is how many times more often code must be asked about where a guard holds than elsewhere.
	minLift = 4
	// answerCost is the evidence that each further answer in a guard must add.
	answerCost = 1
	// minAnswerChanges keeps an answer that one change alone gave out of a guard.
	minAnswerChanges = 1.2
	// fewAnswers is the size of a table's column for a question such as a member's access.
	fewAnswers = 6
)

// splitIntoRules grows a decision tree, each leaf of which is a rule. What is asked of
// a declaration's labels nearly always depends on who can see it, so that is split on first.
func (m *miner) splitIntoRules(c *candidate, all group) {
	if used := slices.Index(c.table.columns, facts.Used); c.Becomes == lesson.Nothing && used >= 0 && !m.NoGuards {
		m.splitByUse(c, all, used)
		return
	}
	column := slices.Index(c.table.columns, facts.Access)
	splitsByAccess := c.point == nil && c.Kind == lesson.Declaration && !c.IsReordering() && column >= 0
	if !splitsByAccess || m.NoGuards {
		m.grow(c, all, nil)
		return
	}
	for _, levels := range [][]string{{"public", "protected"}, {"package"}, {"private"}} {
		s := c.table.newSplit(column)
		for code, value := range c.table.values[column] {
			s.accepts[code] = slices.Contains(levels, value)
		}
		in, _ := s.divide(all)
		if pattern.IsAccess(c.Add) || pattern.IsAccess(c.Remove) { // the edit changes the answer
			in.complied = all.complied
		}
		m.grow(c, in, []lesson.Guard{c.table.guard(s)})
	}
}

// splitByUse parts deleting what nothing uses from deleting anything else. They are different
// requests, and the words of one would be false of the other.
func (m *miner) splitByUse(c *candidate, all group, column int) {
	s := c.table.newSplit(column)
	for code, value := range c.table.values[column] {
		s.accepts[code] = value == "no"
	}
	unused, others := s.divide(all)
	unused.complied, others.complied = all.complied, all.complied
	m.grow(c, unused, []lesson.Guard{{Fact: facts.Used, Values: []string{"no"}}})
	m.grow(c, others, []lesson.Guard{{Fact: facts.Used, Values: []string{"no"}, Not: true}})
}

// grow divides a group by the guard that best tells its asked sites from its
// passed ones, for as long as one does so beyond chance.
func (m *miner) grow(c *candidate, g group, guards []lesson.Guard) {
	if !m.hasSupport(c, g) {
		return
	}
	var best split
	if len(guards) < maxDepth && !m.NoGuards {
		best = m.bestSplit(c.table, g)
	}
	if best.accepts == nil {
		m.addLeaf(c, g, guards)
		return
	}
	in, out := best.divide(g)
	if c.Kind == lesson.Code && c.table.columns[best.column].IsAboutOwnCode() { // the edit changes the answer
		in.complied, out.complied = g.complied, g.complied
	}
	guard := c.table.guard(best)
	m.grow(c, in, append(slices.Clip(guards), guard))
	guard.Not = true
	m.grow(c, out, append(slices.Clip(guards), guard))
}

// bestSplit returns the zero split if none gains enough.
func (m *miner) bestSplit(t *table, g group) split {
	best, bestGain := split{}, float64(minGain)
	asked, passed := m.observations(g)
	for column, fact := range t.columns {
		if fact.Question == "callee" || fact.IsAboutNeighbours() { // its name says nearly the same; only a deletion's reason is looked for there
			continue
		}
		s, gain := splitColumn(t, column, asked, passed)
		if gain > bestGain && (fact.Subject != facts.Path || isExemption(s, g)) {
			best, bestGain = s, gain
		}
	}
	return best
}

// isExemption reports whether the code that a split leaves out is really written otherwise. Where that
// cannot be seen, it must be the smaller part.
func isExemption(s split, g group) bool {
	in, out := s.divide(g)
	inside, outside := float64(len(in.passed)+len(in.complied)), float64(len(out.passed)+len(out.complied))
	if len(g.complied) > 0 {
		return 2*float64(len(out.complied))*inside < float64(len(in.complied))*outside
	}
	return outside <= maxExempt*(inside+outside+float64(len(g.asks)))
}

// An observation is a row, and its share of its change.
type observation struct {
	row
	share float64
	// weight makes old asks less able to pass a shift in the code base off as a guard.
	weight float64
}

func (m *miner) observations(g group) (asked, passed []observation) {
	asks, sites := map[string]float64{}, map[*sampledChange]float64{}
	for _, a := range g.asks {
		asks[a.change]++
	}
	for _, a := range g.asks {
		asked = append(asked, observation{a.row, 1 / asks[a.change], m.mildRecencyWeight(a.date)})
	}
	for _, site := range g.passed {
		if !site.dropped {
			sites[site.change]++
		}
	}
	weights := contemporaryWeights(g.asks, sites)
	for _, site := range g.passed {
		if weight := weights[site.change]; !site.dropped && weight > 0 {
			passed = append(passed, observation{site.row, weight / sites[site.change], 1})
		}
	}
	return asked, passed
}

// contemporaryWeights weighs the changes that passed so that they are spread over time as the asks are.
// Otherwise any fact that came or went with the years, such as a folder, would seem to tell the two apart.
func contemporaryWeights(asks []*ask, passed map[*sampledChange]float64) map[*sampledChange]float64 {
	period := func(date time.Time) int64 { return date.Unix() / int64(contemporary/time.Second) }
	askedIn, passedIn, changes := map[int64]float64{}, map[int64]float64{}, map[string]bool{}
	for _, a := range asks {
		if !changes[a.change] {
			changes[a.change] = true
			askedIn[period(a.date)]++
		}
	}
	compared := 0.0
	for change := range passed {
		if passedIn[period(change.Date)]++; askedIn[period(change.Date)] > 0 {
			compared++
		}
	}
	weights := map[*sampledChange]float64{}
	for change := range passed {
		at := period(change.Date)
		// A change never counts for more than the one observation that it is.
		weights[change] = min(1, askedIn[at]/float64(max(len(changes), 1))*compared/passedIn[at])
	}
	return weights
}

// splitColumn selects the answers to one fact that are much commoner among asked
// sites than among passed ones, and returns the log-likelihood that this gains.
func splitColumn(t *table, column int, asks, passes []observation) (split, float64) {
	size, dependsOnProject := len(t.values[column]), t.columns[column].DependsOnProject()
	changes, asked, passed := make([]float64, size), make([]float64, size), make([]float64, size)
	var allAsked, allPassed float64
	// That a type is unknown tells nothing, and where more of the project is known it would not be so.
	isUnknown := func(o observation) bool { return o.row[column] == emptyAnswer && dependsOnProject }
	for _, o := range asks {
		if isUnknown(o) {
			continue
		}
		changes[o.row[column]] += o.share
		asked[o.row[column]] += o.share * o.weight
		allAsked += o.share * o.weight
	}
	for _, o := range passes {
		if isUnknown(o) {
			continue
		}
		passed[o.row[column]] += o.share
		allPassed += o.share
	}
	var codes []int
	for code := firstKnownAnswer; code < size; code++ {
		// A folder may be exempt from a convention; that one holds in a single folder is more often chance.
		confinesToFolder := t.columns[column].Subject == facts.Path && t.values[column][code] != "no"
		if changes[code] > minAnswerChanges && !confinesToFolder {
			codes = append(codes, code)
		}
	}
	lift := func(code int) float64 { return asked[code] / (passed[code] + 1) }
	slices.SortStableFunc(codes, func(a, b int) int { return cmp.Compare(lift(b), lift(a)) })

	var inChanges, inAsked, inPassed, bestGain float64
	taken := 0
	for i, code := range codes {
		inChanges, inAsked, inPassed = inChanges+changes[code], inAsked+asked[code], inPassed+passed[code]
		outAsked, outPassed := max(allAsked-inAsked, 0), max(allPassed-inPassed, 0)
		if inChanges < minChanges-0.01 || inAsked*outPassed < minLift*outAsked*inPassed {
			continue
		}
		credited := inAsked
		if size > fewAnswers { // among many answers, the first change only suggests one, and is no evidence for it
			credited *= 1 - float64(i+1)/inChanges
		}
		apart, together := logLikelihood(credited, inPassed)+logLikelihood(outAsked, outPassed), logLikelihood(credited+outAsked, allPassed)
		if gain := apart - together - answerCost*float64(i); gain > bestGain {
			taken, bestGain = i+1, gain
		}
	}
	best := t.newSplit(column)
	for _, code := range codes[:taken] {
		best.accepts[code] = true
	}
	return best, bestGain
}

// logLikelihood is that of some outcomes under the rate that fits them best.
func logLikelihood(asked, passed float64) float64 {
	return xLogRatio(asked, asked+passed) + xLogRatio(passed, asked+passed)
}
