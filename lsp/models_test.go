package lsp

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/config"
	"github.com/ragrev/ragrev-lsp/internal/models"
	"github.com/ragrev/ragrev-lsp/internal/testenv"
)

func TestWithoutModelsItSearchesByBM25AndSaysSoOnce(t *testing.T) {
	repo := newRepo(t)
	repo.learn(sleepReview)
	e := start(repo, setup{process: []string{}, settings: object{"starter": false}})
	for _, name := range []string{"Poller.java", "Copy.java"} {
		b := e.open(name, poller)
		b.wantLenses("8: 1 similar review")
		b.notify(methodCursor, b.params("return rounds"))
		b.wantLenses("4: No similar reviews", "8: 1 similar review")
		wantParts(t, b.hover("await"), sleepReview.Comment)
		wantError(t, b.execute(commandReviewMethod, b.at("await")), "run `ragrev-lsp setup`")
	}
	wantParts(t, e.awaitMessage("BM25"), "ONNX Runtime", "`ragrev-lsp setup`")
	e.settle()
	if all := e.messages(""); len(all) != 1 {
		t.Errorf("the server said %q, want one message", all)
	}
}

func TestStatus(t *testing.T) {
	repo := newRepo(t)
	repo.learn(sleepReview)
	e := start(repo, setup{script: &script{}})
	status := ask[statusResult](e, methodStatus, object{})
	if status.Threads != 1 || status.Root != realPath(repo.dir) || status.Generator != "" {
		t.Errorf("the status is %+v", status)
	}
	wantParts(t, status.Problem, "ragrev-lsp setup")

	withModels(t) // installed while the server runs
	b := e.open("Poller.java", poller)
	must(t, b.execute(commandReviewMethod, b.at("await")))
	status = ask[statusResult](e, methodStatus, b.id())
	if status.Problem != "" || status.Encoder == "" || status.Generator == "" || status.Device == "" || status.DraftSeconds == 0 || status.Busy {
		t.Errorf("with models, the status is %+v", status)
	}
}

func TestPersonalSettingsApplyWithoutARestart(t *testing.T) {
	repo := newRepo(t)
	repo.learn(sleepReview)
	withModels(t)
	config := folder{t, t.TempDir()}
	t.Setenv("RAGREV_CONFIG", config.path("not/made/yet"))
	b := start(repo, setup{script: &script{}}).open("Poller.java", poller)
	b.wantLenses("8: 1 similar review", "8: Draft a review")

	config.write("not/made/yet/config.toml", `generator = "another"`)
	b.wantLenses("8: 1 similar review")
	wantError(t, b.execute(commandReviewMethod, b.at("await")), "the generator another is not installed")
}

func TestSetupFromTheEditor(t *testing.T) {
	root := newFolder(t)
	hub := httptest.NewServer(http.NotFoundHandler())
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	must(t, config.Personal{Runtime: testenv.Runtime(t), Generator: models.SmallGenerator}.Save())
	e := start(root, setup{})
	wantError(t, e.execute(commandSetup, object{}), models.DefaultEncoder)

	withModels(t)
	must(t, e.execute(commandSetup, object{}))
	e.awaitMessage("The models are ready")
}
