package mine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/lesson/rank"
)

// An example is an ask of a point, with every way to describe its edit.
type example struct {
	*ask
	// rule is the position of the case that it shows.
	rule    int
	actions []string
	// label is set if the edit changes the labels of the declaration at its site.
	label *lesson.Request
}

// LearnExamples returns the lessons of some points. What each asks for, its fixes and its messages come
// from the examples, as they would from a history. A lesson answers to the IDs of the released ones that it succeeds.
func LearnExamples(points []*Point, released []*lesson.Lesson) (*lesson.Collection, error) {
	learned := &lesson.Collection{Calibration: rank.Uncalibrated}
	var problems []error
	for _, p := range points {
		lessons := p.Outlines()
		examples := map[*lesson.Lesson][]example{}
		for _, t := range p.Examples {
			l, e, err := readExample(t, lessons)
			if err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", t.Change, err))
				continue
			}
			examples[l] = append(examples[l], e)
		}
		for i, l := range lessons {
			if err := cmp.Or(learnCases(l, examples[l]), inherit(l, p.scopes[i].formerIDs, released), learnRequest(l, examples[l])); err != nil {
				problems = append(problems, fmt.Errorf("%s, about %s: %w", p.Name, l.Where(), err))
			}
		}
		learned.Lessons = append(learned.Lessons, lessons...)
	}
	return learned, errors.Join(problems...)
}

// Outlines returns a lesson for each kind of code that a point is about, from its heading alone. They have no message and no fix.
func (p *Point) Outlines() []*lesson.Lesson {
	lessons := make([]*lesson.Lesson, len(p.scopes))
	for i, s := range p.scopes {
		lessons[i] = p.newLesson(s)
	}
	return lessons
}

// newLesson returns a lesson that finds a scope's sites, and asks only for what its heading states.
func (p *Point) newLesson(s *scope) *lesson.Lesson {
	l := &lesson.Lesson{
		ID: thread.NewKey("lesson", p.Name, s.request.Role+s.request.Shape.Key()+s.request.Action())[:8], Request: s.request,
		Origin: lesson.FromExamples, Category: p.category, Point: p.Name, Opposite: p.opposite, AskedAs: p.askedAs, Reason: p.reason,
		MendsOnlyFlaw: p.mendsOnlyFlaw, Caution: p.caution,
		Guards: s.guards, SuppressedBy: p.suppressedBy, ObsoleteFrom: p.obsoleteFrom, Rules: make([]lesson.Rule, max(len(s.cases), 1)),
	}
	if l.NamesCommonClass() {
		l.Guards = append(l.Guards, notNamesake)
	}
	for i, guards := range s.cases {
		l.Rules[i].Guards = guards
	}
	return l
}

// readExample finds the site that an example's comment is on, and reads the edit that was made there.
func readExample(t *thread.Thread, lessons []*lesson.Lesson) (*lesson.Lesson, example, error) {
	f, offset, err := parseCommented(t)
	if err != nil {
		return nil, example{}, err
	}
	found := lesson.NewSet(lessons).Find(f, []text.Span{commentedSpan(t, offset)}, 0)
	if len(found) == 0 {
		return nil, example{}, errors.New("the heading covers nothing on its commented lines")
	}
	m, site := found[0], found[0].Site
	e := example{ask: &ask{comment: newComment(t), reading: &reading{}, imports: importsOf(t)}}
	for &m.Rules[e.rule] != m.Rule {
		e.rule++
	}
	for _, r := range slices.DeleteFunc(readingsOf(t, fragments{}), func(r reading) bool { return r.Kind.IsDetail() }) {
		if !slices.Contains(e.actions, r.Action()) && r.Kind != lesson.Line {
			e.actions = append(e.actions, r.Action())
		}
		if offset+r.offset != site.Node.Start || !site.Node.Is(r.nodeKinds...) {
			continue
		}
		if r.Kind == lesson.Declaration {
			e.label = &r.Request
		}
		for _, fix := range r.fixes {
			fix.After = withCaughtHole(fix.After, site)
			covered, _ := fix.Before.Match(site.Node)
			isKnown := slices.ContainsFunc(e.reading.fixes, func(other lesson.Fix) bool { return other.Before.Key() == fix.Before.Key() })
			if covered != nil && !isKnown {
				e.reading.fixes = append(e.reading.fixes, fix)
			}
		}
	}
	if e.actions == nil { // the edit adds a member, or is inside an annotation
		added := lex.Code(cmp.Or(t.Revision.File, t.Revision.Code))
		if i := slices.IndexFunc(added, func(t lex.Token) bool { return !lex.IsKeyword(t.Text) && !strings.Contains(f.Source, t.Text) }); i >= 0 {
			e.actions = []string{"+" + added[i].Text}
		}
	}
	e.holeTypes = holeTypes(site, e.reading.fixes)
	return m.Lesson, e, nil
}

