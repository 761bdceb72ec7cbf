package lsp

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/uri"
)

func TestTheHoverShowsAPrecedentWithItsFix(t *testing.T) {
	repo := newRepo(t)
	repo.learn(sleepReview)
	b := start(repo, setup{script: &script{}}).open("Poller.java", poller)
	want := strings.ReplaceAll(`**On similar code**

Ada, [2024-03-01](https://review.example.com/c/7), Runner.java

> Please do not poll with Thread.sleep here, wait on the job instead.

'''diff
- Thread.sleep(1000);
+ job.join();
'''`, "'", "`")
	if got := b.hover("await"); got != want {
		t.Errorf("the hover is\n%s", got)
	}
	for _, elsewhere := range []string{"Job job", "isFinished", "rounds()", "Poller"} {
		if got := b.hover(elsewhere); got != "" {
			t.Errorf("on %s, the hover is\n%s", elsewhere, got)
		}
	}

	click := b.wantLenses("8: 1 similar review")[0].Command
	must(t, b.execute(click.Command, click.Arguments[0]))
	shown := received[struct{ URI uri.URI }](b.editor, "window/showDocument")[0].URI.FsPath()
	if page, err := os.ReadFile(shown); string(page) != want+"\n" {
		t.Errorf("the lens opens\n%s%v", page, err)
	}
	b.input.Close()
	b.await(b.exited, "the server to end")
	if _, err := os.Stat(shown); !os.IsNotExist(err) {
		t.Errorf("the page outlives the server: %v", err)
	}
}

func TestAllThreadsOnAMethodAreCountedAndCanBeRead(t *testing.T) {
	var reviews []pastReview
	for i := range 11 {
		reviews = append(reviews, pastReview{Code: poller, Line: 10, Path: "Poller.java", Change: fmt.Sprint(i), Comment: fmt.Sprintf("What if round %d never ends?", i)})
	}
	repo := newRepo(t)
	repo.learn(reviews...)
	b := start(repo, setup{script: &script{}}).open("Poller.java", poller)
	click := b.wantLenses("8: 11 past reviews of this method")[0].Command
	wantParts(t, b.hover("await"), "And 8 more")
	page := ask[evidenceResult](b.editor, methodEvidence, click.Arguments[0]).Value
	for _, past := range reviews {
		wantOnce(t, page, past.Comment, "On this method", "Thread.sleep")
	}
}

func TestEditingOneMethodSearchesForOne(t *testing.T) {
	repo := newRepo(t)
	repo.learn(sleepReview)
	script := &script{}
	b := start(repo, setup{script: script, pace: func(p *pace) { p.rest = time.Hour }}).open("Poller.java", poller)
	b.wantLenses("8: 1 similar review")
	script.take(&script.searched)

	b.replace("return rounds;", "rounds++;\n        return rounds;")
	b.wantLenses("9: 1 similar review")
	if got := script.take(&script.searched); !slices.Equal(got, []string{"rounds"}) {
		t.Errorf("it searched for %q", got)
	}
}

func TestALensFollowsTheCursor(t *testing.T) {
	flawed := strings.NewReplacer("int rounds()", "int rounds(int bad1)", "Job job", "Job job, int bad2").Replace(poller)
	b := start(newFolder(t), setup{script: &script{}}).open("Poller.java", flawed)
	b.wantLenses()
	b.actions("Thread.sleep")
	b.wantLenses("8: 1 lesson")
	b.replace("return rounds", "return -rounds")
	b.wantLenses("4: 1 lesson")

	b.notify(methodCursor, b.params("    void await"))
	b.wantLenses("8: 1 lesson")
	b.replace("-rounds", "rounds") // no longer a guess at the cursor
	b.wantLenses("8: 1 lesson")
	b.until("a request to refresh", func() bool { return b.count("workspace/codeLens/refresh") > 0 })

	b.configure(object{"codeLens": false})
	b.wantLenses()
}

func TestHalfTypedJavaKeepsOtherLenses(t *testing.T) {
	repo := newRepo(t)
	repo.learn(sleepReview)
	b := start(repo, setup{script: &script{}}).open("Poller.java", poller)
	b.replace("return rounds;", "if (rounds > 0) {")
	b.wantLenses("8: 1 similar review")
}

func TestHistoryHasItsOwnLensAndHeadings(t *testing.T) {
	repo := newRepo(t)
	repo.learn(sleepReview,
		pastReview{Code: poller, Line: 9, Path: "Poller.java", Change: "1", Comment: "What if it never ends?"},
		pastReview{Code: strings.Replace(poller, "Thread.sleep", "Spinner.spinAroundFor", 1), Line: 10, Path: "Poller.java", Change: "2", Comment: "This burns a core."})
	b := start(repo, setup{script: &script{}}).open("Poller.java", poller)
	click := b.wantLenses("8: 1 similar review", "8: 2 past reviews of this method")[1].Command
	page := ask[evidenceResult](b.editor, methodEvidence, click.Arguments[0]).Value
	for _, part := range []string{"On similar code", "do not poll", "On this method", "never ends", "changed since", "burns a core"} {
		_, rest, found := strings.Cut(page, part)
		if page = rest; !found {
			t.Fatalf("%q is missing or out of order", part)
		}
	}
}

func TestStarterLessonsAreLabelledAndCanBeTurnedOff(t *testing.T) {
	source, err := os.ReadFile("../examples/OrderService.java")
	must(t, err)
	b := start(newFolder(t), setup{}).open("OrderService.java", string(source))
	b.wantLenses() // their examples are no precedents
	wantParts(t, b.hover("printStackTrace"), "model-written")
	b.configure(noStarter)
	b.wantUnderlined()
}
