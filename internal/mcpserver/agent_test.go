package mcpserver

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type args = map[string]any

// An agent is a client of a server in this process.
type agent struct {
	testing.TB
	dir    string
	client *mcp.ClientSession
}

// newAgent serves an empty folder, beside which others can be made.
func newAgent(t testing.TB) *agent {
	t.Helper()
	home := t.TempDir()
	t.Setenv("RAGREV_DATA", filepath.Join(home, "data"))
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := filepath.Join(home, "shop")
	must(t, os.Mkdir(dir, 0o755))
	return connect(t, Options{Dir: dir, Log: io.Discard})
}

func connect(t testing.TB, opts Options) *agent {
	t.Helper()
	requests, toServer := io.Pipe()
	replies, toClient := io.Pipe()
	ended := make(chan error)
	go func() {
		err := Serve(t.Context(), requests, toClient, opts)
		requests.CloseWithError(err)
		ended <- err
	}()
	client, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: replies, Writer: toServer}, nil)
	must(t, err)
	t.Cleanup(func() {
		_ = client.Close() // the server may have closed first
		must(t, <-ended)
	})
	return &agent{t, opts.Dir, client}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (a *agent) write(name, content string) {
	a.Helper()
	path := filepath.Join(a.dir, name)
	must(a, os.MkdirAll(filepath.Dir(path), 0o755))
	must(a, os.WriteFile(path, []byte(content), 0o644))
}

// commit makes the repository too, if there is none.
func (a *agent) commit() {
	a.Helper()
	for _, command := range []string{"init --initial-branch=main", "add .", "-c user.name=Ana -c user.email=ana@example.com -c maintenance.auto=false commit --allow-empty -m Start"} {
		if out, err := exec.CommandContext(a.Context(), "git", append([]string{"-C", a.dir}, strings.Fields(command)...)...).CombinedOutput(); err != nil {
			a.Fatalf("git %s: %s", command, out)
		}
	}
}

func (a *agent) try(tool string, in args) (text string, isError bool) {
	a.Helper()
	result, err := a.client.CallTool(a.Context(), &mcp.CallToolParams{Name: tool, Arguments: in})
	must(a, err)
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

func call[Reply any](a *agent, tool string, in args) (out Reply) {
	a.Helper()
	text, isError := a.try(tool, in)
	if isError {
		a.Fatalf("%s %v: %s", tool, in, text)
	}
	must(a, json.Unmarshal([]byte(text), &out))
	return out
}

func (a *agent) refuses(tool string, in args, cause string) {
	a.Helper()
	if text, isError := a.try(tool, in); !isError || !strings.Contains(text, cause) {
		a.Errorf("%s %.200v gives %.300q, want an error with %q", tool, in, text, cause)
	}
}

func (a *agent) has(text, part string) {
	a.Helper()
	if !strings.Contains(text, part) {
		a.Errorf("%q is not in %q", part, text)
	}
}
