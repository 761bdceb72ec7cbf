package review

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/types"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review/brief"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// The most of each that a brief is offered.
const maxRules, maxEarlier, maxSimilar = 8, 6, 5

// Brief gathers what a reviewer of some subjects of one document should know. The messages are those of the change's commits.
func (e *Engine) Brief(ctx context.Context, messages []string, subjects ...Subject) (*brief.Brief, error) {
	s := Subject{Doc: subjects[0].Doc, listing: subjects[0].listing}
	for _, one := range subjects {
		s.Members = append(s.Members, one.Members...)
	}
	slices.SortFunc(s.Members, byStart)
	b := &brief.Brief{Code: e.codeOf(ctx, s), Messages: messages}
	var search errgroup.Group
	search.Go(func() (err error) {
		b.Earlier, b.Precedents, err = e.threadsFor(ctx, s)
		return err
	})
	b.Rules = append(e.writtenRulesFor(ctx, s.Doc.Path), e.rulesFor(ctx, s)...)
	reported, err := e.reported(ctx, s)
	for _, f := range reported {
		b.Reported = append(b.Reported, brief.Report{Line: s.Doc.Lines.Line(f.Span.Start) + 1, Message: f.Message})
	}
	return b, cmp.Or(search.Wait(), err)
}

func (e *Engine) codeOf(ctx context.Context, s Subject) *brief.Code {
	code := brief.NewCode(s.Doc.Path, s.Doc.File, s.listing, e.worldOf(ctx, s.Doc), s.Members)
	outline := code.Outline
	code.Outline = func(source string) *javaparse.File { return e.outlines.get(source, outline) }
	return code
}

// reported returns each finding of the lessons in a subject, whether it is shown or was silenced.
func (e *Engine) reported(ctx context.Context, s Subject) ([]Finding, error) {
	return e.EveryOccurrence(ctx, s.Doc, Scope{Spans: s.Spans(), Dismissed: true, Baselined: true, Named: true})
}

// writtenRulesFor returns the rules that hold in a file and are only prose, and then a few of the others, which a review reports anyway.
func (e *Engine) writtenRulesFor(ctx context.Context, path string) []brief.Rule {
	defer e.acquireIndex(ctx)()
	written, muted := e.written(), e.mutedLessons()
	if written.memory == nil {
		return nil
	}
	var prose, others []brief.Rule
	for _, l := range written.memory.Lessons.Lessons {
		switch r, rule := written.rules[l], (brief.Rule{ID: l.ID, Text: l.Title(), Where: l.Where(), Support: "a rule that the team wrote"}); {
		case muted[l] || written.leavesOut(l, path):
		case r != nil && r.IsProse():
			rule.Where = "any code"
			prose = append(prose, rule)
		case len(others) < maxRules/2:
			others = append(others, rule)
		}
	}
	return append(prose, others...)
}

// rulesFor returns the team's lessons that match in a subject too unsurely to be shown, and then the most asked for of the others.
func (e *Engine) rulesFor(ctx context.Context, s Subject) (rules []brief.Rule) {
	defer e.acquireIndex(ctx)()
	if e.team == nil {
		return nil
	}
	file := syntax.New(s.Doc.Path, s.Doc.File)
	types.Attach(file, e.worldOf(ctx, s.Doc))
	var bearing []*lesson.Lesson
	for _, m := range e.team.Lessons.Find(file, s.Spans(), 0) {
		bearing = append(bearing, m.Lesson)
	}
	usual := slices.DeleteFunc(slices.Clone(e.team.Lessons.Lessons), func(l *lesson.Lesson) bool {
		// A model can add nothing to a check of layout, or of a helper that does not match here.
		isMechanical := l.EnforcedBy != "" || l.Origin == lesson.FromReuse || l.Origin == lesson.FromCustom && l.Kind == lesson.Line
		return l.Confidence() < Threshold || isMechanical
	})
	muted, written := e.mutedLessons(), e.written()
	var listed []*lesson.Lesson
	for _, lessons := range [][]*lesson.Lesson{bearing, usual} {
		slices.SortStableFunc(lessons, func(a, b *lesson.Lesson) int { return cmp.Compare(b.Tally.Asked, a.Tally.Asked) })
		for _, l := range lessons {
			isListed := slices.ContainsFunc(listed, func(other *lesson.Lesson) bool { return other.Title() == l.Title() || MakeSamePoint(other, l) })
			if len(rules) < maxRules && !isListed && (l.Tally.Changes > 0 || l.Origin != lesson.FromExamples) && !l.Retired && !muted[l] && !written.leavesOut(l, s.Doc.Path) {
				listed, rules = append(listed, l), append(rules, brief.Rule{ID: l.ID, Text: l.Title(), Where: l.Where(), Support: l.Support()})
			}
		}
	}
	return rules
}

// threadsFor returns the team's threads on a subject's members, those that still explain them
// first, and then threads on other code: those that apply, and the likeliest of the rest.
func (e *Engine) threadsFor(ctx context.Context, s Subject) (earlier, similar []*thread.Thread, _ error) {
	defer e.acquireIndex(ctx)()
	var current, outdated, applying, retrieved []neighbour
	for _, m := range s.Members[:min(len(s.Members), maxEarlier)] {
		if e.team == nil || !e.isSearchable(s.Doc, m) {
			continue
		}
		p, historyErr := e.history(ctx, s.Doc, m)
		matches, matchErr := e.applying(ctx, s.Doc, m, p)
		hits, searchErr := e.retrieved(ctx, s.Doc, m, maxSimilar+len(p.current)+len(p.outdated))
		if err := cmp.Or(historyErr, matchErr, searchErr); err != nil {
			return nil, nil, err
		}
		current, outdated = append(current, p.current...), append(outdated, p.outdated...)
		applying, retrieved = append(applying, matches...), append(retrieved, hits...)
	}
	if len(s.Members) > 1 { // or the first member would have them all
		slices.SortStableFunc(retrieved, func(a, b neighbour) int { return cmp.Compare(b.similarity, a.similarity) })
	}
	seen := map[string]bool{}
	for _, n := range slices.Concat(current, outdated, applying, retrieved) {
		switch {
		case seen[n.Key]:
		case n.sameMethod:
			earlier = append(earlier, n.Thread)
		default:
			similar = append(similar, n.Thread)
		}
		seen[n.Key] = true
	}
	return earlier[:min(len(earlier), maxEarlier)], similar[:min(len(similar), maxSimilar)], nil
}
