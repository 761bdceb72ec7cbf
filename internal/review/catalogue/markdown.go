package catalogue

import (
	"fmt"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
)

// Markdown writes the catalogue as a document, such as a team's style guide could start from.
func (c *Catalogue) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n\n%s.\n", c.Title(), c.Heading())
	if len(c.Lessons) == 0 {
		fmt.Fprintf(&out, "\n%s", text.MarkdownBlock("text", strings.TrimSpace(c.advice())))
	}
	for _, e := range c.Folded() {
		fmt.Fprintf(&out, "\n## %s\n\nOn %s; %s. Lesson `%s`.\n", text.MarkdownProse(e.Message), text.MarkdownProse(e.Where), text.MarkdownProse(e.Counts()), e.ID)
		for _, example := range e.Evidence[:min(len(e.Evidence), 1)] {
			if comment := text.OneLine(example.Comment, 400); comment != "" && !strings.EqualFold(strings.TrimSuffix(comment, "."), strings.TrimSuffix(e.Message, ".")) {
				fmt.Fprintf(&out, "\n> %s\n", text.MarkdownProse(comment))
			}
			if byline := text.MarkdownLink(example.Byline(), example.URL); byline != "" {
				fmt.Fprintf(&out, "\n%s\n", byline)
			}
			var diff []string
			for _, line := range example.Diff() {
				diff = append(diff, line.String())
			}
			fmt.Fprintf(&out, "\n%s", text.MarkdownBlock("diff", strings.Join(diff, "\n")))
		}
	}
	return report.Inert(out.String())
}
