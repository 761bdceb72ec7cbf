package lsp

import (
	"os"
	"path/filepath"
	"testing"
)

func TestADismissalLastsAndReachesOtherEditors(t *testing.T) {
	for keeper, file := range map[string]string{"team": ".ragrev/dismissed", "personal": ".git/ragrev/dismissed"} {
		t.Run(keeper, func(t *testing.T) {
			repo := taughtRepo(t)
			how := setup{settings: object{"starter": false, "dismissals": keeper}}
			b, other := start(repo, how).open("Router.java", router), start(repo, how).open("Router.java", router)
			other.wantUnderlined("routes", "pages")

			b.choose("routes", "Dismiss")
			b.wantUnderlined("pages")
			wantParts(t, b.awaitMessage("Saved"), filepath.Base(file))
			other.wantUnderlined("pages")
			start(repo, how).open("Router.java", "// moved\n"+router).wantUnderlined("pages")

			must(t, os.Remove(repo.path(file)))
			b.wantUnderlined("routes", "pages")
		})
	}
}

func TestAMutedLessonIsSilentInEveryFile(t *testing.T) {
	e := start(taughtRepo(t), setup{settings: noStarter})
	b, other := e.open("Router.java", router), e.open("Other.java", "class Other {\n    private List<String> names = new ArrayList<>();\n}")
	other.wantUnderlined("names")
	id := b.wantUnderlined("routes", "pages")[0].Code
	b.choose("pages", "Mute")
	b.wantUnderlined()
	other.wantUnderlined()
	wantError(t, e.execute(commandDismiss, object{"uri": b.uri, "id": id}), "no longer in the file")
	wantError(t, e.execute(commandDismiss, b.id()), `"id"`)
}

func TestDismissalsAreUndoneLatestFirst(t *testing.T) {
	b := start(taughtRepo(t), setup{settings: noStarter}).open("Router.java", router)
	b.wantUnderlined("routes", "pages")
	b.choose("routes", "Dismiss")
	b.wantUnderlined("pages")
	b.choose("pages", "Mute")
	b.wantUnderlined()

	must(t, b.execute(commandUndoDismiss, object{}))
	b.wantUnderlined("pages")
	must(t, b.execute(commandUndoDismiss, b.id()))
	b.wantUnderlined("routes", "pages")
	wantParts(t, b.awaitMessage("Restored"), "final")
	wantError(t, b.execute(commandUndoDismiss, b.id()), "left to undo")
}

func TestAnEarlierDismissalIsListedAndRestored(t *testing.T) {
	repo := taughtRepo(t)
	earlier := start(repo, setup{settings: object{"starter": false, "dismissals": "personal"}}).open("Router.java", router)
	earlier.wantUnderlined("routes", "pages")
	earlier.choose("routes", "Dismiss")

	b := start(repo, setup{settings: noStarter}).open("Router.java", router)
	b.wantUnderlined("pages")
	listed := ask[[]dismissalResult](b.editor, methodDismissals, b.id())
	if len(listed) != 1 || listed[0].Path != "Router.java" || !listed[0].Personal {
		t.Fatalf("the dismissals are %+v", listed)
	}
	must(t, b.execute(commandUndoDismiss, object{"id": listed[0].ID}))
	b.wantUnderlined("routes", "pages")
	wantError(t, b.execute(commandUndoDismiss, object{"id": listed[0].ID}), "undone already")
}

func TestTheCommandLinesDismissalsShowWithoutAnEdit(t *testing.T) {
	repo := taughtRepo(t)
	repo.write("Router.java", router)
	b := start(repo, setup{settings: noStarter}).open("Router.java", router)
	id := b.wantUnderlined("routes", "pages")[1].Code
	for _, flag := range []string{"--personal=false", "--personal"} {
		repo.run(program(t), "dismiss", id, flag)
		b.wantUnderlined("routes")
		repo.run(program(t), "dismiss", "--undo", id)
		b.wantUnderlined("routes", "pages")
	}
}
