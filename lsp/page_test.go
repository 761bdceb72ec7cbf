package lsp

import (
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	mdtext "github.com/yuin/goldmark/text"

	"github.com/ragrev/ragrev-lsp/internal/review"
)

var markup = []string{
	"[EVIL](command:workbench.action.quit)",
	"![EVIL](https://example.com/x.png) <img src=EVIL> <https://example.com/EVIL>",
	"```\n# EVIL\n```\n````\n*EVIL*",
	"` **EVIL** `` __EVIL__ `",
	"EVIL`",
	"~~~\n\nEVIL\n===\n\n    EVIL",
	"\x1b[2JEVIL\u202e\r::error EVIL",
	strings.Repeat("word ", 16) + "``` [EVIL](command:x)",
}

func TestWhatPeopleWroteStaysText(t *testing.T) {
	const link = `https://example.com/a)[b](command:x) "c`
	for _, wrote := range markup {
		e := review.Evidence{Comment: wrote, Reviewer: wrote, Path: wrote, Before: wrote, After: wrote, URL: link}
		changed, anonymous := e, review.Evidence{Source: wrote}
		changed.Changed = true
		var findings []review.Finding
		for _, kind := range []review.Kind{review.Lesson, review.Precedent, review.Draft} {
			findings = append(findings, review.Finding{Kind: kind, Message: wrote, Model: wrote, Evidence: []review.Evidence{e, changed, anonymous}})
		}
		source := []byte((&page{markdown: true}).explain(findings).String())
		wantParts(t, string(source), "EVIL")

		tree := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(mdtext.NewReader(source))
		must(t, ast.Walk(tree, func(n ast.Node, _ bool) (ast.WalkStatus, error) {
			switch n := n.(type) {
			case *ast.FencedCodeBlock, *ast.CodeSpan:
				return ast.WalkSkipChildren, nil
			case *ast.Document, *ast.Paragraph, *ast.Emphasis, *ast.ThematicBreak:
			case *ast.Text:
				if strings.Contains(string(n.Value(source)), "EVIL") {
					t.Errorf("%q got out of its block:\n%s", wrote, source)
				}
			case *ast.Link:
				if got := string(n.Destination); got != linkEscaper.Replace(link) {
					t.Errorf("%q made a link to %s", wrote, got)
				}
			default:
				t.Errorf("%q made a %s", wrote, n.Kind())
			}
			return ast.WalkContinue, nil
		}))

		steering := regexp.MustCompile("[\x1b\r\u202e]")
		for _, shown := range []string{string(source), (&page{}).explain(findings).String(), labelled(&findings[0]), citation(e), notice(wrote)} {
			if steering.MatchString(shown) {
				t.Errorf("%q can steer a terminal", shown)
			}
		}
		if strings.Contains(notice(wrote), "](") {
			t.Errorf("the message %q has a link", notice(wrote))
		}
	}
}

func TestLongCommentsAreWrappedAndCut(t *testing.T) {
	var p page
	p.quote(strings.Repeat("中文 word ", 2000))
	lines := strings.Split(p.String(), "\n")
	if len(lines) != maxQuoted+1 || len(lines[0]) > pageWidth || lines[maxQuoted] != "…" {
		t.Errorf("the comment is shown as\n%s", &p)
	}
}
