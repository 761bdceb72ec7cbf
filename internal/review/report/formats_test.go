package report

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
)

const (
	source = "class A {\r\n\tboolean is(String s) { /*😋中*/ return s == \"x\"; }\r\n\tboolean is(Object s) { return s == \"x\"; }\r\n}\r\n"
	// hostile is what a reviewer could have written.
	hostile = "\n::error::x ##[error]x \x1b[2J\u202e <b>x</b> [x](command:x) ![x](https://evil.example) www.evil.example @ana #1 *x* ``` {0} 100%0A"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sample has one finding in two places that share an ID.
func sample(path, message string) *File {
	at := func(start int) (text.Span, []text.Edit) {
		span := text.Span{Start: start, End: start + len(`s == "x"`)}
		return span, []text.Edit{{Span: span, Text: `"x".equals(s)`}}
	}
	f := review.Finding{
		ID: "f1", Kind: review.Lesson, Category: "bug", Severity: review.Warning, Confidence: 0.25, Method: "is", Message: message, Lesson: "l1", Changes: 4, Support: "asked in 4 changes",
		Evidence: []review.Evidence{{Comment: "Also " + message, Reviewer: message, URL: "https://review.example/1?a=(b)"}},
	}
	f.Span, f.Fix = at(strings.Index(source, "s =="))
	repeat := review.Repeat{ID: "f1", Message: message}
	repeat.Span, repeat.Fix = at(strings.LastIndex(source, "s =="))
	f.Repeats = []review.Repeat{repeat}
	return &File{Path: path, Lines: text.NewLines(source), Findings: []review.Finding{f}}
}

func write(format string, warnings []string, files ...*File) string {
	var out strings.Builder
	w := NewWriter(&out, Options{Format: format})
	for _, file := range files {
		must(0, w.File(file))
	}
	must(0, w.End(Summary{Checked: "some files", Warnings: warnings}))
	return out.String()
}

func TestCaretStandsUnderWideCharactersAndTabs(t *testing.T) {
	lines := strings.Split(write("text", nil, sample("A.java", "Use equals.")), "\n")
	want := "      | " + strings.Repeat(" ", len("    boolean is(String s) { /*1234*/ return ")) + "^^^^^^^^ bug"
	if lines[0] != "A.java:2:44: warning: Use equals. [f1]" || lines[2] != want {
		t.Errorf("got\n%s", strings.Join(lines, "\n"))
	}
}

func TestJSONCountsBytesOfTheFile(t *testing.T) {
	file := sample("A.java", "Use equals.")
	_, file.Encoding, _ = text.Decode([]byte("\xff\xfea\x00"))
	var got struct{ Findings []jsonFinding }
	must(0, json.Unmarshal([]byte(write("json", nil, sample("A.java", "Use equals."), file)), &got))
	if a, b := got.Findings[0], got.Findings[1]; a.Range != (Range{2, 44, 2, 52}) || b.Range != (Range{2, 79, 2, 95}) || a.Repeats[0].Line != 3 {
		t.Errorf("got %+v", got)
	}
}

// Fields may be added. None may leave the fixture or change its meaning.
func TestJSONVersion1(t *testing.T) {
	file := sample("src/A.java", "Use equals.")
	lesson := &file.Findings[0]
	lesson.Starter, lesson.Evidence = true, []review.Evidence{{
		Thread: "t1", Comment: "Use equals.", Date: time.Date(2024, 3, 6, 12, 0, 0, 0, time.UTC), Reviewer: "ana", URL: "https://review.example/1",
		Source: "reviews.jsonl", Path: "src/B.java", Before: "a == b", After: "a.equals(b)", Changed: true, Outcome: thread.Declined,
	}}
	file.Findings = append(file.Findings, review.Finding{ID: "d1", Kind: review.Draft, Category: "style", Severity: review.Info, Confidence: 0.01, Method: "is", Message: "Why?", Model: "tiny"})
	added := regexp.MustCompile(`(?m)^ +"category": "\w+",\n`)
	if got := added.ReplaceAllString(write("json", []string{"B.java is empty"}, file), ""); got != string(must(os.ReadFile("testdata/v1.json"))) {
		t.Errorf("got\n%s", got)
	}
}

// sarifSchema returns OASIS's schema, of which the SARIF library carries a copy.
// The library's own check sees only the fields that it could decode.
func sarifSchema() gojsonschema.JSONLoader {
	dir := must(exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output())
	code := string(must(os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))))
	return gojsonschema.NewStringLoader(code[strings.Index(code, "`")+1 : strings.LastIndex(code, "`")])
}

