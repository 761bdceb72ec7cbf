package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/memory/learn"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
	"github.com/ragrev/ragrev-lsp/internal/model"
	"github.com/ragrev/ragrev-lsp/internal/testenv"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

func TestLearnFromTheEditor(t *testing.T) {
	repo := newRepo(t)
	must(t, os.Rename(repo.history(sleepReview), repo.path("past.jsonl")))
	b := start(repo, setup{script: &script{}}).open("Poller.java", poller)
	b.wantLenses()
	wantError(t, b.execute(commandLearn, object{"sources": []string{"missing.jsonl"}}), "missing.jsonl")

	must(t, b.execute(commandLearn, object{"uri": b.uri, "sources": []string{"past.jsonl"}}))
	b.awaitMessage("Learned 1 new thread")
	b.wantLenses("8: 1 similar review")
}

func TestALearnThatWaitsCanBeCancelled(t *testing.T) {
	repo := newRepo(t)
	repo.learn(sleepReview)
	unlock, err := store.Lock(t.Context(), repo.path(".git/ragrev"), func() error { return nil })
	must(t, err)
	defer unlock()

	b := start(repo, setup{script: &script{}}).open("Poller.java", poller)
	result := make(chan error)
	params := object{"command": commandLearn, "workDoneToken": 7, "arguments": []object{{"sources": []string{repo.history(sleepReview)}}}}
	go func() { result <- b.call("workspace/executeCommand", params, nil) }()
	b.until("word of the wait", func() bool {
		return slices.ContainsFunc(received[progressEvent](b.editor, "$/progress"), func(p progressEvent) bool {
			return p.Token == 7.0 && strings.HasPrefix(p.Value.Message, "Waiting for another")
		})
	})
	b.wantLenses("8: 1 similar review")
	if !ask[statusResult](b.editor, methodStatus, object{}).Busy {
		t.Error("the status is not busy")
	}
	b.notify("window/workDoneProgress/cancel", object{"token": 7})
	wantError(t, <-result, "cancelled")
	b.awaitMessage("will resume")
}

// unembedded returns how many threads of a repository's memory have no vectors from the editor's encoder.
func (e *editor) unembedded() int {
	encoder, err := e.server.encoder()
	must(e.t, err)
	memory, err := store.Open(e.t.Context(), e.root.path(".git/ragrev"))
	must(e.t, err)
	defer memory.Close()
	n, err := memory.CountUnembedded(e.t.Context(), encoder.ID())
	must(e.t, err)
	return n
}

// withPaperModel installs the encoder, and a tiny generator that takes exemplars.
func withPaperModel(t *testing.T) {
	cache := folder{t, t.TempDir()}
	t.Setenv("RAGREV_CACHE", cache.dir)
	must(t, os.MkdirAll(cache.path("models/t5"), 0o755))
	must(t, model.Convert(t.Context(), "../internal/model/convert/testdata/t5", cache.path("models/t5"), "t5", "", progress.Discard))
	must(t, os.Symlink(testenv.Encoder(t), cache.path("models/"+model.DefaultEncoder)))
	must(t, config.Personal{Runtime: testenv.Runtime(t), Generator: "t5"}.Save())
}

func TestALearnAnswersOnceTheMemoryIsUsable(t *testing.T) {
	repo := newRepo(t)
	withPaperModel(t)
	held := newGate()
	// The server's own task begins by asking the editor for a progress bar. The command brings its own.
	e := start(repo, setup{settings: noStarter, onProgressBar: func(ctx context.Context) { _ = held.pass(ctx) }})
	command := object{"command": commandLearn, "workDoneToken": 7, "arguments": []object{{"sources": []string{repo.history(finalReviews()...)}, "background": true}}}
	if got := ask[learn.Summary](e, "workspace/executeCommand", command); got.Added != 6 || got.Embedded != 0 {
		t.Errorf("the answer is %+v", got)
	}
	wantParts(t, e.awaitMessage("Learned 6 new threads"), "ready to use", "in the background")
	e.await(held.reached, "the background task")
	e.open("Router.java", router).wantUnderlined("routes", "pages")
	if n := e.unembedded(); n != 6 || !ask[statusResult](e, methodStatus, object{}).Busy {
		t.Errorf("%d threads lack vectors, want 6 and a busy status", n)
	}

	close(held.opened)
	e.until("the vectors", func() bool { return e.unembedded() == 0 })
}

