package mine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
)

// shown is about the confidence from which a lesson is shown.
const shown = 0.08

func learn(t *testing.T, h *minetest.History, opts Options) *lesson.Collection {
	t.Helper()
	result, err := Learn(t.Context(), h.Store(t, t.TempDir()), opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// said returns the messages for a method with this body.
func said(t *testing.T, result *lesson.Collection, body string) string {
	t.Helper()
	return saidOf(t, result, "src/New.java", "void run() {\n"+body+"\n}")
}

// saidOf returns the messages for a member of the file at path.
func saidOf(t *testing.T, result *lesson.Collection, path, member string) string {
	t.Helper()
	f, err := syntax.Parse(path, minetest.Class(member))
	if err != nil {
		t.Fatal(err)
	}
	var messages []string
	for _, m := range lesson.NewSet(result.Lessons).Find(f, nil, shown) {
		messages = append(messages, m.Message())
	}
	return strings.Join(slices.Compact(messages), "|")
}

func inMethod(i int, body string) string {
	return minetest.Class(fmt.Sprintf("    void step%d() {\n        %s\n    }", i, strings.ReplaceAll(body, "#", fmt.Sprint(i))))
}

func TestARepeatedRequestBecomesALesson(t *testing.T) {
	result := learn(t, minetest.Finals(t, 5), Options{})
	for body, want := range map[string]string{
		"Date day = today(); use(day);":       "Add `final` to `day`. Most code here does.",
		"final Date day = today(); use(day);": "",
		"int n = 0; n++; use(n);":             "",
	} {
		if got := said(t, result, body); got != want {
			t.Errorf("%s: %q, want %q", body, got, want)
		}
	}
	if tally := result.Lessons[0].Tally; len(result.Lessons) != 1 || tally.Changes != 5 || tally.Reviewers != 3 || tally.Passed != 0 {
		t.Errorf("%d lessons, the first with %+v", len(result.Lessons), tally)
	}
}

func TestTwoChangesTeachASmallHistory(t *testing.T) {
	if got := said(t, learn(t, minetest.Finals(t, 2), Options{}), "Date day = today(); use(day);"); got != "Add `final` to `day`. Most code here does." {
		t.Errorf("got %q", got)
	}
}

func TestWhatMakesNoLesson(t *testing.T) {
	const marked = "«»final »Order order# = load(); use(order#);"
	for name, build := range map[string]func(*minetest.History){
		"two changes of a long history": func(h *minetest.History) {
			*h = *minetest.Finals(t, 2)
			for range smallHistory {
				h.Pass(minetest.Class(""))
			}
		},
		"one change, many times": func(h *minetest.History) {
			for i := range 6 {
				h.Ask(t, "final", inMethod(i, marked))
				h.Records[i].Threads[0].Change = "1"
			}
		},
		"edits that no comment asked for": func(h *minetest.History) {
			for i, comment := range []string{"Is this cached?", "Typo in the name", "Needs a test", "Who calls it?", "Handle the timeout"} {
				h.Ask(t, comment, inMethod(i, marked))
			}
		},
		"code that passes daily": func(h *minetest.History) {
			*h = *minetest.Finals(t, 4)
			for i := range 150 {
				h.Pass(inMethod(i, []string{"String", "Order", "Money", "Basket"}[i%4]+" item# = load#();\n        use(item#);"))
			}
		},
	} {
		h := &minetest.History{}
		build(h)
		if got := said(t, learn(t, h, Options{}), "Order order = load();\nuse(order);"); got != "" {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func resources(t *testing.T) *minetest.History {
	h := &minetest.History{}
	for i := range 8 {
		h.Ask(t, "This must be closed; use try-with-resources.",
			inMethod(i, "«Cursor rows# = open#();\n        read(rows#);»try (Cursor rows# = open#()) {\n            read(rows#);\n        }»"))
		for j := range 12 {
			h.Pass(inMethod(j, []string{"Order", "String", "Money"}[j%3]+" rows# = open#();\n        read(rows#);"))
		}
	}
	return h
}

func TestAGuardIsLearnedFromWhatPassed(t *testing.T) {
	h := resources(t)
	result := learn(t, h, Options{})
	if got := said(t, result, "Cursor all = query();\nshow(all);"); got != "This must be closed; use try-with-resources. That is often asked for here." {
		t.Errorf("on the type that was asked about: %q", got)
	}
	const other = "Order all = query();\nshow(all);"
	if got := said(t, result, other); got != "" {
		t.Errorf("on another type: %q", got)
	}
	if said(t, learn(t, h, Options{NoCounterEvidence: true}), other) == "" {
		t.Error("it is the evidence against that should keep other types quiet")
	}
}

func TestAReversedConventionIsRetired(t *testing.T) {
	h := &minetest.History{}
	for i := range 12 {
		h.Ask(t, "No braces around one statement", inMethod(i, "if (ready#) «{\n            go#();\n        }»\n            go#();»"))
	}
	const braced, bare = "if (done) {\nstop();\n}", "if (done)\nstop();"
	if got := said(t, learn(t, h, Options{}), braced); got == "" {
		t.Error("the first convention was not learned")
	}
	h.Day += 6 * 365
	for i := range 6 {
		h.Ask(t, "Missing braces around the statement", inMethod(i, "if (ready#)«\n            go#();» {\n            go#();\n        }»"))
	}
	result := learn(t, h, Options{})
	if old, current := said(t, result, braced), said(t, result, bare); old != "" || !strings.Contains(current, "braces") {
		t.Errorf("on braces: %q; without: %q", old, current)
	}
	if !slices.ContainsFunc(result.Lessons, func(l *lesson.Lesson) bool { return l.Retired && l.Remove == "{" && l.Trend == lesson.Fading }) {
		t.Error("the old lesson should be listed as retired and fading")
	}
	if said(t, learn(t, h, Options{NoRecency: true}), braced) == "" {
		t.Error("it is recency that should turn the balance")
	}
}

func TestAMessageNamesNothingOfItsOwnCode(t *testing.T) {
	h := &minetest.History{}
	for i := range 5 {
		h.Ask(t, fmt.Sprintf("pendingJobs%c.isEmpty() is clearer", 'A'+i), inMethod(i, fmt.Sprintf("show(«pendingJobs%c.size() == 0»pendingJobs%[1]c.isEmpty()»);", 'A'+i)))
	}
	if got := said(t, learn(t, h, Options{}), "if (users.size() == 0) stop();"); strings.Contains(got, "pending") || !strings.Contains(got, "isEmpty") {
		t.Errorf("%q", got)
	}
}

func TestALessonKeepsToTheCallsThatItSaw(t *testing.T) {
	for marked, cases := range map[string]map[string]bool{
		"Instant.now(«»clock»)":                      {"Instant.now()": true, "all.size()": false, "Instant.max()": false, "LocalDate.now()": false},
		"«Instant»ShopClock».now()":                  {"Instant.now()": true, "Instant.parse(text)": false, "LocalDate.now()": false},
		"«new Date()»clock.today()»":                 {"new Date()": true, "new Cart()": false},
		"lookup#.«get»require»(key#)":                {"users.get(id)": true, "users.put(id)": false},
		"format(«name#»Text.clean(name#)», locale#)": {"format(title, zone)": true, "print(title, zone)": false},
	} {
		h := &minetest.History{}
		for i := range 6 {
			h.Ask(t, "Go through our own helper for the clock", inMethod(i, fmt.Sprintf([]string{"seen# = %s;", "return %s;", "record#(%s);"}[i%3], marked)))
		}
		result := learn(t, h, Options{})
		for expression, want := range cases {
			if got := said(t, result, "Object value = "+expression+";"); got != "" != want {
				t.Errorf("after %s, on %s: %q", marked, expression, got)
			}
		}
	}
}

func TestLayoutIsLearnedToo(t *testing.T) {
	h := &minetest.History{}
	for i := range 4 {
		h.Ask(t, "trailing whitespace", inMethod(i, "go#();«  »»"))
	}
	result := learn(t, h, Options{})
	if dirty, clean := said(t, result, "stop(); "), said(t, result, "stop();"); dirty != "Remove the trailing whitespace. That is often asked for here." || clean != "" {
		t.Errorf("%q, and on a clean line %q", dirty, clean)
	}
}

func TestThreadsAloneAreEnough(t *testing.T) {
	h := minetest.Finals(t, 4)
	for i := range h.Records {
		h.Records[i].Additions = nil
	}
	if got := said(t, learn(t, h, Options{}), "Date day = today(); use(day);"); got == "" {
		t.Error("a history from a file has no added code, and must still teach")
	}
}

func TestTheSameHistoryGivesTheSameLessons(t *testing.T) {
	h := resources(t)
	first, _ := json.Marshal(learn(t, h, Options{}))
	second, _ := json.Marshal(learn(t, h, Options{}))
	if string(first) != string(second) {
		t.Errorf("%s\n%s", first, second)
	}
}

func TestLearningStopsWhenCancelled(t *testing.T) {
	s := minetest.Finals(t, 4).Store(t, t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Learn(ctx, s, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("error: %v", err)
	}
}

// Any two texts, broken or not, may be a thread's code before and after.
func FuzzRequests(f *testing.F) {
	f.Add("void f() { if (a) b(); }", "void f() { if (a) { b(); } }")
	f.Add("import a.B;", "")
	f.Add("class A { @B final static int", "enum { catch ( } for (")
	f.Fuzz(func(t *testing.T, before, after string) {
		h := &minetest.History{}
		if strings.ContainsAny(before+after, "«»\r") || strings.TrimSpace(before) == "" {
			return
		}
		h.Ask(t, "comment", "«"+before+"»"+after+"»")
		asked := &h.Records[0].Threads[0]
		for _, r := range readingsOf(asked, fragments{}) {
			if r.offset < 0 || len(r.Shape) == 0 || r.Action() == "" {
				t.Errorf("a reading of nothing: %+v", r)
			}
		}
	})
}

func TestFinalIsNotAskedOfParametersWithoutABody(t *testing.T) {
	h := &minetest.History{}
	for i := range 5 {
		h.Ask(t, "Make it final.", minetest.Class(fmt.Sprintf("void step%d(«»final »int size%[1]d) { use(size%[1]d); }", i)))
	}
	for _, opts := range []Options{{NoGuards: true}, withKnown()} {
		result := learn(t, h, opts)
		for member, isAsked := range map[string]bool{
			"void f(int n) { use(n); }": true, "abstract void f(int n);": false, "native void f(int n);": false, "interface I { void f(int n, int... more); }": false,
		} {
			if got := saidOf(t, result, "src/New.java", member); got != "" != isAsked {
				t.Errorf("%s: %q", member, got)
			}
		}
	}
}
