package review

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
	"github.com/ragrev/ragrev-lsp/internal/workspace/suppress"
)

func TestEveryThreadOnAMethodIsListedNewestFirst(t *testing.T) {
	before, _ := minetest.Versions(retry)
	// More than a search brings, and some that would be left out as bare or as repeats if they were on other code.
	comments := []string{"Why?", "Should the limit be configurable?", "Should the limit be configurable?"}
	for i := range 2 * Candidates {
		comments = append(comments, fmt.Sprintf("What happens on attempt %d of this loop?", i))
	}
	h := &minetest.History{}
	for i, comment := range comments {
		h.Day = len(comments) - i // stored newest first, as a forge gives them
		h.Ask(t, comment, minetest.Class(strings.Replace(before, "limit", "«limit»limit»", 1)))
	}
	doc := must(NewDocument("src/Shop.java", minetest.Class(before)))
	var listed []string
	for _, f := range must(open(t, h, t.TempDir()).Precedents(t.Context(), doc, doc.MemberOn(2))) {
		listed = append(listed, strings.TrimPrefix(f.Message, "On this method: "))
	}
	if !slices.Equal(listed, comments) {
		t.Errorf("of %d threads, %d are listed: %q", len(comments), len(listed), listed)
	}
}

func TestAPrecedentsMessageHasNoSuggestionFence(t *testing.T) {
	for comment, want := range map[string]string{
		"Wait for it.\n```suggestion\njob.join();\n```": "Wait for it.",
		"```suggestion\njob.join();\n```":               "Suggested: job.join();",
		"```suggestion\n```":                            "Suggested removing this.",
	} {
		if got := gist(comment); got != want {
			t.Errorf("%q is told as %q", comment, got)
		}
	}
}

func TestAMethodMayHaveMovedButALikeFieldElsewhereIsAnother(t *testing.T) {
	doc := must(NewDocument("src/Shop.java", "class Shop {\n  static final Logger LOG = of(Shop.class);\n  void run() {}\n}\n"))
	for line, want := range map[int]bool{1: false, 2: true} {
		m := doc.MemberOn(line)
		if got := isSameMethod(&thread.Thread{Path: "src/Till.java", Member: "Till." + m.Name}, doc, m, 1); got != want {
			t.Errorf("Till's %s is taken for Shop's: %v", m.Name, got)
		}
	}
}

func TestHistoryFollowsItsMethodAndComesAfterWhatApplies(t *testing.T) {
	before, _ := minetest.Versions(retry)
	h := &minetest.History{}
	h.Ask(t, "Should the limit be configurable?", minetest.Class(strings.Replace(before, "limit", "«3»limit»", 1)))
	h.Ask(t, "Is the pool open?", minetest.Class(strings.Replace(before, "queue.submit(job, attempt)", "«sharedPool.offer(job)»openPool().offer(job)»", 1)))
	h.Path = "src/Other.java"
	h.Ask(t, "Avoid Thread.sleep, which blocks.", "class Other {\nvoid rest(Task task) {\n«Thread.sleep»timer.schedule»(task.pause());\n}\n}\n")
	e := open(t, h, t.TempDir())
	want := []string{"On similar code: Avoid Thread.sleep, which blocks.", "On this method: Should the limit be configurable?", "On this method: Is the pool open?"}
	for name, code := range map[string]string{"as it is": before, "renamed": strings.Replace(before, "retry", "tryAgain", 1)} {
		doc := must(NewDocument("moved/Shop.java", minetest.Class(code)))
		found := must(e.Precedents(t.Context(), doc, doc.MemberOn(2)))
		if !slices.EqualFunc(found, want, func(f Finding, message string) bool { return f.Message == message }) || found[1].Outdated || !found[2].Outdated {
			t.Fatalf("%s: %+v", name, found)
		}
		if marked := doc.text(found[0].Span); !strings.HasPrefix(marked, "Thread.sleep(") {
			t.Errorf("%s: it marks %q", name, marked)
		}
		for i := range found {
			must(e.Dismiss(t.Context(), &found[i], Here, Personal))
			if left := must(e.Precedents(t.Context(), doc, doc.MemberOn(2))); len(left) != len(found)-i-1 {
				t.Errorf("%s, after %d dismissals: %q", name, i+1, messages(left))
			}
		}
		must(e.Undo(t.Context(), func(suppress.Dismissal) bool { return true }))
	}
}

func TestAPrecedentRepeatsNoLessonShownOrMuted(t *testing.T) {
	h := &minetest.History{Path: "src/Other.java"}
	h.Ask(t, "Never use printStackTrace in a server.", "class Other {\nvoid run() {\ntry { go(); } catch (IOException e) {\n«e.printStackTrace()»fail(e)»;\n}\n}\n}\n")
	e := open(t, h, t.TempDir())
	doc := must(NewDocument("src/Shop.java", minetest.Class("void load() {\ntry { read(); } catch (IOException problem) {\nproblem.printStackTrace();\n}\n}")))
	checked, found := must(e.Check(t.Context(), doc, Scope{})), must(e.Precedents(t.Context(), doc, doc.MemberOn(1)))
	if len(found) != 1 || !found[0].IsToldBy(checked) || found[0].IsToldBy(nil) {
		t.Fatalf("beside %q there is %q", messages(checked), messages(found))
	}
	for i := range checked {
		must(e.Dismiss(t.Context(), &checked[i], Everywhere, Personal))
	}
	if found := must(e.Precedents(t.Context(), doc, doc.MemberOn(1))); len(found) > 0 {
		t.Errorf("the muted lesson is back as %q", messages(found))
	}
}