func TestSARIFIsValid(t *testing.T) {
	schema := must(gojsonschema.NewSchema(sarifSchema()))
	draft := sample("B.java", "Why?")
	draft.Findings[0] = review.Finding{ID: "d", Kind: review.Draft, Severity: review.Info, Message: "Why?"}
	full := write("sarif", []string{hostile}, sample("a:b/my 中#.java", hostile), draft)
	for log, valid := range map[string]bool{write("sarif", nil): true, full: true, strings.Replace(full, "ruleId", "rule", 1): false} {
		if result := must(schema.Validate(gojsonschema.NewStringLoader(log))); result.Valid() != valid {
			t.Errorf("%v in\n%s", result.Errors(), log)
		}
	}

	run := must(sarif.FromString(full)).Runs[0]
	first, second := run.Results[0], run.Results[1]
	replacement := first.Fixes[0].ArtifactChanges[0].Replacements[0]
	got := fmt.Sprintln(len(run.Results), len(run.Tool.Driver.Rules), *first.Locations[0].PhysicalLocation.ArtifactLocation.URI,
		*replacement.DeletedRegion.StartColumn, *replacement.DeletedRegion.EndColumn, *replacement.InsertedContent.Text)
	if got != "3 2 a%3Ab/my%20%E4%B8%AD%23.java 40 48 \"x\".equals(s)\n" {
		t.Errorf("got %s", got)
	}
	if first.Fingerprints["ragrevPlace/v1"] == second.Fingerprints["ragrevPlace/v1"] || first.PartialFingerprints["ragrevId/v1"] != "f1" {
		t.Errorf("the fingerprints are %v and %v", first.Fingerprints, second.Fingerprints)
	}
	if message := *first.Message.Text; !strings.Contains(message, `\[x\](command:x)`) || !strings.Contains(message, "{{0}}") {
		t.Errorf("the message is %s", message)
	}
}

func TestGitLabHasItsRequiredFieldsAndDistinctFingerprints(t *testing.T) {
	var issues []struct {
		Description, Fingerprint, Severity string
		Check                              string `json:"check_name"`
		Location                           struct {
			Path  string
			Lines struct{ Begin int }
		}
	}
	must(0, json.Unmarshal([]byte(write("gitlab", nil, sample("A.java", "Use equals."), sample("B.java", "Use equals."))), &issues))
	seen := map[string]bool{}
	for i, issue := range issues {
		seen[issue.Fingerprint] = true
		if !strings.HasPrefix(issue.Description, "Use equals.") || issue.Check != "ragrev/l1" || issue.Severity != "minor" ||
			issue.Location.Path != "AABB"[i:i+1]+".java" || issue.Location.Lines.Begin != 2+i%2 {
			t.Errorf("got %+v", issue)
		}
	}
	if empty := write("gitlab", nil); len(seen) != 4 || empty != "[]\n" {
		t.Errorf("%d fingerprints; with no findings, %q", len(seen), empty)
	}
}

func TestAnAnnotationIsOneCommand(t *testing.T) {
	lines := strings.Split(write("github", nil, sample("a,b::c\n.java", hostile)), "\n")
	const want = "::warning file=a%2Cb%3A%3Ac%0A.java,line=2,endLine=2,col=39,endColumn=47,title=ragrev f1::"
	if len(lines) != 3 || !strings.HasPrefix(lines[0], want) || !strings.Contains(lines[0], "100%250A") || lines[1] != "1 finding in some files." {
		t.Errorf("got %q", lines)
	}
}

func TestTextSteersNeitherTerminalNorRunner(t *testing.T) {
	file := sample("::error::\x1b[0m\n.java", hostile)
	file.Findings = append(file.Findings, review.Finding{Kind: review.Precedent, Evidence: []review.Evidence{{Before: hostile}}})
	file.Findings[0].Fix[0].Text = hostile
	got := write("text", nil, file)
	if command := regexp.MustCompile(`(?m)^\s*::|##\[|[\x1b\r\x{202e}]`).FindString(got); command != "" || !strings.Contains(got, "<b>x</b>") {
		t.Errorf("%q in\n%s", command, got)
	}
}

func TestNoFormatSteersTerminalOrRunner(t *testing.T) {
	file := sample("##[error].java", hostile+" `##[error]` `##vso[task.complete]`")
	file.Findings[0].Fix[0].Text = hostile
	file.Lines = text.NewLines(source + "::error::x ##[error]x\n")
	file.Findings = append(file.Findings, review.Finding{Kind: review.Lesson, Span: text.Span{Start: len(source), End: len(source) + 1}})
	command := regexp.MustCompile(`(?m)^\s*::error::|##\[|##vso\[|\x1b`)
	for _, format := range Formats {
		if got := write(format, []string{"`##[error]`"}, file); command.MatchString(got) {
			t.Errorf("%s has %q in\n%s", format, command.FindString(got), got)
		}
	}
	var report struct{ Findings []jsonFinding }
	must(0, json.Unmarshal([]byte(write("json", nil, file)), &report))
	if got := report.Findings[0]; got.Message != file.Findings[0].Message || got.Path != file.Path {
		t.Errorf("JSON changed the text: %+v", got)
	}
}

