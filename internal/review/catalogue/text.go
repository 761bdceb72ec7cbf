package catalogue

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
)

// borrow tells a team with no lessons how to get some.
const borrow = `A lesson needs the same request, and its fix, in several changes. Until then the starter memory serves,
and you can borrow the reviews of a public project that writes Java as you do:
  ragrev-lsp learn https://github.com/OWNER/PROJECT
`

// advice is for a catalogue that is empty.
func (c *Catalogue) advice() string {
	if c.Threads == 0 && c.idle == 0 {
		return "`ragrev-lsp learn` reads your team's code, commits and past reviews.\n" + borrow
	}
	if c.idle == 0 {
		return borrow
	}
	return fmt.Sprintf("`ragrev-lsp lessons --all` lists %d that %s below the threshold, muted or retired.\n", c.idle, english.PluralWord(c.idle, "is", "are"))
}

// String writes the catalogue for a terminal.
func (c *Catalogue) String() string {
	var out strings.Builder
	out.WriteString(c.Heading() + ".\n")
	if len(c.Lessons) == 0 {
		return out.String() + c.advice()
	}
	for _, e := range c.Folded() {
		fmt.Fprintf(&out, "\n%s  %s\n          on %s; %s\n", e.ID, e.Message, e.Where, e.Counts())
		for _, example := range e.Evidence[:min(len(e.Evidence), 1)] {
			example.write(&out, "          ")
		}
	}
	return report.Inert(out.String())
}

// maxOfKind is how many of each of repositoryKinds a summary names.
const maxOfKind = 3

var repositoryKinds = []struct {
	origin             lesson.Origin
	heading, one, many string
}{
	{lesson.FromCustom, "The code keeps %s", "custom", "customs"},
	{lesson.FromMigration, "Its commits show %s", "migration", "migrations"},
	{lesson.FromReuse, "It has %s to reuse", "helper or constant", "helpers and constants"},
}

// FromRepository counts the lessons that come from the code and its commits.
func (c *Catalogue) FromRepository() int {
	return len(slices.DeleteFunc(slices.Clone(c.Folded()), func(e Entry) bool { return !e.isFromRepository() }))
}

// Summary writes one line for each of the first few lessons.
func (c *Catalogue) Summary(most int) string {
	if len(c.Lessons) == 0 {
		return "No lesson is in use. " + c.advice()
	}
	var out strings.Builder
	lessons := c.Folded()
	asked := slices.DeleteFunc(slices.Clone(lessons), func(e Entry) bool { return e.isFromRepository() || e.Written })
	if len(asked) > 0 {
		out.WriteString("Reviewers ask most for:\n")
	}
	for _, e := range asked[:min(len(asked), most)] {
		fmt.Fprintf(&out, "%5d %-7s  %s (%s)\n", e.Changes, english.PluralWord(e.Changes, "change", ""), text.OneLine(e.Message, 70), e.Where)
	}
	for _, kind := range repositoryKinds {
		entries := slices.DeleteFunc(slices.Clone(lessons), func(e Entry) bool { return e.Origin != kind.origin })
		count := len(entries)
		for _, e := range entries {
			if e.Origin == lesson.FromReuse { // each entry stands for all of its kind
				count += len(e.variants)
			}
		}
		if count > 0 {
			fmt.Fprintf(&out, kind.heading+":\n", english.Plural(count, kind.one, kind.many))
		}
		for _, e := range entries[:min(len(entries), most, maxOfKind)] {
			fmt.Fprintf(&out, "  %s (%s)\n", text.OneLine(e.Message, 70), text.OneLine(e.Support, 100))
		}
	}
	fmt.Fprintf(&out, "`ragrev-lsp lessons` shows %s, with examples.\n", english.PluralWord(len(lessons), "it", fmt.Sprintf("all %d", len(lessons))))
	return report.Inert(out.String())
}

func (e Example) write(out *strings.Builder, indent string) {
	comment, source := `"`+text.OneLine(e.Comment, 160)+`"`, strings.TrimSpace(e.Byline()+" "+text.OneLine(e.URL, 400))
	switch {
	case e.Comment == "":
		out.WriteString(indent + source)
	case source == "":
		out.WriteString(indent + comment)
	default:
		fmt.Fprintf(out, "%s%s (%s)", indent, comment, source)
	}
	out.WriteByte('\n')
	for _, line := range e.Diff() {
		fmt.Fprintf(out, "%s%s\n", indent, line)
	}
}
