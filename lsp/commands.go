package lsp

import (
	"context"
	"fmt"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ragrev/ragrev-lsp/javaparse"
)

// The commands. Editors' configurations name them, so they cannot change.
const (
	commandReviewMethod  = "ragrev.reviewMethod"
	commandReviewFile    = "ragrev.reviewFile"
	commandReviewChanges = "ragrev.reviewChanges"
	commandDraftChanges  = "ragrev.draftChanges"
	commandShowEvidence  = "ragrev.showEvidence"
	commandShowLessons   = "ragrev.showLessons"
	commandSearch        = "ragrev.search"
	commandDismiss       = "ragrev.dismiss"
	commandMute          = "ragrev.mute"
	commandUndoDismiss   = "ragrev.undoDismiss"
	commandTeach         = "ragrev.teach"
	commandLearn         = "ragrev.learn"
	commandSetup         = "ragrev.setup"
)

// A commandFunc is the work behind a command, or behind a request that takes the same arguments.
type commandFunc func(*server, context.Context, call) (any, error)

var commands = map[string]commandFunc{
	commandReviewMethod:  (*server).reviewMethod,
	commandReviewFile:    (*server).reviewFile,
	commandReviewChanges: (*server).reviewChanges,
	commandDraftChanges:  (*server).draftChanges,
	commandShowEvidence:  (*server).showEvidence,
	commandShowLessons:   (*server).showLessons,
	commandSearch:        (*server).showSearch,
	commandDismiss:       (*server).dismiss,
	commandMute:          (*server).mute,
	commandUndoDismiss:   (*server).undoDismiss,
	commandTeach:         (*server).teach,
	commandLearn:         (*server).learn,
	commandSetup:         (*server).setup,
}

// arguments is the one argument of every command. Each uses some of its fields.
type arguments struct {
	URI      string             `json:"uri,omitempty"`
	Position *protocol.Position `json:"position,omitzero"`
	// ID names a finding, as the data of its diagnostic does, or a dismissal to undo.
	ID      string   `json:"id,omitempty"`
	Sources []string `json:"sources,omitempty"`
	// Background makes a learn answer once the memory is usable, and add its vectors afterwards.
	Background bool `json:"background,omitzero"`
	// GitHubToken serves one learn, for github.com alone. It is neither stored nor logged.
	GitHubToken string `json:"gitHubToken,omitempty"`
	// All lists the team's lessons that are not in use too.
	All bool `json:"all,omitzero"`
	// Words, Path and Limit are those of `ragrev-lsp search`. Words are also the sentence of a rule.
	Words string `json:"words,omitempty"`
	Path  string `json:"path,omitempty"`
	Limit int    `json:"limit,omitzero"`
}

func (a arguments) command(title, name string) protocol.Command {
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{raw(a)}}
}

// A call is one run of a command.
type call struct {
	arguments
	// local is the path of the URI, if it has one. It picks the project, and "" picks the first.
	local string
	// snap is the document as it was when the user asked, or nil if it is not open.
	snap  *snapshot
	token protocol.ProgressToken
}

// prepare picks out the state that the arguments name, and returns the command's work on it.
func (s *server) prepare(run commandFunc, args arguments, token protocol.ProgressToken) (answer, error) {
	c := call{arguments: args, token: token}
	if args.URI != "" {
		key, err := uri.Parse(args.URI)
		if err != nil {
			return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%q is not a URI: %v", args.URI, err)
		}
		c.local, c.snap = localPath(key), s.snapshotOf(key)
	}
	return func(ctx context.Context) (any, error) { return run(s, ctx, c) }, nil
}

func (s *server) executeCommand(params *protocol.ExecuteCommandParams) (answer, error) {
	run := commands[params.Command]
	if run == nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "there is no command %q; the server's capabilities list them", params.Command)
	}
	var args arguments
	// Lua cannot tell an empty object from an empty list.
	if len(params.Arguments) > 0 && string(params.Arguments[0]) != "[]" {
		if err := protocol.Unmarshal(params.Arguments[0], &args); err != nil {
			return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, `%s takes one object, such as {"uri": …}: %v`, params.Command, err)
		}
	}
	return s.prepare(run, args, params.WorkDoneToken)
}

// analysis returns the document that a command names.
func (c call) analysis() (*analysis, error) {
	switch {
	case c.URI == "":
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, `the command needs the "uri" of an open Java file`)
	case c.snap == nil:
		return nil, fmt.Errorf("%s is not open as a Java file; open it first", c.URI)
	}
	return c.snap.analyse()
}

// offsetOf returns the document and the place in it that a command names.
func (s *server) offsetOf(c call) (*analysis, int, error) {
	a, err := c.analysis()
	if err != nil {
		return nil, 0, err
	}
	if c.Position == nil {
		return nil, 0, jsonrpc2.NewError(jsonrpc2.InvalidParams, `the command needs a "position" in the file`)
	}
	return a, s.client.offset(a.lines, *c.Position), nil
}

func (s *server) methodOf(c call) (*analysis, *javaparse.Member, error) {
	a, offset, err := s.offsetOf(c)
	if err != nil {
		return nil, nil, err
	}
	m := a.methodAt(offset)
	if m == nil {
		return nil, nil, fmt.Errorf("line %d is in no method; put the cursor in one", c.Position.Line+1)
	}
	return a, m, nil
}