// withCaughtHole frees a template from the name that one example gave the exception that it caught.
func withCaughtHole(template pattern.Run, site facts.Site) pattern.Run {
	name := site.Subject(facts.Caught).Name()
	return template.Replace(func(leaf *pattern.Pattern) *pattern.Pattern {
		if leaf.Kind != "identifier" || leaf.Text != name || name == "" {
			return nil
		}
		return &pattern.Pattern{Kind: leaf.Kind, Text: lesson.CaughtName}
	})
}

// learnCases gives each rule the fixes on which its examples agree, and their first comment, since each was written to suit any code.
func learnCases(l *lesson.Lesson, examples []example) error {
	l.Tally = lesson.Tally{Changes: len(examples), Asked: float64(len(examples))}
	for i := range l.Rules {
		r := &l.Rules[i]
		var asks []*ask
		for _, e := range examples {
			if e.rule == i {
				asks = append(asks, e.ask)
			}
		}
		if len(asks) == 0 {
			return fmt.Errorf("case %d has no example", i+1)
		}
		for _, v := range agreedFixes(asks) {
			fix := v.finish()
			if len(l.Rules) > 1 {
				fix.Rule = i + 1
			}
			l.Fixes = append(l.Fixes, fix)
		}
		for _, a := range asks[:min(len(asks), maxEvidence)] {
			r.Threads = append(r.Threads, a.id)
		}
		r.Comment, r.Tally = toSentence(asks[0].text), lesson.Tally{Changes: len(asks), Asked: float64(len(asks))}
		r.Features = lesson.Features{AskRate: rank.Starter, ComplianceRate: rank.Neutral, Agreement: 1}
		r.Confidence, r.UnverifiedConfidence = rank.Starter, rank.Starter
	}
	return nil
}

// inherit gives a lesson the IDs and the actions of released ones, of which the IDs of their findings are made.
func inherit(l *lesson.Lesson, ids []string, released []*lesson.Lesson) error {
	for i, id := range ids {
		j := slices.IndexFunc(released, func(former *lesson.Lesson) bool { return former.ID == id })
		if j < 0 {
			return fmt.Errorf("no released lesson has the ID %s", id)
		}
		if i == 0 {
			l.ID = id
		} else {
			l.Aliases = append(l.Aliases, id)
		}
		l.FormerNames = append(l.FormerNames, released[j].FormerNames...)
		l.Aliases, l.Actions = append(l.Aliases, released[j].Aliases...), append(l.Actions, released[j].Actions...)
	}
	return nil
}

// learnRequest adds the actions that most of a lesson's examples have, and takes the first of all for its request.
// A request that the heading states stands, and gains only the actions that every example has.
func learnRequest(l *lesson.Lesson, examples []example) error {
	counts := map[string]int{}
	for _, e := range examples {
		for _, action := range e.actions {
			counts[action]++
		}
	}
	if stated := l.Action(); stated != "" {
		l.Actions = append(l.Actions, stated)
		for _, action := range keysByFallingValue(counts) {
			if isShared := counts[action] == len(examples) && len(examples) > 1; isShared && action != stated && l.Kind == lesson.Code {
				l.Actions = append(l.Actions, action)
			}
		}
		return nil
	}
	if deletion := "=" + lesson.Nothing; counts[deletion] == len(examples) {
		l.Actions = append(l.Actions, deletion)
	}
	for _, action := range keysByFallingValue(counts) {
		// A rearrangement that no other example has is in the words of one example's code.
		if 2*counts[action] > len(examples) && (action[0] != '=' || counts[action] > 1) || len(l.Actions) == 0 {
			l.Actions = append(l.Actions, action)
		}
	}
	if len(l.Actions) == 0 {
		return errors.New("no example shows an edit")
	}
	seen := map[string]bool{}
	l.Actions = slices.DeleteFunc(l.Actions, func(action string) (isRepeated bool) {
		isRepeated, seen[action] = seen[action], true
		return isRepeated
	})
	if label := examples[0].label; label != nil && label.Action() == l.Actions[0] {
		l.Request = *label
		return nil
	}
	switch action := l.Actions[0]; action[0] {
	case '-':
		l.Remove = action[1:]
	case '+':
		l.Add = action[1:]
	default:
		l.Becomes = action[1:]
	}
	return nil
}
