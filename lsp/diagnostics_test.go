package lsp

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/verify"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

const twoFields = "class A {\n    int bad1;\n    int x;\n}\n"

func TestADiagnosticCitesItsEvidence(t *testing.T) {
	b := start(newFolder(t), setup{script: &script{}}).open("A.java", "class A {\n  int bad1;\n  int f() { return bad1; }\n}")
	all := b.wantUnderlined("bad1", "bad1")
	first, repeat := all[0], all[1]
	if first.Code != "bad1" || first.Severity != 2 || first.Message != "Rename bad1 (style)" || first.CodeDescription.Href != "https://review.example.com/c/1?tab=a+b" {
		t.Errorf("the diagnostic is %+v", first)
	}
	if related := first.RelatedInformation; len(related) != 1 || related[0].Message != "Ada: Find a better name." {
		t.Errorf("its related information is %+v", related)
	}
	if repeat.Severity != 4 {
		t.Errorf("its repeat has the severity %d, want a hint", repeat.Severity)
	}
}

func TestASecondBugIsAsVisibleAsTheFirst(t *testing.T) {
	const twice = `class A {
    boolean isAdmin(String role) { return role == "admin"; }
    boolean isOwner(String role) { return role == "owner"; }
}
`
	repo := newRepo(t)
	repo.write("A.java", twice)
	e := start(repo, setup{})
	if got := e.reviewChanges(); got.Findings != 2 {
		t.Errorf("the result is %+v", got)
	}
	for _, d := range e.closed("A.java", twice).wantUnderlined(`role == "admin"`, `role == "owner"`) {
		if wantParts(t, d.Message, "(bug, starter)"); d.Severity != 2 {
			t.Errorf("the diagnostic is no warning: %+v", d)
		}
	}
}

func TestWhatTheTeamDidNotSayIsLabelled(t *testing.T) {
	f := review.Finding{Kind: review.Lesson, Starter: true, Message: "Use equals()."}
	wantParts(t, labelled(&f), "Use equals(). (starter)")
	wantParts(t, (&page{markdown: true}).explain([]review.Finding{f}).String(), "**Starter lesson**", "not from your team")
}

func TestOnlyChangedLinesAreReviewed(t *testing.T) {
	repo := newRepo(t)
	repo.commit("A.java", twoFields)
	repo.git("switch", "--create", "topic")
	repo.commit("A.java", twoFields+"class B { int bad2; }\n")
	b := start(repo, setup{script: &script{}}).open("A.java", twoFields+"class B { int bad2; }\n")
	b.wantUnderlined("bad2")
	b.replace("x", "bad3") // never saved
	b.wantUnderlined("bad3", "bad2")

	b.configure(object{"base": "HEAD"})
	b.wantUnderlined("bad3")
	b.notify("workspace/didChangeConfiguration", object{"settings": object{"ragrev": object{"scope": "file"}}})
	b.wantUnderlined("bad1", "bad3", "bad2")
	b.configure(object{"scope": "changes"})
	b.wantUnderlined("bad3", "bad2")

	must(t, b.execute(commandReviewFile, b.id()))
	b.wantUnderlined("bad1", "bad3", "bad2")
	b.awaitMessage("3 findings in all of A.java")
	must(t, b.execute(commandReviewChanges, b.id()))
	b.wantUnderlined("bad3", "bad2")
}

func TestTheTeamCanNameTheBase(t *testing.T) {
	repo := newRepo(t)
	repo.commit("README", "")
	repo.git("switch", "--create", "topic")
	repo.commit("A.java", twoFields)
	b := start(repo, setup{script: &script{}}).open("A.java", twoFields)
	b.wantUnderlined("bad1")
	repo.write(".ragrev/config.toml", `base = "topic"`)
	b.wantUnderlined()
	b.configure(object{"base": "main"})
	b.wantUnderlined("bad1")
}

func TestRemovedSettingsReturnToTheirDefaults(t *testing.T) {
	repo := newRepo(t)
	repo.commit("A.java", twoFields)
	b := start(repo, setup{script: &script{}, settings: object{"scope": "file"}}).open("A.java", twoFields)
	b.wantUnderlined("bad1")
	b.configure(object{})
	b.wantUnderlined()
}