func TestEveryFormatShowsTheCategory(t *testing.T) {
	file := sample("A.java", "Use equals.")
	file.Findings[0].Category = "performance"
	for format, want := range map[string]string{
		"text": "^^^ performance", "json": `"category": "performance"`, "sarif": `"tags": [ "performance" ]`,
		"github": "%0Aperformance: lesson l1", "gitlab": `"categories": [ "Performance" ]`, "markdown": `performance\: lesson l1`,
		"rdjson": `performance\\: lesson l1`,
	} {
		if got := strings.Join(strings.Fields(write(format, nil, file)), " "); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s:\n%s", format, want, got)
		}
	}
}

func TestMarkdownShowsCommentsAsText(t *testing.T) {
	file := sample("`a`\n<i>.java", hostile)
	file.Findings[0].Fix[0].Text = "\n```\n<script>"
	var page strings.Builder
	forge := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	must(0, forge.Convert([]byte(write("markdown", []string{hostile}, file)), &page))
	tags := strings.Join(regexp.MustCompile(`<[^/][^>]*>`).FindAllString(page.String(), -1), "")
	const want = `<p><code><strong><pre><code class="language-diff"><p><a href="https://review.example/1?a=(b)"><code><p><p>`
	if tags != want || strings.Contains(page.String(), "@ana") || !strings.Contains(page.String(), "&lt;b&gt;x&lt;/b&gt;") {
		t.Errorf("got\n%s", page.String())
	}
}

func TestQuietSilencesTheFormatsForPeople(t *testing.T) {
	for _, format := range Formats {
		var out strings.Builder
		must(0, NewWriter(&out, Options{Format: format, Quiet: true}).End(Summary{Checked: "some files"}))
		if forPeople := format == "text" || format == "github" || format == "markdown"; forPeople != (out.Len() == 0) {
			t.Errorf("%s gives %q", format, out.String())
		}
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	files, warnings := make([]*File, 1000), make([]string, 1000)
	for i := range files {
		files[i], warnings[i] = sample("A.java", "Use equals."), strings.Repeat("@", 1000)
	}
	if got := write("markdown", warnings, files...); len(got) > 65536 || !strings.Contains(got, "are left out") {
		t.Errorf("%d bytes", len(got))
	}
}

func TestAPatchIsExactUnlessForATerminal(t *testing.T) {
	for terminal, want := range map[bool]string{false: " \xe9\x1b\r\n-a\n\\ No newline", true: " é\ufffd\n-a\n"} {
		var got strings.Builder
		must(0, Patch(&got, "A.java", []byte("\xe9\x1b\r\na"), []byte("\xe9\x1b\r\nb"), terminal, false))
		if !strings.Contains(got.String(), want) {
			t.Errorf("got %q, want %q in it", got.String(), want)
		}
	}
}

func TestAnEchoIsShortOnlyInATerminal(t *testing.T) {
	for _, format := range Formats {
		files := []*File{sample("A.java", "Use equals."), sample("B.java", "Use equals.")}
		for _, file := range files {
			// Such a lesson may rest on no thread at all.
			f := &file.Findings[0]
			f.Category, f.Changes, f.Support, f.Evidence = "style", 0, "never asked for", nil
		}
		out := write(format, nil, files...)
		if !strings.Contains(out, "A.java") || !strings.Contains(out, "B.java") || strings.Contains(out, "0 changes") {
			t.Errorf("%s:\n%s", format, out)
		}
		if format == "text" && (strings.Count(out, "Use equals.") != 2 || strings.Count(out, "never asked for") != 1 || strings.Count(out, "also on line") != 2) {
			t.Error(out)
		}
	}
}

// Each fix has an import, far from its finding. The findings have a line each, or share one.
func TestEveryFormatCostsLinearWork(t *testing.T) {
	for _, format := range Formats {
		for _, statement := range []string{"use(s == null);\n", "use(s == null);" + strings.Repeat(" ", 100)} {
			growth.Linear(t, 30, func(size int) int {
				file := &File{Path: "A.java", Lines: text.NewLines("\n" + strings.Repeat(statement, size))}
				for i := range size {
					f := sample("A.java", "Mend it.").Findings[0]
					f.Span, f.Repeats = text.Span{Start: 1 + i*len(statement), End: 4 + i*len(statement)}, nil
					f.Fix = []text.Edit{{Text: "import a.B;\n"}, {Span: f.Span, Text: "B.use"}}
					file.Findings = append(file.Findings, f)
				}
				t.Log(format, size)
				return growth.Allocated(func() { write(format, nil, file) })
			})
		}
	}
}
