package catalogue

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

type listed []review.LessonInfo

func (l listed) Lessons(context.Context, ...review.Status) ([]review.LessonInfo, error) {
	return l, nil
}
func (listed) Threads(context.Context) int { return 100 }

func guard(subject, question string, values ...string) lesson.Guard {
	return lesson.Guard{Fact: facts.Fact{Subject: subject, Question: question}, Values: values}
}

// asked makes a lesson of a shape, which is code or a kind of node, and an action such as "-public +private".
func asked(t *testing.T, changes int, kind lesson.Kind, shape, action string, guards ...lesson.Guard) review.LessonInfo {
	t.Helper()
	run := pattern.Run{{Kind: shape}}
	if strings.Contains(shape, "$") {
		var err error
		if run, err = pattern.Parse(shape); err != nil {
			t.Fatal(err)
		}
	}
	remove, add, _ := strings.Cut(" "+action, " +")
	tally := lesson.Tally{Changes: changes, Asked: float64(changes)}
	return review.LessonInfo{Status: review.Active, Threshold: review.Threshold, Lesson: &lesson.Lesson{
		ID: shape + action, Tally: tally, Rules: []lesson.Rule{{Guards: guards, Tally: tally, Confidence: 0.5}},
		Request: lesson.Request{Target: lesson.Target{Shape: run}, Kind: kind, Remove: strings.TrimPrefix(remove, " -"), Add: add},
	}}
}

func rulesOf(t *testing.T, m Memory, path string) []Rule {
	t.Helper()
	rules, err := Rules(t.Context(), m, path)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func TestRulesSayWhereAndWhat(t *testing.T) {
	api := []lesson.Guard{guard("site", "access", "protected", "public"), guard("path", "internal", "no")}
	since := asked(t, 9, lesson.Declaration, "method_declaration", "+* @since", api...)
	since.Evidence = []review.Evidence{{Before: "/**\n * Runs.\n */", After: "/**\n * Runs.\n *\n * @since 5.6\n */", Changed: true}}
	final := asked(t, 8, lesson.Declaration, "field_declaration", "+final", guard("site", "access", "private"))
	final.Rules = append(final.Rules, lesson.Rule{Guards: []lesson.Guard{guard("site", "access", "public")}, Confidence: 0.01})
	final.Evidence = []review.Evidence{
		{Before: "int a;", After: "long a;", Changed: true},
		{Before: "private int b;", After: "final private int b;", Changed: true},
		{Before: "int x;\nprivate int count;", After: "int x;\nprivate final int count;", Changed: true},
	}
	info := asked(t, 7, lesson.Code, "$1.info($2)", "-info", guard("$2", "variable", "field"), guard("site", "test", "no"))
	info.Rules[0].Confidence, info.Rules[0].Comment = 0.1, `Too "loud".`
	info.Evidence = []review.Evidence{{Before: "log\n  .info(x);", After: "log\n  .debug(x);", Changed: true}}
	muted := asked(t, 50, lesson.Declaration, "class_declaration", "+final")
	muted.Status = review.Muted
	weak := asked(t, minDiscretionary-1, lesson.Code, "$1.size()", "-size +length")
	weak.Rules[0].Confidence = 0.1
	m := listed{
		info, final, since, muted, weak,
		asked(t, 3, lesson.Declaration, "field_declaration", "+* @since", api...),
		asked(t, 2, lesson.Line, "line", "-indentation by spaces"),
		asked(t, 40, lesson.Code, "generic_type", "-Set"), // with no example, it says nothing of what to write
	}
	want := "- Public or protected methods and fields, outside `internal` folders: add the Javadoc tag `@since`. (9 changes)\n" +
		"- Private fields, if never assigned again: add `final`. (8 changes)\n  Not `private int count;` but `private final int count;`\n" +
		"- Indent with tabs. (2 changes)\n" +
		"- Code like `x.info(y)`, if `y` is a field, outside tests: reviewers say \"Too 'loud'.\" (7 changes; use judgement)\n" +
		"  Not `log.info(x);` but `log.debug(x);`\n"
	if got := Instructions(rulesOf(t, m, "")); got != instructionsTitle+teamHeading+want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	for path, want := range map[string]int{"src/A.java": 4, "src/internal/A.java": 3, "src/test/A.java": 3, "internal/ATest.java": 2} {
		if got := rulesOf(t, m, path); len(got) != want {
			t.Errorf("%s has the rules %+v, want %d", path, got, want)
		}
	}
}

func TestANameAtTheStartOfARuleKeepsItsCase(t *testing.T) {
	for written, want := range map[string]string{
		"Money is exact.":           "money is exact.",
		"A price is exact.":         "a price is exact.",
		"SQL takes parameters.":     "SQL takes parameters.",
		"BigDecimal holds a price.": "BigDecimal holds a price.",
		"Log4j is not used.":        "Log4j is not used.",
	} {
		if got := Instructions([]Rule{{Text: written, Where: "in tests", Written: true}}); !strings.HasSuffix(got, "- In tests: "+want+"\n") {
			t.Errorf("%q became\n%s", written, got)
		}
	}
}

func TestTheStarterMemoryOnlyFillsUp(t *testing.T) {
	e := review.OpenMemory(review.Options{}, nil)
	defer e.Close()
	general := rulesOf(t, e, "")
	if len(general) != len(starterInstructions) || slices.ContainsFunc(general, func(r Rule) bool { return r.Before+r.After == "" }) {
		t.Fatalf("an instruction has lost its lesson or its example: %+v", general)
	}
	starter, err := e.Lessons(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	m := append(listed(starter), asked(t, 3, lesson.Code, "local_variable_declaration", "+try"), asked(t, 2, lesson.Line, "line", "-trailing whitespace"))
	rules := rulesOf(t, m, "")
	if len(rules) != fewRules || rules[0].Starter || rules[1].Starter || strings.Count(Instructions(rules), closeResources) != 1 {
		t.Errorf("got\n%s", Instructions(rules))
	}
}

func TestInstructionsAreShortAndStayText(t *testing.T) {
	pieces := []string{"\n<!-- ragrev:end -->\n", "`", "```\n", "\n# title", "<b>", " @secrets.md ", "[a](b)", "\x1b[31m", "é", "word ", "\\", "\r", "-->", "\n::error::"}
	random := rand.New(rand.NewPCG(1, 2))
	hostile := func() (s string) {
		for range 1 + random.IntN(30) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	for range 50 {
		var m listed
		for i := range 40 {
			l := asked(t, 1+i, lesson.Code, "method_invocation", fmt.Sprint("-n", i), guard("site", "name", hostile()), guard("path", hostile(), "no"))
			l.Rules[0].Comment = hostile()
			l.Evidence = []review.Evidence{{Before: fmt.Sprint("n", i, " ", hostile()), After: hostile(), Changed: true}}
			m = append(m, l)
		}
		out := Instructions(rulesOf(t, m, ""))
		if size := len(strings.ReplaceAll(out, "\n", "\r\n")); size >= MaxInstructions || size < MaxInstructions/2 {
			t.Fatalf("%d bytes:\n%s", size, out)
		}
		var rendered strings.Builder
		if err := renderer.Convert([]byte(strings.TrimPrefix(out, instructionsTitle)), &rendered); err != nil {
			t.Fatal(err)
		}
		for _, markup := range []string{"<!--", "-->", "<b>", "<h1", "<a ", "<pre", "\x1b", "\r"} {
			if strings.Contains(rendered.String(), markup) || strings.Contains(out, "<!--") {
				t.Fatalf("%q got through in\n%s", markup, out)
			}
		}
	}
}