func TestWrongSettingsAreNamedAndIgnored(t *testing.T) {
	repo := newRepo(t)
	repo.commit("A.java", twoFields)
	e := start(repo, setup{script: &script{}, settings: object{"scope": "all", "minConfidence": 7, "base": "--nowhere", "serverPath": "a plug-in's"}})
	e.open("A.java", twoFields).wantUnderlined("bad1")
	wantParts(t, e.awaitMessage("ragrev.scope"), `"all"`, "one of changes, file")
	wantParts(t, e.awaitMessage("ragrev.minConfidence"), "from 0 to 1")
	wantParts(t, e.awaitMessage("--nowhere"), "Reviewing whole files", "name another branch")
	if got := e.messages("serverPath"); len(got) > 0 {
		t.Errorf("the server said %q", got)
	}
}

func TestACommitMovesTheBase(t *testing.T) {
	repo := newRepo(t)
	b := start(repo, setup{script: &script{}}).open("A.java", twoFields)
	b.wantUnderlined("bad1") // with no commit, all is new
	repo.commit("A.java", twoFields)
	b.wantUnderlined()
}

func TestARenameBringsNoOldFindingBack(t *testing.T) {
	repo := newRepo(t)
	repo.commit("Old.java", twoFields)
	repo.git("mv", "Old.java", "New 中文.java")
	b := start(repo, setup{script: &script{}}).open("New 中文.java", twoFields)
	b.replace("x", "bad2")
	b.wantUnderlined("bad2")
}

func TestReviewChangesCoversUnopenedFiles(t *testing.T) {
	repo := newRepo(t)
	for _, name := range []string{"Edited.java", "Same.java", "Removed.java"} {
		repo.commit(name, twoFields)
	}
	edited := twoFields + "class B { int bad2; }\n"
	const fresh = "interface Fresh { long bad1(); }" // unlike Removed.java, or it would be a rename
	repo.write("Edited.java", edited)
	repo.write("Same.java", twoFields)
	repo.write("new/Untracked.java", fresh)
	repo.write("Binary.java", "\x00\x01\x02")
	must(t, os.Remove(repo.path("Removed.java")))
	e := start(repo, setup{script: &script{}})
	if got := e.reviewChanges(); got != (reviewResult{Files: 2, Findings: 2}) {
		t.Errorf("the result is %+v", got)
	}
	wantParts(t, e.awaitMessage("Binary.java"), "skipped", "not text")
	e.closed("Edited.java", edited).wantUnderlined("bad2")
	e.closed("new/Untracked.java", fresh).wantUnderlined("bad1")

	repo.write("new/Untracked.java", "class A {}")
	must(t, e.execute(commandReviewChanges, object{}))
	e.closed("new/Untracked.java", fresh).wantUnderlined()

	b := e.open("Edited.java", edited)
	b.replace("bad2", "y")
	b.wantUnderlined()
}

func TestReviewChangesNeedsGit(t *testing.T) {
	wantError(t, start(newFolder(t), setup{}).execute(commandReviewChanges, object{}), "not in a git repository")
}

func TestABurstOfEditsIsReviewedOnce(t *testing.T) {
	var checks atomic.Int32
	count := &script{onCheck: func(context.Context, *review.Document) { checks.Add(1) }}
	b := start(newFolder(t), setup{script: count, bare: true, pace: func(p *pace) { p.edit, p.rest = time.Hour, time.Hour }}).open("A.java", twoFields)
	b.wantUnderlined("bad1")
	for range 20 {
		b.replace("int x", "int xx")
	}
	b.replace("bad1", "bad2")
	b.lenses() // a request does not wait for the pause
	if got := checks.Load(); got != 2 {
		t.Errorf("the file was checked %d times, want 2", got)
	}
	for range 2 {
		wantParts(t, b.hover("bad2"), "Find a better name")
	}
	if got := checks.Load(); got != 3 {
		t.Errorf("the file was checked %d times, want once more for its fixes", got)
	}
}

func TestNothingNewIsNotPublished(t *testing.T) {
	b := start(newFolder(t), setup{script: &script{}}).open("A.java", "class A { int x; }")
	b.wantUnderlined()
	b.replace("x", "y")
	must(t, b.execute(commandReviewFile, b.id()))
	b.replace("y", "bad1")
	b.wantUnderlined("bad1")
	must(t, b.execute(commandReviewFile, b.id()))
	if all := b.publications(b.uri); len(all) != 2 {
		t.Errorf("the server published %+v", all)
	}
}

