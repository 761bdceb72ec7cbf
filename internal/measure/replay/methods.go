package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// A method is one subject of a later change, as it was first reviewed.
type method struct {
	review.Subject
	change    reviewed
	additions []*thread.Addition
	// comments are what reviewers wrote on it. With none, it was merged as it is.
	comments []*thread.Thread
}

// drawMethods always draws the same n methods that drew a comment, or fewer, and then up to half as many that passed.
func drawMethods(ctx context.Context, s *store.Store, engine *review.Engine, threads []*thread.Thread, since time.Time, n int) ([]method, error) {
	changes, err := laterChanges(ctx, s, threads, since)
	if err != nil && !errors.Is(err, errNoChanges) {
		return nil, err
	}
	dice := newDice()
	var commented, passed []method
	take := func(drawn, from []method, most int) []method {
		dice.Shuffle(len(from), func(i, j int) { from[i], from[j] = from[j], from[i] })
		return append(drawn, from[:min(len(from), most)]...)
	}
	for _, i := range dice.Perm(len(changes)) {
		if len(commented) == n {
			break
		}
		with, without, err := methodsOf(ctx, s, changes[i], engine.LeavesOut)
		if err != nil {
			return nil, err
		}
		commented, passed = take(commented, with, min(mostPerChange, n-len(commented))), take(passed, without, min(mostPerChange, n-len(passed)))
	}
	if len(commented) == 0 {
		return drawLoneMethods(ctx, s, threads, since, n)
	}
	return take(commented, passed, (len(commented)+1)/2), nil
}

// methodsOf returns what `review --draft` would have asked about. A method that drew
// a comment only later, or that was edited before the merge, is in neither list.
func methodsOf(ctx context.Context, s *store.Store, c reviewed, leavesOut func(path, content string) bool) (commented, passed []method, err error) {
	additions, comments, err := c.read(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	for _, a := range additions {
		doc, spans, ok := firstReviewed(a)
		if !ok || leavesOut(a.Path, a.File) {
			continue
		}
		doc.Old = new(withoutSpans(doc.Lines, spans))
		merged := ""
		if last := mergedVersion(additions, doc.Path); last != nil {
			merged = last.File
		}
		for _, subject := range doc.Subjects(spans) {
			m := method{subject, c, additions, commentsOn(subject, comments)}
			if len(m.comments) > 0 {
				commented = append(commented, m)
			} else if hasPassed(subject, merged, comments) {
				passed = append(passed, m)
			}
		}
	}
	return commented, passed, nil
}

// withoutSpans stands in for a file before its change, whose removed lines the memory does not keep.
func withoutSpans(lines *text.Lines, spans []text.Span) string {
	var kept strings.Builder
	start := 0
	for line := range strings.Lines(lines.Content()) {
		if !slices.ContainsFunc(spans, func(s text.Span) bool { return s.Start <= start && start <= s.End }) {
			kept.WriteString(line)
		}
		start += len(line)
	}
	return kept.String()
}

func commentsOn(s review.Subject, comments []*thread.Thread) []*thread.Thread {
	lines := s.Doc.Lines
	return slices.DeleteFunc(slices.Clone(comments), func(t *thread.Thread) bool {
		line := t.Offset + max(t.Line, 1) - 1
		return t.Path != s.Doc.Path || t.File != lines.Content() || !slices.ContainsFunc(s.Spans(), func(span text.Span) bool {
			return lines.Line(span.Start) <= line && line <= lines.Line(span.End)
		})
	})
}

func hasPassed(s review.Subject, merged string, comments []*thread.Thread) bool {
	m := s.Members[0]
	return m.IsMethod() && strings.Contains(merged, s.Spans()[0].Of(s.Doc.File.Source)) &&
		!slices.ContainsFunc(comments, func(t *thread.Thread) bool { return t.Member == m.QualifiedName() })
}

// drawLoneMethods serves a memory that has threads and no changes, as one learned from a file does.
func drawLoneMethods(ctx context.Context, s *store.Store, threads []*thread.Thread, since time.Time, n int) ([]method, error) {
	queries, err := drawQueries(ctx, s, threads, since, n)
	if err != nil {
		return nil, err
	} else if len(queries) == 0 {
		return nil, fmt.Errorf("the memory has no comment on a method in a change from %s on; choose another day with --since", since.Format(time.DateOnly))
	}
	var methods []method
	for _, q := range queries {
		t := q.Thread
		doc, member := memberOf(t)
		if doc.World = t.World.World(t.Path); t.File == "" {
			t.Offset = 0
		}
		t.File = cmp.Or(t.File, t.Code)
		methods = append(methods, method{Subject: doc.SubjectOf(member), change: reviewed{Change: thread.Change{Name: t.Change}}, comments: []*thread.Thread{t}})
	}
	return methods, nil
}
