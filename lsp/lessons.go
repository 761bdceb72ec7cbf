package lsp

import (
	"context"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/catalogue"
)

const lessonsPage = "lessons.md"

// A lessonsFile is the page that showLessons last opened.
type lessonsFile struct {
	// mu is held from reading the lessons to writing them, so that the newest are written last.
	mu sync.Mutex
	// root is that of its project, and empty until there is such a page.
	root, markdown string
}

// A lessonsResult is MarkupContent, with the counts by which an editor can offer a next step.
type lessonsResult struct {
	Kind    protocol.MarkupKind `json:"kind"`
	Value   string              `json:"value"`
	Lessons int                 `json:"lessons"`
	Threads int                 `json:"threads"`
	// Idle counts the team's lessons that are not in use.
	Idle int `json:"idle"`
}

// catalogue lists the team's lessons that are in use, as `ragrev-lsp lessons` does, or all of them.
func (s *server) catalogue(ctx context.Context, path string, all bool) (*catalogue.Catalogue, error) {
	_, e, err := s.engineOf(ctx, path)
	if err != nil {
		return nil, err
	}
	return catalogue.Of(ctx, e, func(l review.LessonInfo) bool { return catalogue.InUse(l) || all && !l.Starter })
}

// lessons answers ragrev/lessons, for editors that have a place to show a page.
func (s *server) lessons(ctx context.Context, c call) (any, error) {
	list, err := s.catalogue(ctx, c.local, c.All)
	if err != nil {
		return nil, err
	}
	return lessonsResult{protocol.MarkupKindMarkdown, list.Markdown(), len(list.Folded()), list.Threads, list.Idle()}, nil
}

// showLessons shows the same page in any editor.
func (s *server) showLessons(ctx context.Context, c call) (any, error) {
	p, err := s.projectOf(ctx, c.local)
	if err != nil {
		return nil, err
	}
	list, err := s.catalogue(ctx, p.Root, false)
	if err != nil {
		return nil, err
	}
	markdown := list.Markdown()
	if err := s.showPage(ctx, lessonsPage, markdown, list.Summary(maxCited)); err != nil || !s.client.can.showDocument {
		return nil, err
	}
	s.listed.mu.Lock()
	s.listed.root, s.listed.markdown = p.Root, markdown
	s.listed.mu.Unlock()
	return nil, s.rewriteLessons(ctx) // a learn may have ended while the editor opened it
}

// rewriteLessons brings the file that showLessons opened up to date, and the editor then reads it again.
func (s *server) rewriteLessons(ctx context.Context) error {
	s.listed.mu.Lock()
	defer s.listed.mu.Unlock()
	if s.listed.root == "" {
		return nil
	}
	list, err := s.catalogue(ctx, s.listed.root, false)
	if err != nil || list.Markdown() == s.listed.markdown {
		return err
	}
	s.listed.markdown = list.Markdown()
	_, err = s.pages.write(lessonsPage, s.listed.markdown)
	return err
}
