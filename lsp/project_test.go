package lsp

import (
	"os"
	"strings"
	"testing"

	"go.lsp.dev/uri"
)

var noStarter = object{"starter": false}

func TestTwoEditorsAndALearnShareAStore(t *testing.T) {
	repo := newRepo(t)
	var buffers []*buffer
	for range 2 {
		b := start(repo, setup{process: []string{}, settings: noStarter}).open("Poller.java", poller)
		b.wantLenses()
		buffers = append(buffers, b)
	}
	second := sleepReview
	second.Change, second.Comment, second.Line = "8", "Prefer isDone to isFinished, which is deprecated.", 2
	second.Revised = strings.Replace(second.Code, "isFinished", "isDone", 1)
	for i, want := range []string{"8: 1 similar review", "8: 2 similar reviews"} {
		before := []int{buffers[0].count("workspace/codeLens/refresh"), buffers[1].count("workspace/codeLens/refresh")}
		repo.run(program(t), "learn", repo.history([]pastReview{sleepReview, second}[i]))
		for j, b := range buffers {
			b.until("a request to refresh", func() bool { return b.count("workspace/codeLens/refresh") > before[j] })
			b.wantLenses(want)
		}
	}
}

func TestEachFolderHasItsOwnMemory(t *testing.T) {
	taught, untaught := newRepo(t), newRepo(t)
	taught.learn(sleepReview)
	e := start(untaught, setup{script: &script{}})
	folders := []object{{"uri": uri.File(taught.dir), "name": "taught"}}
	e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": folders, "removed": []any{}}})

	b := e.openURI(string(uri.File(taught.path("Poller.java"))), poller)
	b.wantLenses("8: 1 similar review")
	e.open("Poller.java", poller).wantLenses()

	b.close()
	e.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": []any{}, "removed": folders}})
	e.settle()
	e.server.mu.Lock()
	defer e.server.mu.Unlock()
	if len(e.server.projects) != 1 {
		t.Errorf("the server still holds %v", e.server.projects)
	}
}

func TestTheStoreFlagServesEveryFolder(t *testing.T) {
	root, memory := newFolder(t), t.TempDir()
	root.run(program(t), "learn", "--store", memory, root.history(sleepReview))
	start(root, setup{process: []string{"--store", memory}, settings: noStarter}).open("Poller.java", poller).wantLenses("8: 1 similar review")
}

func TestABrokenStoreIsReportedOnceAndRecoveredFrom(t *testing.T) {
	repo := newRepo(t)
	repo.learn(sleepReview)
	dir := repo.path(".git/ragrev")
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		if !entry.IsDir() {
			repo.write(".git/ragrev/"+entry.Name(), strings.Repeat("damaged ", 1000))
		}
	}
	b := start(repo, setup{script: &script{}}).open("Poller.java", poller)
	b.awaitMessage("opening the memory in")
	b.replace("class Poller", "final class Poller")
	b.wantLenses()
	if got := b.messages("opening the memory"); len(got) != 1 {
		t.Errorf("the server said %q", got)
	}

	must(t, os.RemoveAll(dir))
	repo.learn(sleepReview)
	b.wantLenses("8: 1 similar review")
}