func TestALearnIncludesVectorsOnlyForAGeneratorThatReadsThem(t *testing.T) {
	for want, install := range []func(*testing.T){func(t *testing.T) { withModels(t) }, withPaperModel} {
		t.Run(fmt.Sprint(want), func(t *testing.T) {
			repo := newRepo(t)
			install(t)
			command := object{"command": commandLearn, "arguments": []object{{"sources": []string{repo.history(sleepReview)}}}}
			if got := ask[learn.Summary](start(repo, setup{}), "workspace/executeCommand", command); got.Added != 1 || got.Embedded != want {
				t.Errorf("the answer is %+v", got)
			}
		})
	}
}

// privateForges stands for the whole network, and opens no connection. Every project on it is
// empty, and hidden from visitors.
type privateForges struct {
	mu sync.Mutex
	// told has the hosts that were sent a login.
	told map[string]string
}

func (f *privateForges) RoundTrip(request *http.Request) (*http.Response, error) {
	reply := httptest.NewRecorder()
	reply.Header().Set("Content-Type", "application/json")
	body := "[]"
	if login := request.Header.Get("Authorization"); login == "" {
		reply.WriteHeader(http.StatusNotFound)
		body = `{"message": "Not Found"}`
	} else {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.told[request.URL.Host] = login
		if strings.HasSuffix(request.URL.Path, "/team/shop") {
			body = "{}"
		}
	}
	_, _ = reply.WriteString(body) // a recorder takes all
	response := reply.Result()
	response.Request = request
	return response, nil
}

func TestTheEditorsSignInServesGitHubAloneAndIsNotKept(t *testing.T) {
	const secret = "secret-of-the-sign-in"
	repo := newRepo(t)
	for _, variable := range []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_HOST", "GITHUB_SERVER_URL", "GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"} {
		t.Setenv(variable, "")
	}
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	signedOut := folder{t, t.TempDir()}
	must(t, os.WriteFile(signedOut.path("gh"), []byte("#!/bin/sh\nexit 1\n"), 0o755))
	t.Setenv("PATH", signedOut.dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	forges, network := &privateForges{told: map[string]string{}}, http.DefaultTransport
	http.DefaultTransport = forges
	t.Cleanup(func() { http.DefaultTransport = network })

	e := start(repo, setup{})
	signInFor := func(project, token string) string {
		err := e.execute(commandLearn, object{"sources": []string{project}, "gitHubToken": token})
		failure, failed := errors.AsType[*jsonrpc2.Error](err)
		if !failed {
			t.Fatalf("learning %s gives %v, want a refusal", project, err)
		}
		var data struct{ SignIn string }
		if len(failure.Data) > 0 {
			must(t, json.Unmarshal(failure.Data, &data))
		}
		return data.SignIn
	}
	for _, other := range []string{"https://gitlab.com/team/shop", "https://team.ghe.com/team/shop"} {
		if got := signInFor(other, secret); got != "" {
			t.Errorf("%s offers the sign-in %q", other, got)
		}
	}
	const project = "https://github.com/team/shop"
	must(t, e.execute(commandLearn, object{"sources": []string{project}, "gitHubToken": secret}))
	if got := signInFor(project, ""); got != "github" {
		t.Errorf("a later learn without the token offers the sign-in %q", got)
	}

	if len(forges.told) != 1 || forges.told["api.github.com"] != "Bearer "+secret {
		t.Errorf("the logins that were sent are %v", forges.told)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if slices.ContainsFunc(e.events, func(sent event) bool { return strings.Contains(string(sent.params), secret) }) {
		t.Errorf("the server repeated the token: %s", e.events)
	}
	must(t, filepath.WalkDir(filepath.Dir(repo.dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(readFile(t, path), secret) {
			t.Errorf("%s holds the token", path)
		}
		return err
	}))
}
