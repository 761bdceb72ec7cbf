package lsp

import (
	"os"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

const till = `class Till {
    void open(Drawer drawer) {
        drawer.pull();
    }

    void close(Drawer other) {
        other.pull();
    }
}
`

// A folder's stamp can stay the same as a file is added: clocks tick seldom.
func TestARuleIsNoticedWhateverItsFoldersStamp(t *testing.T) {
	repo := newRepo(t)
	repo.write("Till.java", till)
	folder := repo.path(".ragrev/rules")
	must(t, os.MkdirAll(folder, 0o755))
	made, err := os.Stat(folder)
	must(t, err)
	e := start(repo, setup{settings: noStarter})
	b := e.open("Till.java", till)
	b.wantUnderlined()

	e.server.watcher.looking.Lock()
	repo.write(".ragrev/rules/slide-it.rule", "say: Slide it.\nmatch: other.pull()\n")
	err = os.Chtimes(folder, made.ModTime(), made.ModTime())
	e.server.watcher.looking.Unlock()
	must(t, err)
	b.wantUnderlined("other.pull()")
}

func TestARuleIsMadeOfTheEditJustMade(t *testing.T) {
	repo := newRepo(t)
	repo.write("Till.java", till)
	e := start(repo, setup{settings: noStarter})
	b := e.open("Till.java", till)
	b.wantUnderlined()
	wantError(t, b.execute(commandTeach, b.at("drawer.pull")), "line 3 has replaced no code")

	b.replace("drawer.pull()", "drawer.slide()")
	isTeach := func(a action) bool { return a.Command.Command == commandTeach }
	if slices.ContainsFunc(b.actions("other.pull"), isTeach) {
		t.Error("a line that was not edited has the action")
	}
	b.choose("drawer.slide", "Make a team rule") // and the question is closed unanswered
	asked := received[protocol.ShowMessageRequestParams](e, protocol.MethodWindowShowMessageRequest)
	if _, err := os.Stat(repo.path(".ragrev")); len(asked) != 1 || err == nil {
		t.Fatalf("it asked %v, and saved unless %v", asked, err)
	}
	wantParts(t, asked[0].Message, "It flags 2 places in 1 of 1 Java file")

	e.mu.Lock()
	e.answer = saveRule
	e.mu.Unlock()
	argument := b.at("drawer.slide")
	argument["words"] = "Slide it, or it jams."
	must(t, b.execute(commandTeach, argument))
	wantParts(t, b.wantUnderlined("other.pull()")[0].Message, "Slide it, or it jams.")

	// The file holds as it is edited, broken and removed.
	const file = ".ragrev/rules/slide-it.rule"
	rule := readFile(t, repo.path(file))
	repo.write(file, strings.Replace(rule, "match: $1.pull()", "match: $1.slide()", 1))
	b.wantUnderlined("drawer.slide()")
	repo.write(file, strings.Replace(rule, "match:", "mtach:", 1))
	b.wantUnderlined()
	e.awaitMessage("slide-it.rule:4: ")
	repo.write(file, rule)
	b.wantUnderlined("other.pull()")
	must(t, os.Remove(repo.path(file)))
	b.wantUnderlined()
}
