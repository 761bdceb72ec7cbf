package lsp

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestOnlyPersonalSettingsTurnAnEndpointOn(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%q}}]}`, `{"comments":[{"code":"Thread.sleep","comment":"Wait for the event rather than calling Thread.sleep here."}]}`)
	}))
	defer server.Close()
	settings := fmt.Sprintf("[endpoint]\nurl = %q\nmodel = \"big\"\n", server.URL)
	repo := newRepo(t)
	repo.learn(sleepReview)
	personal := folder{t, t.TempDir()}
	t.Setenv("RAGREV_CONFIG", personal.dir)
	repo.write(".ragrev/config.toml", settings)
	b := start(repo, setup{settings: object{"starter": false, "endpoint": object{"url": server.URL, "model": "big"}}}).open("Poller.java", poller)
	wantError(t, b.execute(commandReviewMethod, b.at("await")), "ragrev-lsp setup")

	personal.write("config.toml", settings)
	b.wantLenses("8: 1 similar review", "8: Draft a review")
	b.rest("Thread.sleep")
	if status := ask[statusResult](b.editor, methodStatus, b.id()); status.Busy || requests.Load() > 0 {
		t.Fatalf("code was sent unasked, and the status is %+v", status)
	} else if status.Problem != "" {
		t.Errorf("an endpoint needs no download, yet the status says %q", status.Problem)
	}
	must(t, b.execute(commandReviewMethod, b.at("await")))
	wantParts(t, b.hover("Thread.sleep"), "Wait for the event", "big at "+server.Listener.Addr().String())
}
