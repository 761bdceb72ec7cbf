package lsp

import (
	"context"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/ragrev/ragrev-lsp/internal/base"
)

// A phase is how far the session has come.
type phase int

const (
	starting phase = iota
	serving
	stopping
)

// admit refuses the messages that the protocol forbids in a phase.
func (p phase) admit(method string) error {
	switch {
	case method == protocol.MethodExit:
		return nil
	case p == starting && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the first request must be initialize")
	case p == serving && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	case p == stopping:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is shutting down")
	}
	return nil
}

func (s *server) initialize(params *protocol.InitializeParams) (answer, error) {
	s.phase, s.client.can = serving, abilitiesOf(params.Capabilities)
	folders, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck // all that older editors send
		folders = []protocol.WorkspaceFolder{{URI: *root}}
	}
	s.didChangeFolders(&protocol.DidChangeWorkspaceFoldersParams{Event: protocol.WorkspaceFoldersChangeEvent{Added: folders}})
	s.configure(params.InitializationOptions)
	s.loadPersonal()

	// Folders too, since the files in them go with them.
	files := protocol.FileOperationRegistrationOptions{Filters: []protocol.FileOperationFilter{
		{Pattern: protocol.FileOperationPattern{Glob: "**/*.java"}},
		{Pattern: protocol.FileOperationPattern{Glob: "**", Matches: protocol.FileOperationPatternKindFolder}},
	}}
	result := &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "ragrev-lsp"},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding: s.client.can.encoding,
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: protocol.Boolean(true),
			},
			HoverProvider:          protocol.Boolean(true),
			CodeLensProvider:       &protocol.CodeLensOptions{},
			CodeActionProvider:     protocol.Boolean(true),
			ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: slices.Sorted(maps.Keys(commands))},
			Workspace: &protocol.WorkspaceOptions{
				WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: protocol.Boolean(true)},
				FileOperations:   &protocol.FileOperationOptions{DidRename: files, DidDelete: files},
			},
		},
	}
	if s.client.can.actions {
		result.Capabilities.CodeActionProvider = &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{kindFix, kindFixAll, kindTeach}}
	}
	result.ServerInfo.Version.Set(base.Version())
	return func(context.Context) (any, error) { return result, nil }, nil
}

func (s *server) initialized(*struct{}) { s.askForSettings(false) }

func (s *server) shutdown(*struct{}) (answer, error) {
	s.phase = stopping
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, d := range s.documents {
		d.close()
		delete(s.documents, key)
	}
	clear(s.changes)
	clear(s.shown)
	for _, cancel := range s.tasks {
		cancel()
	}
	return nil, nil
}

func (s *server) exit(*struct{}) {
	if s.phase != stopping {
		s.end(ErrNoShutdown)
	}
	s.end(errFinished)
}
