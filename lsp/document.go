package lsp

import (
	"context"
	"os"
	"path"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

// A document is a Java file that is open in the editor.
type document struct {
	// uri is spelt as the editor spelt it, which is the only form that it is sure to recognise.
	uri  uri.URI
	name string
	// path is empty for a document that is not a file. In realPath, links are followed.
	path, realPath string
	// opened is its text when the editor opened it.
	opened string
	ctx    context.Context
	close  context.CancelFunc

	precedents precedentCache
	recall     review.Recall

	// The server's lock guards the rest.
	current *snapshot
	place   func() (*place, error)
	// whole is set by the command that reviews the file.
	whole bool
	// gone is set while the editor shows a file that was deleted or renamed.
	gone bool
	// report is nil until the document has been reviewed.
	report *fileReport
	// world is what the review of the current snapshot saw of the project, once that is published.
	world decl.World
	// isSelfContained is set once the current snapshot is known not to depend on other files than its world's.
	isSelfContained bool
	cursor          cursor
	drafts          map[string]*draft // those in the making, by memberKey
}

// openParams is protocol.DidOpenTextDocumentParams, whose URI would be respelt.
type openParams struct {
	TextDocument struct {
		URI        string `json:"uri"`
		LanguageID string `json:"languageId"`
		Version    int32  `json:"version"`
		Text       string `json:"text"`
	} `json:"textDocument"`
}

func localPath(u uri.URI) string {
	if !u.IsFile() || u.Path() == "/" { // Neovim's name for a buffer with none
		return ""
	}
	return u.FsPath()
}

func (s *server) didOpen(params *openParams) {
	item := params.TextDocument
	key, err := uri.Parse(item.URI)
	if err != nil {
		s.logError("opening "+item.URI, err)
		return
	}
	// Other schemes show what nobody is writing: a library's class, an old revision.
	if !key.IsFile() && key.Scheme() != "untitled" || item.LanguageID != "java" && !workspace.IsJava(key.Path()) {
		return
	}
	s.forget(key)
	d := &document{uri: uri.URI(item.URI), name: path.Base(key.Path()), path: localPath(key), opened: item.Text, drafts: map[string]*draft{}}
	d.ctx, d.close = context.WithCancel(s.ctx)
	if d.path != "" {
		d.realPath = realPath(d.path)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if d.path != "" {
		s.watchDocument(d)
	}
	s.documents[key] = d
	s.locateLocked(d)
	s.replaceLocked(d, item.Version, text.NewLines(item.Text), 0)
	s.spawn(s.mentionMissingModels)
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.documents[params.TextDocument.URI]
	if d == nil {
		return
	}
	lines, at := d.current.lines, -1
	for _, change := range params.ContentChanges {
		var content string
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangePartial:
			span := s.client.span(lines, change.Range)
			content = lines.Content()[:span.Start] + change.Text + lines.Content()[span.End:]
			at = span.Start + len(change.Text)
		case *protocol.TextDocumentContentChangeWholeDocument:
			content, at = change.Text, firstDifference(lines.Content(), change.Text)
		}
		lines = text.NewLines(content)
	}
	d.gone = false // whoever edits it means to keep it
	s.replaceLocked(d, params.TextDocument.Version, lines, s.pace.edit)
	s.stopBackgroundDraftLocked()
	if at >= 0 && !d.cursor.reported {
		d.cursor.at = new(s.client.position(lines, at))
	}
	s.awaitRestLocked(d)
}

func firstDifference(a, b string) (at int) {
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	return at
}

func (s *server) didSave(params *protocol.DidSaveTextDocumentParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.documents[params.TextDocument.URI]; d != nil && d.path != "" {
		s.watchDocument(d)
		s.setGoneLocked(d, false)
		s.surveyAroundLocked(d.realPath)
	}
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) {
	s.forget(params.TextDocument.URI)
}

// forget ends all work on a document, whose place the saved file takes.
func (s *server) forget(key uri.URI) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.documents[key]; d != nil {
		d.close()
		delete(s.documents, key)
		if d.path == "" {
			delete(s.comments, d.commentsKey()) // the next new document gets its name
		}
		s.shown[d.uri] = digestUnknown
		s.showLocked()
		s.surveyAroundLocked(d.realPath)
	}
}

func (s *server) didRenameFiles(params *protocol.RenameFilesParams) {
	for _, file := range params.Files {
		s.fileIsGone(file.OldURI)
	}
}

func (s *server) didDeleteFiles(params *protocol.DeleteFilesParams) {
	for _, file := range params.Files {
		s.fileIsGone(file.URI)
	}
}

// fileIsGone silences a file, or those of a folder. The editor may keep them
// open, so their text is still followed in case they are saved again.
func (s *server) fileIsGone(name string) {
	u, err := uri.Parse(name)
	gone := localPath(u)
	if err != nil || gone == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.documents {
		if d.path != "" && within(gone, d.path) {
			s.watchDocument(d)
			d.dropDraftsLocked(func(string, *draft) bool { return true })
			s.setGoneLocked(d, !exists(d.path))
		}
	}
	s.surveyAroundLocked(realPath(gone))
}

// watchDocument follows the file under a document, which git or another program may take away and bring back.
func (s *server) watchDocument(d *document) {
	s.watcher.watch(d.ctx, topicFile, stampsOf(d.path), func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.setGoneLocked(d, !exists(d.path))
		s.surveyAroundLocked(d.realPath)
	})
}

func (s *server) setGoneLocked(d *document, gone bool) {
	if d.gone == gone || d.ctx.Err() != nil {
		return
	}
	d.gone, d.report = gone, nil
	if gone {
		s.showLocked()
	} else {
		s.reviewAgainLocked(d)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// snapshotOf returns the present state of an open document, or nil.
func (s *server) snapshotOf(key uri.URI) *snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.documents[key]; d != nil && !d.gone {
		return d.current
	}
	return nil
}
