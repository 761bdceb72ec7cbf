package catalogue

import (
	"fmt"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/markdown"
	"github.com/ragrev/ragrev-lsp/internal/text"
)

// Markdown writes the catalogue as a document, such as a team's style guide could start from.
func (c *Catalogue) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "# What our reviewers ask for\n\n%s.\n", c.Heading())
	if len(c.Lessons) == 0 {
		fmt.Fprintf(&out, "\n%s", markdown.Block("text", strings.TrimSpace(c.advice())))
	}
	for _, e := range c.Lessons {
		fmt.Fprintf(&out, "\n## %s\n\nOn %s; %s. Lesson `%s`.\n", markdown.Prose(e.Message), markdown.Prose(e.Where), e.Counts(), e.ID)
		for _, example := range e.Evidence[:min(len(e.Evidence), 1)] {
			fmt.Fprintf(&out, "\n> %s\n", markdown.Prose(text.OneLine(example.Comment, 400)))
			if byline := markdown.Link(example.Byline(), example.URL); byline != "" {
				fmt.Fprintf(&out, ">\n> %s\n", byline)
			}
			var diff []string
			for _, line := range example.Diff() {
				diff = append(diff, line.Mark+" "+line.Text)
			}
			fmt.Fprintf(&out, "\n%s", markdown.Block("diff", strings.Join(diff, "\n")))
		}
	}
	return out.String()
}
