package lsp

import (
	"context"
	"errors"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// The messages that this server adds to the protocol.
const (
	methodChanged    = "ragrev/changed"
	methodChat       = "ragrev/chat"
	methodCursor     = "ragrev/cursor"
	methodDismissals = "ragrev/dismissals"
	methodEvidence   = "ragrev/evidence"
	methodLessons    = "ragrev/lessons"
	methodModel      = "ragrev/model"
	methodSearch     = "ragrev/search"
	methodStatus     = "ragrev/status"
)

// A route takes one message. Routes run one at a time, in the order of the
// messages, so they must not wait for anything. That of a request picks out the
// state it is about, and returns the work that answers it.
type route func(s *server, params []byte) (answer, error)

// An answer runs beside later messages.
type answer func(ctx context.Context) (any, error)

var routes = map[string]route{
	protocol.MethodInitialize:                         request((*server).initialize),
	protocol.MethodInitialized:                        notification((*server).initialized),
	protocol.MethodShutdown:                           request((*server).shutdown),
	protocol.MethodExit:                               notification((*server).exit),
	protocol.MethodCancelRequest:                      notification((*server).cancelRequest),
	protocol.MethodTextDocumentDidOpen:                notification((*server).didOpen),
	protocol.MethodTextDocumentDidChange:              notification((*server).didChange),
	protocol.MethodTextDocumentDidSave:                notification((*server).didSave),
	protocol.MethodTextDocumentDidClose:               notification((*server).didClose),
	protocol.MethodWorkspaceDidRenameFiles:            notification((*server).didRenameFiles),
	protocol.MethodWorkspaceDidDeleteFiles:            notification((*server).didDeleteFiles),
	protocol.MethodWorkspaceDidChangeConfiguration:    notification((*server).didChangeConfiguration),
	protocol.MethodWorkspaceDidChangeWorkspaceFolders: notification((*server).didChangeFolders),
	protocol.MethodWindowWorkDoneProgressCancel:       notification((*server).cancelTask),
	protocol.MethodTextDocumentCodeLens:               request((*server).codeLens),
	protocol.MethodTextDocumentHover:                  request((*server).hover),
	protocol.MethodTextDocumentCodeAction:             request((*server).codeAction),
	protocol.MethodWorkspaceExecuteCommand:            request((*server).executeCommand),
	methodCursor:                                      notification((*server).cursor),
	methodDismissals:                                  query((*server).dismissals),
	methodEvidence:                                    query((*server).evidence),
	methodLessons:                                     query((*server).lessons),
	methodModel:                                       notification((*server).chooseModel),
	methodSearch:                                      query((*server).search),
	methodStatus:                                      query((*server).status),
}

func request[P any](take func(*server, *P) (answer, error)) route {
	return func(s *server, data []byte) (answer, error) {
		params := new(P)
		if len(data) > 0 {
			if err := protocol.Unmarshal(data, params); err != nil {
				return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "invalid parameters: %v", err)
			}
		}
		return take(s, params)
	}
}

// query routes a request that takes a command's arguments.
func query(run commandFunc) route {
	return request(func(s *server, args *arguments) (answer, error) { return s.prepare(run, *args, nil) })
}

func notification[P any](take func(*server, *P)) route {
	return request(func(s *server, params *P) (answer, error) {
		take(s, params)
		return nil, nil
	})
}

// handler stands in for protocol.Handlers, which reorders edits and ends the
// session at a notification's error or a panic.
func (s *server) handler(pooled context.Context, r *jsonrpc2.Request) (any, error) {
	result, err := s.handle(pooled, r)
	if !r.IsCall() {
		s.logError(r.Method(), err)
		return nil, nil
	}
	return result, wireError(err)
}

// handle derives nothing from the library's context, as protocol.CancelHandler
// would: it is recycled when the handler returns, and a child that is still
// watching it then crashes the process.
func (s *server) handle(pooled context.Context, r *jsonrpc2.Request) (_ any, err error) {
	defer s.survive(&err)
	if err := s.phase.admit(r.Method()); err != nil {
		return nil, err
	}
	take, known := routes[r.Method()]
	if !known {
		return jsonrpc2.MethodNotFoundHandler(pooled, r)
	}
	if strings.HasPrefix(r.Method(), "textDocument/") || r.Method() == methodCursor {
		s.noteUser()
	}
	work, err := take(s, r.Params())
	if work == nil || !r.IsCall() {
		return nil, err
	}
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	s.requests.Store(r.ID(), cancel)
	defer s.requests.Delete(r.ID())
	jsonrpc2.Async(pooled)
	defer s.client.flush() // so that a command's diagnostics arrive before its result
	return work(ctx)
}

func (s *server) cancelRequest(params *protocol.CancelParams) {
	var id jsonrpc2.ID
	switch value := params.ID.(type) {
	case protocol.Integer:
		id = jsonrpc2.NewNumberID(int64(value))
	case protocol.String:
		id = jsonrpc2.NewStringID(string(value))
	}
	if cancel, ok := s.requests.Load(id); ok {
		cancel.(context.CancelFunc)()
	}
}

func wireError(err error) error {
	if wire, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return &jsonrpc2.Error{Code: wire.Code, Message: notice(err.Error()), Data: wire.Data}
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		return protocol.ErrRequestCancelled
	}
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), notice(err.Error()))
}
