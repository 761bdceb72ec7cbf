package lsp

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/lesson/starter"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
)

const (
	// maxBriefComment is the most characters of one comment that a hover shows, and maxBriefLines the most lines.
	maxBriefComment, maxBriefLines = 800, 16
	// maxSoftener is how many letters a comment may add to a message, as in "nit: please", and still say the same.
	maxSoftener = 14

	onThisMethod   = "On this method"
	notFromTheTeam = "model-written, not from your team's reviews"
)

// A page explains findings, in Markdown or plain text. Of what a person or a
// model wrote, only the code is read as markup.
type page struct {
	markdown bool
	// brief is for a hover: one past thread for each finding, and the start of a long comment.
	brief  bool
	blocks []string
	// title is that of the last heading, which further precedents of its kind share.
	title string
	// cited has the threads that are on the page.
	cited []string
	// commented is the code of the last thread, which the next need not show again.
	commented string
}

func (p *page) String() string { return strings.Join(p.blocks, "\n\n") }

// explain adds findings, whose precedents come first and are in order of their kinds.
func (p *page) explain(findings []review.Finding) *page {
	for _, f := range findings {
		p.finding(&f, false)
	}
	return p
}

// finding adds a finding. Below its diagnostic, it leaves out what that has said.
func (p *page) finding(f *review.Finding, belowDiagnostic bool) {
	switch f.Kind {
	case review.Draft:
		p.draft(f, belowDiagnostic)
	case review.Lesson:
		if p.lesson(f, belowDiagnostic); f.Caution != "" {
			p.blocks = append(p.blocks, "Its fix is only a suggestion. "+p.inline(f.Caution))
		}
	default:
		p.precedent(f, belowDiagnostic)
	}
}

func (p *page) draft(f *review.Finding, belowDiagnostic bool) {
	origin := p.inline(f.Provenance()) + "; it may be wrong"
	if belowDiagnostic {
		p.heading("Generated", origin)
		return
	}
	p.heading("Draft", "generated "+origin)
	p.comment(review.Evidence{Comment: f.Message}, true)
	if !p.brief {
		for _, e := range f.Evidence {
			p.thread(e, true)
		}
	}
}

func (p *page) lesson(f *review.Finding, belowDiagnostic bool) {
	title, category, origin := "Lesson", string(f.Category), p.inline(f.Support)
	if f.Starter {
		title, origin = "Starter lesson", notFromTheTeam
	}
	if belowDiagnostic {
		title, category = "Lesson", ""
	}
	p.heading(title, category, origin)
	evidence := slices.DeleteFunc(slices.Clone(f.Evidence), func(e review.Evidence) bool { return e.Thread != "" && slices.Contains(p.cited, e.Thread) })
	// The comment that the message was made from comes first, and stands for it.
	quoted := slices.IndexFunc(evidence, func(e review.Evidence) bool { return !e.IsExample && saysTheSame(e.Comment, f.Message) })
	if quoted > 0 {
		evidence = slices.Concat(evidence[quoted:quoted+1], evidence[:quoted], evidence[quoted+1:])
	}
	if p.brief || f.Starter { // a starter lesson's examples differ only in their names
		evidence = evidence[:min(len(evidence), 1)]
	}
	var said []string
	if belowDiagnostic {
		said = append(said, f.Message)
	} else if quoted < 0 {
		p.blocks = append(p.blocks, p.inline(f.Message))
	}
	for _, e := range evidence {
		p.thread(e, !slices.ContainsFunc(said, func(message string) bool { return saysTheSame(e.Comment, message) }))
		said = append(said, e.Comment)
	}
}

func (p *page) precedent(f *review.Finding, belowDiagnostic bool) {
	title, remark := "On similar code", ""
	switch {
	case f.Outdated:
		title = onThisMethod + ", on lines that have changed since"
	case f.SameMethod:
		title = onThisMethod
	case f.Starter:
		title, remark = "Starter examples", notFromTheTeam
	}
	if f.Model != "" {
		p.heading(title, remark, "chosen by "+p.inline(f.Model)+"; it may not apply")
	} else if title != p.title {
		p.heading(title, remark)
	}
	for _, e := range f.Evidence {
		p.thread(e, !belowDiagnostic || !saysTheSame(e.Comment, f.Message))
	}
}

// suggestion adds what the last of a model's edits does. Any before it are imports.
func (p *page) suggestion(lines *text.Lines, edits []text.Edit, caution string) {
	if len(edits) == 0 {
		return
	}
	edit, content := edits[len(edits)-1], lines.Content()
	start, end := lines.Span(lines.Line(edit.Span.Start)).Start, lines.Span(lines.Line(max(edit.Span.Start, edit.Span.End-1))).End
	end = max(end, edit.Span.End)
	before, after := text.UnixLines(content[start:end]), text.UnixLines(content[start:edit.Span.Start]+edit.Text+content[edit.Span.End:end])
	indent := text.CommonIndent(before + "\n" + after)
	p.blocks = append(p.blocks, "Its fix is only a suggestion. "+p.inline(caution))
	p.diff(text.Unindent(before, indent), text.Unindent(after, indent))
}

