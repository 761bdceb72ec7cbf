package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

// patience is how long a test waits for an event before it fails.
const patience = 2 * time.Minute

// object is JSON as an editor would write it, without the server's own types.
type object = map[string]any

const fullCapabilities = `{
  "textDocument": {
    "hover": {"contentFormat": ["markdown", "plaintext"]},
    "publishDiagnostics": {"relatedInformation": true, "codeDescriptionSupport": true},
    "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}},
  "workspace": {"configuration": true, "codeLens": {"refreshSupport": true}, "workspaceEdit": {"documentChanges": true}},
  "window": {"workDoneProgress": true, "showDocument": {"support": true}}}`

// A setup says how to start an editor and its server. The zero value is an
// editor that can do everything, and a server inside the test.
type setup struct {
	// process holds the arguments of the real program, to run that instead.
	process []string
	// bare is an editor with no capabilities.
	bare bool
	utf8 bool
	// status is an editor with a status bar.
	status bool
	// mergedHover is an editor that shows a diagnostic and the hover in one box.
	mergedHover bool
	settings    object
	// script stands between the server and the engine.
	script *script
	pace   func(*pace)
	// onProgressBar runs before the editor grants a progress bar, and may block.
	onProgressBar func(context.Context)
	// onChat answers for the editor's model, and may block.
	onChat func(chatParams) (object, error)
	// uninitialized leaves out the handshake.
	uninitialized bool
}

// An event is a message from the server.
type event struct {
	method string
	params json.RawMessage
}

// An editor drives a server over pipes.
type editor struct {
	t     testing.TB
	root  folder
	conn  jsonrpc2.Conn
	input io.WriteCloser
	utf8  bool

	onProgressBar func(context.Context)
	onChat        func(chatParams) (object, error)
	// One of server and process is set.
	server  *server
	process *exec.Cmd
	// exited is closed when the server has ended with exitErr.
	exited  chan struct{}
	exitErr error

	mu       sync.Mutex
	settings object
	events   []event
	// answer is the button that the user presses when asked, if any.
	answer  string
	arrived chan struct{} // closed and replaced at each event
}

func start(root folder, how setup) *editor {
	t := root.t
	t.Helper()
	e := &editor{t: t, root: root, utf8: how.utf8, settings: how.settings, exited: make(chan struct{}), arrived: make(chan struct{})}
	e.onProgressBar, e.onChat = how.onProgressBar, how.onChat
	output, serverOutput := io.Pipe()
	var run func() error
	if how.process != nil {
		var err error
		e.process = exec.Command(program(t), how.process...)
		e.process.Dir, e.process.Stdout, e.process.Stderr = root.dir, serverOutput, t.Output()
		e.input, err = e.process.StdinPipe()
		must(t, errors.Join(err, e.process.Start()))
		run = e.process.Wait
	} else {
		serverInput, input := io.Pipe()
		e.input, e.server = input, newServer(Options{Models: true, Log: failOnPanic{t}})
		e.server.pace.edit, e.server.pace.rest, e.server.pace.look = 0, 0, 20*time.Millisecond
		e.server.pace.survey = func(time.Duration) time.Duration { return time.Hour } // it would hide a change that nothing notices
		if how.pace != nil {
			how.pace(&e.server.pace)
		}
		if how.script != nil {
			e.server.openEngine = how.script.open
		}
		run = func() error { return e.server.serve(context.Background(), serverInput, serverOutput) }
	}
	go func() {
		e.exitErr = run()
		serverOutput.Close()
		close(e.exited)
	}()
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{output, e.input}))
	e.conn.Go(context.Background(), e.receive)
	t.Cleanup(func() {
		e.input.Close()
		e.await(e.exited, "the server to end")
		e.await(e.conn.Done(), "the server's output to end")
		if err := e.conn.Err(); errors.Is(err, jsonrpc2.ErrInvalidHeader) {
			t.Errorf("the server wrote something other than the protocol: %v", err)
		}
	})
	if !how.uninitialized {
		e.initialize(how)
	}
	return e
}

// failOnPanic is the log of a server, which hides its panics from the editor.
type failOnPanic struct{ t testing.TB }

func (f failOnPanic) Write(entry []byte) (int, error) {
	if strings.Contains(string(entry), "panic:") && !strings.Contains(string(entry), deliberatePanic) {
		f.t.Errorf("%s", entry)
	}
	return len(entry), nil
}

