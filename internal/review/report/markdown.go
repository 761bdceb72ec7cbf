package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

const (
	// maxMarkdown leaves room for the last lines in a GitHub comment, which takes 65,536 characters.
	maxMarkdown         = 50_000
	maxMarkdownWarnings = 10
)

// markdownFormat writes a comment for a pull request, or a job's summary.
type markdownFormat struct {
	out              io.Writer
	quiet            bool
	written, omitted int
}

func (m *markdownFormat) file(file *File) {
	for _, f := range file.Findings {
		section := file.markdown(f)
		if m.written+len(section) > maxMarkdown {
			m.omitted++
			continue
		}
		m.written += len(section)
		fmt.Fprint(m.out, section)
	}
}

func (m *markdownFormat) end(s Summary) {
	if m.quiet && s.findings+len(s.Warnings) == 0 {
		return
	}
	fmt.Fprintln(m.out, plain(s.outcome()))
	if m.omitted > 0 {
		fmt.Fprintf(m.out, "\n%s left out, to fit a comment.\n", english.Plural(m.omitted, "is", "are"))
	}
	for i, warning := range s.Warnings {
		if i == maxMarkdownWarnings {
			fmt.Fprintf(m.out, "\nThe log has %s.\n", english.Plural(len(s.Warnings)-i, "more warning", ""))
			break
		}
		fmt.Fprintf(m.out, "\nWarning: %s\n", plain(text.OneLine(warning, 160)))
	}
}

func (f *File) markdown(finding review.Finding) string {
	var b strings.Builder
	location := fmt.Sprintf("%s:%d", LogLine(f.Path), f.Lines.Line(finding.Span.Start)+1)
	ticks := text.MarkdownFence(location, 1)
	fmt.Fprintf(&b, "%s %s %s **%s:** %s\n\n", ticks, location, ticks, finding.Severity, plain(text.OneLine(finding.Message, maxMessage)))

	if len(finding.Fix) > 0 {
		b.WriteString(f.markdownFix(finding.Fix))
	} else {
		before, marked, after := f.excerpt(finding.Span)
		b.WriteString(text.MarkdownBlock("java", strings.TrimSpace(before+marked+after)))
	}
	return Inert(b.String() + "\n" + f.markdownFooter(finding) + "\n\n")
}

func (f *File) markdownFix(fix []text.Edit) string {
	var lines []string
	for _, line := range f.FixLines(fix) {
		lines = append(lines, line.Mark+head(line.Text, 2*maxContext))
	}
	return text.MarkdownBlock("diff", strings.Join(lines, "\n"))
}

// markdownFooter says what to watch for in a finding's fix, and where the finding comes from.
func (f *File) markdownFooter(finding review.Finding) string {
	caution, about, link := "", note(finding), ""
	if finding.Caution != "" {
		caution = "**Only a suggestion.** " + plain(text.OneLine(finding.Caution, maxMessage)) + "\n\n"
	}
	if url := threadURL(finding); url != "" {
		about = strings.NewReplacer(", "+url, "", " ("+url+")", "").Replace(about)
		link = " · " + text.MarkdownLink("the review", url)
	}
	if also := f.alsoOn(finding); also != "" {
		about += "; " + also
	}
	return fmt.Sprintf("%s%s%s · `%s`", caution, plain(about), link, finding.ID)
}

// threadURL returns the address of the comment that a finding cites, or "".
func threadURL(f review.Finding) string {
	if len(f.Evidence) == 0 || f.Kind == review.Draft {
		return ""
	}
	return f.Evidence[0].URL
}

// forgeMarkup starts the links, mentions and emoji that a forge finds in text even after Markdown is read.
var forgeMarkup = lazy.Regexp(`(?i)\\[@#!]|\\:\b|\\:/|www\.`)

// plain escapes one line of prose, with a word joiner to break up a forge's markup.
func plain(s string) string {
	return forgeMarkup().ReplaceAllStringFunc(breakCommands(text.MarkdownProse(s)), func(found string) string { return found[:2] + "\u2060" + found[2:] })
}
