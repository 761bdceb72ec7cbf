package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

// A target is what an ID names: a lesson, or findings with their lesson if they have one.
type target struct {
	lesson *review.LessonInfo
	// findings has several where equally named members have equal code. Those in the user's change come first.
	findings []placedFinding
}

type placedFinding struct {
	review.Finding
	// at is "path:line".
	path, at string
	// hiders are the dismissals of its place.
	hiders []suppress.Dismissal
}

// identify finds what an ID names, dismissed or not.
func identify(ctx context.Context, w *workspace.Workspace, e *review.Engine, id string, paths []string) (t target, err error) {
	id = strings.ToLower(id)
	lessons, err := e.Lessons(ctx)
	if err != nil {
		return t, err
	}
	if t.lesson = lessonNamed(lessons, id); t.lesson != nil {
		return t, nil
	}
	if draft, path := e.ShownDraft(id); draft != nil {
		content, _ := w.Checkout().ReadFile(path) // it can be dismissed even if only a commit has the file
		doc, err := review.NewDocument(path, content)
		if err == nil {
			t.findings = []placedFinding{{*draft, path, path, e.Hiders(doc, draft)}}
		}
		return t, err
	}
	if len(paths) == 0 {
		paths = []string{w.Root}
	}
	files, err := w.Files(ctx, paths)
	if err == nil {
		err = e.ReadProject(ctx, workspace.TreeOf(files), onTerminal(os.Stderr))
	}
	if err != nil {
		return t, err
	}
	for _, file := range files {
		found, err := findIn(ctx, e, file, id)
		if err != nil {
			return t, err
		}
		t.findings = append(t.findings, found...)
	}
	if len(t.findings) == 0 {
		return t, fmt.Errorf("no lesson, and no finding in %s, has the ID %q; `ragrev-lsp review` and `ragrev-lsp lessons` show the current ones, and a precedent needs its file named",
			strings.Join(paths, ", "), id)
	}
	t.findings = changedFirst(ctx, w, t.findings)
	t.lesson = lessonNamed(lessons, t.findings[0].Lesson)
	return t, nil
}

func lessonNamed(infos []review.LessonInfo, id string) *review.LessonInfo {
	var lessons []*lesson.Lesson
	for _, info := range infos {
		lessons = append(lessons, info.Lesson)
	}
	if named := lesson.Named(lessons, id); len(named) > 0 {
		return &infos[slices.Index(lessons, named[0])]
	}
	return nil
}

func findIn(ctx context.Context, e *review.Engine, file workspace.File, id string) (placed []placedFinding, _ error) {
	content, _, err := file.Decode()
	var doc *review.Document
	if err == nil {
		doc, err = review.NewDocument(file.Path, content)
	}
	if err != nil && file.Named {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	} else if err != nil {
		return nil, nil //nolint:nilerr // a review has no findings in it either
	}
	findings, err := e.Find(ctx, doc, id, file.Named)
	for _, f := range findings {
		placed = append(placed, placedFinding{f, file.Path, fmt.Sprintf("%s:%d", file.Path, doc.Lines.Line(f.Span.Start)+1), e.Hiders(doc, &f)})
	}
	return placed, err
}

// changedFirst puts first the findings that a plain `review` may have shown. Without a change to go by, the order stays.
func changedFirst(ctx context.Context, w *workspace.Workspace, findings []placedFinding) []placedFinding {
	if len(findings) == 1 {
		return findings
	}
	base, _, _ := w.Base(ctx, "")
	files, _ := w.Changed(ctx, base)
	isChanged := map[string]bool{}
	for _, file := range files {
		isChanged[file.Path] = true
	}
	var changed, others []placedFinding
	for _, f := range findings {
		if isChanged[f.path] {
			changed = append(changed, f)
		} else {
			others = append(others, f)
		}
	}
	return append(changed, others...)
}
