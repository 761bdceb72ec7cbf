package catalogue

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "`a<b>` <script>x</script> [go](command:run) **bold** `##[error]` \x1b[31m ``` www.example.org `"
	c := &Catalogue{Lessons: []Entry{{ID: "1", Message: strings.ReplaceAll(hostile, "\x1b", ""), Where: "line", Evidence: []Example{
		{Comment: hostile + "\n# title", Reviewer: "<i>r</i>](x)", URL: "https://review.example/1>)", Before: "```\n<script>y</script>", After: new(hostile)},
		{Comment: "\n::error::x", Before: "::error::x"},
	}}}}
	c.Lessons = append(c.Lessons, Entry{ID: "2", Message: c.Lessons[0].Message, Where: c.Lessons[0].Message})
	var rendered, page strings.Builder
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := renderer.Convert([]byte(c.Markdown()), &rendered); err != nil {
		t.Fatal(err)
	}
	if err := c.HTML(&page); err != nil {
		t.Fatal(err)
	}
	for name, out := range map[string]string{"Markdown": rendered.String(), "HTML": page.String()} {
		for _, markup := range []string{"<script", "<b>", "<i>", "<strong>", `href="command`, `href="http://www`, "<h1>title"} {
			if strings.Contains(out, markup) {
				t.Errorf("%s has %s:\n%s", name, markup, out)
			}
		}
		if !strings.Contains(out, "<code>a&lt;b&gt;</code>") || !strings.Contains(out, `href="https://review.example/1`) {
			t.Errorf("%s lacks the code or the link:\n%s", name, out)
		}
	}
	command := regexp.MustCompile(`(?m)\x1b|##\[|^\s*::`)
	for _, out := range []string{c.String(), c.Summary(1), c.Markdown(), page.String(), (&Explanation{Entry: c.Lessons[0]}).String()} {
		if command.MatchString(out) {
			t.Errorf("%q got through in\n%s", command.FindString(out), out)
		}
	}
}

func TestPeopleReadAPointOnceAndProgramsGetEveryLesson(t *testing.T) {
	local, loop := asked(t, 9, lesson.Declaration, "local_variable_declaration", "+final"), asked(t, 1, lesson.Declaration, "enhanced_for_statement", "+final")
	muted, other := asked(t, 3, lesson.Declaration, "resource", "+final"), asked(t, 1, lesson.Declaration, "field_declaration", "+static")
	local.Point, loop.Point, muted.Point, muted.Status = "final-local", "final-local", "final-local", review.Muted
	all := listed{local, loop, muted, other}
	c, err := Of(t.Context(), all, func(review.LessonInfo) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	if err := c.HTML(&page); err != nil {
		t.Fatal(err)
	}
	for _, out := range []string{c.String(), c.Markdown(), page.String()} {
		if !strings.Contains(out, "3 lessons from") || strings.Count(out, "asked in") != 3 || !strings.Contains(out, "on enhanced for statement") {
			t.Errorf("the loop should be named under the local variable:\n%s", out)
		}
	}
	if got := c.Summary(5); !strings.Contains(got, "shows all 3,") || !strings.Contains(got, "1 change   Add `static`") {
		t.Error(got)
	}
	var read struct{ Lessons []struct{ ID string } }
	if data, err := json.Marshal(c); err != nil || json.Unmarshal(data, &read) != nil || len(read.Lessons) != len(all) {
		t.Errorf("%s, %v", data, err)
	}
}

func TestWhatNobodyAskedForIsNoRule(t *testing.T) {
	if rules := rulesOf(t, listed{asked(t, 0, lesson.Declaration, "field_declaration", "+final")}, ""); len(rules) > 0 {
		t.Errorf("%+v", rules)
	}
}
