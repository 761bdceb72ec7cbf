package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/workspace/rules"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// Status says whether a lesson is in use.
type Status string

// The statuses.
const (
	Active Status = "active"
	// Quiet is below the threshold.
	Quiet   Status = "quiet"
	Muted   Status = "muted"
	Retired Status = "retired"
)

// A LessonInfo is a lesson as a memory holds it.
type LessonInfo struct {
	*lesson.Lesson
	Status  Status
	Starter bool
	// Written is its rule, if the team wrote it. IsEnabled says that the team switched it on.
	Written   *rules.Rule
	IsEnabled bool
	// Dismissals are those of single places, and Mutes those that silence it everywhere.
	Dismissals, Mutes []suppress.Dismissal
	// Evidence is that of its best rule.
	Evidence []Evidence
	// Calibration turned its scores into confidences, which Threshold is compared with.
	Calibration lesson.Calibration
	Threshold   float64
}

// MakeSamePoint reports whether a lesson from a repository's code and commits repeats one from elsewhere, given in either order.
func MakeSamePoint(a, b *lesson.Lesson) bool {
	if b.Origin.IsRepository() {
		a, b = b, a
	}
	switch {
	case !a.Origin.IsRepository() || b.Origin.IsRepository():
		return false
	case a.Point != "" && a.Point == b.Point:
		return true
	case a.Kind != b.Kind || a.Action() != b.Action() || a.Key() != b.Key():
		return false
	}
	// Where guards state the point, one request can serve two, as when `public` is needless in an interface and in a test.
	return !b.Origin.IsStated() || len(b.Guards) <= len(a.Guards) && slices.EqualFunc(b.Guards, a.Guards[:len(b.Guards)], func(x, y lesson.Guard) bool {
		return x.Condition() == y.Condition()
	})
}

// Lessons returns every lesson: those that are written, the team's and then the starter memory's, each by confidence.
// With statuses, it returns only the lessons that have one, which saves reading the others' evidence.
func (e *Engine) Lessons(ctx context.Context, only ...Status) ([]LessonInfo, error) {
	defer e.acquireIndex(ctx)()
	threshold, muted := Scope{MinConfidence: e.rules().MinConfidence}.threshold(), e.mutedLessons()
	finder, dismissals := e.lessonFinder(), map[*lesson.Lesson][]suppress.Dismissal{}
	for _, d := range slices.DeleteFunc(slices.Clone(e.dismissals().All), isOfDraft) {
		for _, l := range finder.about(d) {
			dismissals[l] = append(dismissals[l], d)
		}
	}
	var all []LessonInfo
	written := e.written()
	for _, x := range e.lessonMemories(written) {
		for _, l := range x.Lessons.Lessons {
			if written.replaced[l] {
				continue
			}
			learned := LessonInfo{Lesson: l, Status: Active, Starter: x.Starter, Calibration: x.Calibration, Threshold: threshold}
			learned.Written, learned.IsEnabled = written.rules[l], x == written.memory && written.rules[l] == nil
			for _, d := range dismissals[l] {
				if d.Everywhere() {
					learned.Mutes = append(learned.Mutes, d)
				} else {
					learned.Dismissals = append(learned.Dismissals, d)
				}
			}
			weighed := l
			if x != written.memory {
				weighed = cmp.Or(e.teamsCopyOf(l), l)
			}
			switch {
			case weighed.Retired, written.opposed[l], x.Starter && e.teamOpposes(l):
				learned.Status = Retired
			case muted[l]:
				learned.Status = Muted
			case weighed.Confidence() < threshold:
				learned.Status = Quiet
			}
			if len(only) > 0 && !slices.Contains(only, learned.Status) {
				continue
			}
			var err error
			if learned.Evidence, err = evidenceOf(ctx, x, l.Best()); err != nil {
				return nil, err
			}
			all = append(all, learned)
		}
	}
	return all, nil
}

// Find returns the findings of a document that have an ID or alias, however they were silenced. Overloads
// with equal code share one. That of a repeat gives its one occurrence. With precedents, it also searches for those.
func (e *Engine) Find(ctx context.Context, doc *Document, id string, precedents bool) ([]Finding, error) {
	scope := Scope{Dismissed: true, Baselined: true, Named: true, MinConfidence: new(0.0), dropsAll: true, unlimited: true, skipAllFixes: true}
	findings, err := e.Check(ctx, doc, scope)
	if err != nil {
		return nil, err
	}
	if len(withID(findings, id)) > 0 {
		// Look again with fixes, which bear on confidence, and first as it is usually shown.
		for _, threshold := range []*float64{nil, scope.MinConfidence} {
			scope.MinConfidence, scope.skipAllFixes = threshold, false
			findings, err = e.Check(ctx, doc, scope)
			if found := withID(findings, id); err != nil || len(found) > 0 {
				return found, err
			}
		}
	}
	for _, m := range doc.File.Members {
		if precedents && m.Kind != javaparse.Import {
			findings, err = e.precedents(ctx, doc, m, scope)
			if found := withID(findings, id); err != nil || len(found) > 0 {
				return found, err
			}
		}
	}
	return nil, nil
}

func withID(findings []Finding, id string) (found []Finding) {
	hasID := func(f Finding) bool { return f.ID == id || slices.Contains(f.Aliases, id) }
	for _, f := range findings {
		if hasID(f) {
			found = append(found, f)
		} else {
			found = append(found, slices.DeleteFunc(f.Occurrences(), func(one Finding) bool { return !hasID(one) })...)
		}
	}
	return found
}
