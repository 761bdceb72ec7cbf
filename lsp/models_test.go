package lsp

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/model"
	"github.com/ragrev/ragrev-lsp/internal/testenv"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

func TestWithoutModelsItFindsPrecedentsAndSaysSoOnce(t *testing.T) {
	repo := newRepo(t)
	repo.learn(sleepReview)
	e := start(repo, setup{process: []string{}, settings: object{"starter": false}})
	for _, name := range []string{"Poller.java", "Copy.java"} {
		b := e.open(name, poller)
		b.wantLenses("8: 1 similar review")
		b.notify(methodCursor, b.params("return rounds"))
		b.wantLenses("8: 1 similar review")
		wantParts(t, b.hover("await"), sleepReview.Comment)
		wantError(t, b.execute(commandReviewMethod, b.at("await")), "run `ragrev-lsp setup`")
	}
	wantParts(t, e.awaitMessage("without drafts"), "ONNX Runtime", "`ragrev-lsp setup`")
	e.settle()
	if all := e.messages(""); len(all) != 1 {
		t.Errorf("the server said %q, want one message", all)
	}
}

func TestAStatusBarIsKeptUpToDate(t *testing.T) {
	repo := newRepo(t)
	e, plain := start(repo, setup{status: true}), start(repo, setup{})
	plain.settle()
	if _, has := ask[object](e, methodStatus, object{})["learned"]; has {
		t.Error("the status has a time before any learn")
	}
	before, began := e.count(methodChanged), time.Now().Truncate(time.Second)
	repo.learn(sleepReview)
	e.until("word of the learn", func() bool { return e.count(methodChanged) > before })
	if learned := ask[statusResult](e, methodStatus, object{}).Learned; learned.Before(began) || learned.After(time.Now()) {
		t.Errorf("the learn began at %v, and the status says %v", began, learned)
	}

	b := e.open("Poller.java", poller)
	if got := ask[evidenceResult](e, methodEvidence, b.at("Thread.sleep")); got.Method != "await" {
		t.Errorf("the evidence is %+v", got)
	}
	if said := e.messages(""); len(said) > 0 {
		t.Errorf("the server said %q, which the status bar shows", said)
	}
	if plain.settle(); plain.count(methodChanged) > 0 {
		t.Error("an editor that did not ask for it got " + methodChanged)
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
	must(t, config.Personal{Runtime: testenv.Runtime(t), Generator: model.SmallGenerator}.Save())
	e := start(root, setup{})
	wantError(t, e.execute(commandSetup, object{}), model.DefaultEncoder)

	withModels(t)
	must(t, e.execute(commandSetup, object{}))
	e.awaitMessage("The models are ready")
}

func TestSetupGivesVectorsToWhatWasLearnedWithoutThem(t *testing.T) {
	repo := newRepo(t)
	repo.learn(sleepReview)
	withPaperModel(t)
	e := start(repo, setup{})
	e.settle()
	must(t, e.execute(commandSetup, object{}))
	e.until("the vectors", func() bool { return e.unembedded() == 0 })
}

func TestACancelledDownloadSaysThatItWillResume(t *testing.T) {
	root, asked := newFolder(t), make(chan struct{}, 100)
	hub := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked <- struct{}{}
		<-r.Context().Done()
	}))
	defer hub.Close()
	must(t, config.Personal{Runtime: testenv.Runtime(t)}.Save())
	t.Setenv("HF_ENDPOINT", hub.URL)
	e := start(root, setup{})
	result := make(chan error)
	go func() {
		result <- e.call("workspace/executeCommand", object{"command": commandSetup, "workDoneToken": 7}, nil)
	}()
	e.await(asked, "the download")
	e.notify("window/workDoneProgress/cancel", object{"token": 7})
	wantError(t, <-result, "cancelled")
	e.awaitMessage("will resume where it stopped")
}
