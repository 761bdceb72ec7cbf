package lsp

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/ragrev/ragrev-lsp/javaparse"
)

// A cursor is where the user is working in a document. The protocol does not
// say, so it is the last edit or code action unless the editor reports it.
type cursor struct {
	at       *protocol.Position // nil until known
	reported bool
	// moved ends the wait for the cursor to rest.
	moved context.CancelFunc
	// lens is the key of the method that the lenses were last told is under it.
	lens string
}

func (s *server) cursor(params *protocol.TextDocumentPositionParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.documents[params.TextDocument.URI]; d != nil {
		d.cursor.at, d.cursor.reported = &params.Position, true
		s.awaitRestLocked(d)
	}
}

func (s *server) guessCursor(d *document, at protocol.Position) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !d.cursor.reported {
		d.cursor.at = &at
		s.awaitRestLocked(d)
	}
}

func (s *server) methodAtCursor(a *analysis) *javaparse.Member {
	s.mu.Lock()
	at := a.doc.cursor.at
	s.mu.Unlock()
	if at == nil {
		return nil
	}
	return a.methodAt(s.client.offset(a.lines, *at))
}

func (s *server) awaitRestLocked(d *document) {
	if d.cursor.moved != nil {
		d.cursor.moved()
	}
	if d.cursor.at == nil || d.gone || !s.settings.codeLens {
		return
	}
	snap := d.current
	ctx, moved := context.WithCancel(snap.ctx)
	d.cursor.moved = moved
	s.after(ctx, s.pace.rest, func() { s.rest(ctx, snap) })
}

// rest gives the method under the cursor its lenses, and perhaps a draft.
func (s *server) rest(ctx context.Context, snap *snapshot) {
	a, err := snap.analyse()
	if err != nil {
		return // publish has said why
	}
	var lens string
	m := s.methodAtCursor(a)
	if m != nil {
		lens = a.methodKey(m)
	}
	wanted := m != nil && a.isChanged(m) && s.generatorProblem() == nil

	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	if started := wanted && s.draftInBackgroundLocked(a, m); started || lens != a.doc.cursor.lens {
		a.doc.cursor.lens = lens
		s.client.refreshLenses()
	}
}
