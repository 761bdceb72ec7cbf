package lsp

import (
	"context"
	"errors"

	"go.lsp.dev/protocol"

	"github.com/ragrev/ragrev-lsp/internal/dismissal"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

// dismiss silences one finding at one place.
func (s *server) dismiss(ctx context.Context, c call) (any, error) {
	a, m, err := s.markOf(c)
	if err != nil {
		return nil, err
	}
	if m.Kind != review.Draft {
		return nil, s.silence(ctx, a, m, review.Here)
	}
	// Nothing is recorded, since no later draft would be this one.
	s.mu.Lock()
	for _, method := range a.methods() {
		if f, _ := a.draftLocked(method); f != nil && f.Span == m.Span {
			a.doc.drafts[a.methodKey(method)].asked = false
		}
	}
	s.mu.Unlock()
	s.publishNow(a.doc)
	return nil, nil
}

// mute silences a finding's lesson in all code.
func (s *server) mute(ctx context.Context, c call) (any, error) {
	a, m, err := s.markOf(c)
	if err != nil {
		return nil, err
	}
	if m.Kind != review.Lesson {
		return nil, errors.New("only a lesson can be muted; dismiss this finding instead")
	}
	return nil, s.silence(ctx, a, m, review.Everywhere)
}

func (s *server) silence(ctx context.Context, a *analysis, m mark, reach review.Reach) error {
	team, personal := dismissal.Files(a.project.Root, a.project.Store)
	keeper, kept := review.Team, "Saved in "+a.project.Rel(team.Path)+". Commit it to share it, or delete its line to undo it."
	if a.settings.dismissals == dismissalsPersonal {
		keeper, kept = review.Personal, "Saved for you alone in "+personal.Path+". Delete its line to undo it."
	}
	if _, err := a.engine.Dismiss(ctx, m.Finding, reach, keeper); err != nil {
		return err
	}
	s.client.showOnce(protocol.MessageTypeInfo, kept)
	s.refresh()
	s.publishNow(a.doc)
	return nil
}