func TestFixAll(t *testing.T) {
	const source = "class A {\n  int bad1, bad2;\n  int f() { return bad1; }\n}"
	const fixed = "class A {\n  int good1, good2;\n  int f() { return good1; }\n}"
	e := start(newFolder(t), setup{script: &script{}})

	b := e.open("A.java", source)
	if got := slices.Concat(b.actions("class"), b.actions("bad1", "refactor", "source.organizeImports")); len(got) > 0 {
		t.Errorf("where it has no business, the server offers %+v", got)
	}
	if b.choose("int f", "Apply all review fixes in this file (3)"); b.text != fixed {
		t.Errorf("from a finding's line: %s", b.text)
	}
	b = e.open("B.java", source)
	if b.choose("class", "Apply all", "source.fixAll"); b.text != fixed {
		t.Errorf("on saving: %s", b.text)
	}
}

func TestASuggestionIsAppliedOnlySingly(t *testing.T) {
	const source = "class A {\n  int slot(String key) {\n    return Math.abs(key.hashCode()) % 8;\n  }\n}\n"
	b := start(newFolder(t), setup{}).open("A.java", source)
	if actions := b.actions("Math.abs", "source.fixAll"); len(actions) > 0 {
		t.Errorf("on saving: %+v", actions)
	}
	if b.choose("Math.abs", "Suggestion: "); !strings.Contains(b.text, "Math.floorMod(key.hashCode(), 8)") {
		t.Errorf("the suggestion gives %s", b.text)
	}
}

func TestCombineFixes(t *testing.T) {
	edit := func(start, end int, code string) (e text.Edit) {
		e.Span.Start, e.Span.End, e.Text = start, end, code
		return e
	}
	shared := edit(0, 0, "import A;\n")
	edits, fixes := combineFixes([]mark{
		{Finding: &review.Finding{Fix: []text.Edit{shared, edit(30, 40, "a")}, Footprint: verify.Footprint{Alters: []string{"Map"}}}},
		{Finding: &review.Finding{Fix: []text.Edit{shared, edit(10, 20, "b")}}},
		{Finding: &review.Finding{Fix: []text.Edit{edit(0, 0, "import B;\n"), edit(50, 51, "c")}}},
		{Finding: &review.Finding{Fix: []text.Edit{edit(5, 5, "import C;"), edit(35, 36, "inside the first")}}},
		{Finding: &review.Finding{Fix: []text.Edit{edit(10, 10, "final ")}}},
		{Finding: &review.Finding{}},
		{Finding: &review.Finding{Fix: []text.Edit{edit(60, 61, "a suggestion")}, Caution: "Mind the callers."}},
		{Finding: &review.Finding{Fix: []text.Edit{edit(70, 71, "uses Map")}, Footprint: verify.Footprint{Uses: []string{"Map"}}}},
	})
	want := []text.Edit{shared, edit(0, 0, "import B;\n"), edit(10, 20, "b"), edit(30, 40, "a"), edit(50, 51, "c")}
	if fixes != 3 || !slices.Equal(edits, want) {
		t.Errorf("got %d fixes with %v", fixes, edits)
	}
}

func TestAnEditorWithNoCapabilities(t *testing.T) {
	repo := newRepo(t)
	repo.learn(sleepReview)
	withModels(t)
	b := start(repo, setup{script: &script{}, bare: true, settings: object{"backgroundDrafts": "never"}}).open("Poller.java", poller+twoFields)
	if d := b.wantUnderlined("bad1")[0]; d.RelatedInformation != nil || d.CodeDescription.Href != "" {
		t.Errorf("the diagnostic is %+v", d)
	}
	wantParts(t, b.hover("await"), "On similar code\n\nAda, 2024-03-01, Runner.java · https://review.example.com/c/7\n\nPlease")

	commands := ask[[]command](b.editor, "textDocument/codeAction", b.actionParams("bad1"))
	must(t, b.execute(commands[0].Command, commands[0].Arguments[0]))
	b.awaitMessage("Find a better name.")

	must(t, b.execute(commandReviewMethod, b.at("await")))
	b.wantUnderlined("bad1", "Thread.sleep(1000);")
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, event := range b.events {
		if event.method != "textDocument/publishDiagnostics" && event.method != "window/showMessage" {
			t.Errorf("the server sent %s", event.method)
		}
	}
}