// saysTheSame reports whether a comment's prose adds nothing to a message.
func saysTheSame(comment, message string) bool {
	letters := func(s string) string {
		prose, _ := thread.CutSuggestion(s)
		return strings.Join(strings.FieldsFunc(strings.ToLower(prose), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
	}
	comment, message = letters(comment), letters(message)
	isSoftened := strings.HasSuffix(comment, message) && len(comment) <= len(message)+min(maxSoftener, len(message))
	isQuoted := strings.HasSuffix(message, comment) && len(comment) > maxSoftener // after a lead, such as "On the same code before:"
	return isSoftened || isQuoted
}

// heading takes a title and remarks that are already safe.
func (p *page) heading(title string, remarks ...string) {
	p.title, p.commented = title, ""
	if p.markdown {
		if title = "**" + title + "**"; len(p.blocks) > 0 {
			p.blocks = append(p.blocks, "---")
		}
	}
	p.blocks = append(p.blocks, joinGiven(" · ", append([]string{title}, remarks...)...))
}

func joinGiven(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// inline makes a short text safe within a line.
func (p *page) inline(s string) string {
	if s = text.OneLine(s, 200); p.markdown {
		return text.MarkdownInline(s)
	}
	return s
}

// thread adds who said what, and what became of the code.
func (p *page) thread(e review.Evidence, withProse bool) {
	p.cited = append(p.cited, e.Thread)
	if isStarter := e.Source == starter.Name; !isStarter || p.title == "Draft" { // under other headings, it is said already
		p.blocks = append(p.blocks, p.byline(e))
	}
	switch suggested := p.comment(e, withProse); {
	case e.Changed && suggested:
		p.blocks = append(p.blocks, "Changed to:")
		p.diff(e.Before, e.After)
	case e.Changed:
		p.diff(e.Before, e.After)
	case !suggested && e.Before != p.commented:
		p.code("java", e.Before)
	}
	p.commented = e.Before
}

// comment adds a comment, and reports whether it showed a suggestion. One that was taken is left to the change.
func (p *page) comment(e review.Evidence, withProse bool) (suggested bool) {
	for _, part := range text.SplitComment(p.shorten(e.Comment)) {
		switch {
		case part.Language == "suggestion":
			isTaken := e.Changed && slices.Equal(strings.Fields(part.Text), strings.Fields(e.After))
			if !isTaken {
				p.blocks, suggested = append(p.blocks, "Suggested:"), true
				p.diff(text.Dedent(e.Before), part.Text)
			}
		case !withProse:
		case part.Language == "diff":
			p.code("diff", part.Text)
		case part.IsCode:
			p.code("java", part.Text)
		case p.markdown:
			p.blocks = append(p.blocks, text.MarkdownQuote(part.Text))
		default:
			p.blocks = append(p.blocks, part.Text)
		}
	}
	return suggested
}

func (p *page) shorten(comment string) string {
	if !p.brief {
		return comment
	}
	lines := strings.SplitN(comment, "\n", maxBriefLines+1)
	start := fmt.Sprintf("%.*s", maxBriefComment, strings.Join(lines[:min(len(lines), maxBriefLines)], "\n"))
	if start != comment {
		start += " …"
	}
	return start
}

func (p *page) diff(before, after string) {
	var lines []string
	for _, line := range report.Diff(before, &after) {
		lines = append(lines, line.String())
	}
	p.code("diff", strings.Join(lines, "\n"))
}

func (p *page) code(language, content string) {
	if content = strings.Trim(text.Printable(content), "\n"); content == "" {
		return
	}
	if p.markdown {
		content = strings.TrimSuffix(text.MarkdownBlock(language, content), "\n")
	}
	p.blocks = append(p.blocks, content)
}

// linkEscaper encodes what would end a link's target, or start something else in it.
var linkEscaper = strings.NewReplacer("(", "%28", ")", "%29", "<", "%3C", ">", "%3E", " ", "%20", `\`, "%5C", "`", "%60", `"`, "%22")

// citation says in plain text where a comment comes from.
func citation(e review.Evidence) string {
	e.URL = ""
	return new(page).byline(e)
}

// byline says who wrote a comment, when and where. In Markdown the day is the
// link to the thread, which keeps it to one line of a narrow view.
func (p *page) byline(e review.Evidence) string {
	if e.Source == starter.Name {
		return "Model-written example"
	}
	day, link := report.Day(e.Date), linkEscaper.Replace(text.OneLine(e.URL, 2000))
	if link != "" && p.markdown {
		day, link = "["+cmp.Or(day, map[bool]string{false: "the thread", true: "the code"}[e.IsExample])+"]("+link+")", ""
	}
	parts := []string{p.inline(e.Reviewer), day}
	if e.IsExample {
		parts = []string{p.inline(e.Place()), day}
	} else if !strings.HasPrefix(p.title, onThisMethod) {
		parts = append(parts, p.inline(strings.TrimPrefix(path.Base(e.Path), ".")))
	}
	if e.Outcome == thread.Declined {
		parts = append(parts, "declined by the author")
	}
	return joinGiven(" · ", cmp.Or(joinGiven(", ", parts...), p.inline(e.Source)), link)
}