func (e *editor) initialize(how setup) {
	capabilities, want := object{}, "utf-16"
	if !how.bare {
		must(e.t, json.Unmarshal([]byte(fullCapabilities), &capabilities))
	}
	if how.status || how.mergedHover {
		capabilities["experimental"] = object{"ragrevStatus": how.status, "ragrevMergedHover": how.mergedHover}
	}
	if how.utf8 {
		capabilities["general"], want = object{"positionEncodings": []string{"ebcdic", "utf-8", "utf-32"}}, "utf-8"
	} else if !how.bare {
		capabilities["general"] = object{"positionEncodings": []string{"utf-8", "utf-16", "utf-32"}} // as Neovim does
	}
	result := ask[struct {
		Capabilities struct{ PositionEncoding string }
	}](e, "initialize", object{"processId": nil, "rootUri": uri.File(e.root.dir), "capabilities": capabilities, "initializationOptions": how.settings})
	if got := result.Capabilities.PositionEncoding; got != want {
		e.t.Fatalf("the position encoding is %s, want %s", got, want)
	}
	e.notify("initialized", object{})
}

func (e *editor) receive(ctx context.Context, r *jsonrpc2.Request) (any, error) {
	got := event{strings.Clone(r.Method()), slices.Clone(json.RawMessage(r.Params()))}
	e.mu.Lock()
	e.events = append(e.events, got)
	close(e.arrived)
	e.arrived = make(chan struct{})
	settings, answer := e.settings, e.answer
	e.mu.Unlock()
	if r.IsCall() {
		jsonrpc2.Async(ctx)
	}
	switch got.method {
	case methodChat:
		var params chatParams
		if err := json.Unmarshal(got.params, &params); err != nil {
			return nil, err
		}
		return e.onChat(params)
	case "workspace/configuration":
		return []any{settings}, nil
	case "window/workDoneProgress/create":
		if e.onProgressBar != nil {
			e.onProgressBar(e.t.Context())
		}
	case "window/showMessageRequest":
		if answer != "" {
			return object{"title": answer}, nil
		}
	case "window/showDocument":
		return object{"success": true}, nil
	}
	return nil, nil
}

func (e *editor) await(done <-chan struct{}, what string) {
	e.t.Helper()
	select {
	case <-done:
	case <-time.After(patience):
		e.mu.Lock()
		defer e.mu.Unlock()
		e.t.Fatalf("gave up waiting for %s; the server sent:\n%s", what, e.events)
	}
}

// until waits for a condition, and tries it again after each event.
func (e *editor) until(what string, holds func() bool) {
	e.t.Helper()
	for {
		e.mu.Lock()
		arrived := e.arrived
		e.mu.Unlock()
		if holds() {
			return
		}
		e.await(arrived, what)
	}
}

// received returns the parameters of all messages of one method so far.
func received[T any](e *editor, method string) (all []T) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, event := range e.events {
		if event.method == method {
			var params T
			must(e.t, json.Unmarshal(event.params, &params))
			all = append(all, params)
		}
	}
	return all
}

// count returns how many messages of one method there have been.
func (e *editor) count(method string) (n int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, event := range e.events {
		if event.method == method {
			n++
		}
	}
	return n
}

// messages returns the pop-ups so far that hold part.
func (e *editor) messages(part string) (found []string) {
	for _, shown := range received[struct{ Message string }](e, "window/showMessage") {
		if strings.Contains(shown.Message, part) {
			found = append(found, shown.Message)
		}
	}
	return found
}

func (e *editor) awaitMessage(part string) string {
	e.t.Helper()
	e.until("a message with "+part, func() bool { return len(e.messages(part)) > 0 })
	return e.messages(part)[0]
}

func (e *editor) notify(method string, params any) {
	e.t.Helper()
	must(e.t, e.conn.Notify(e.t.Context(), method, params))
}

func (e *editor) call(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(e.t.Context(), patience)
	defer cancel()
	var data json.RawMessage
	if _, err := e.conn.Call(ctx, method, params, &data); err != nil || result == nil || len(data) == 0 {
		return err
	}
	return json.Unmarshal(data, result)
}

// ask makes a request that must succeed.
func ask[T any](e *editor, method string, params any) (result T) {
	e.t.Helper()
	if err := e.call(method, params, &result); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
	return result
}

func (e *editor) execute(command string, argument any) error {
	return e.call("workspace/executeCommand", object{"command": command, "arguments": []any{argument}}, nil)
}

// begin starts a command, and returns the wait for its end.
func (e *editor) begin(command string, argument any) (wait func() error) {
	result := make(chan error, 1)
	go func() { result <- e.execute(command, argument) }()
	return func() error { return <-result }
}

// settle returns once the server has taken all messages so far, and sent what they caused at once.
func (e *editor) settle() { ask[any](e, methodStatus, object{}) }

// configure changes the settings as VS Code does: the server has to ask for them.
func (e *editor) configure(settings object) {
	e.mu.Lock()
	e.settings = settings
	e.mu.Unlock()
	e.notify("workspace/didChangeConfiguration", object{"settings": nil})
}

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func wantParts(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}
