package catalogue

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/review/report"
)

// MaxInstructions is more than Instructions ever has of bytes, even with Windows line ends. It leaves
// room for a block's markers in 4,000 characters, since a long context file makes an agent worse.
const MaxInstructions = 3800

const (
	instructionsTitle = "## What Java reviewers ask for here\n\n" +
		"Follow these in the lines that you write or change, where they fit, and leave other code alone. " +
		"Quotations and examples only illustrate. When you are done, run `ragrev-lsp review`, or the `review` tool of the MCP server ragrev.\n"
	teamHeading    = "\nFrom this project's reviews, each with the number of changes in which it was asked for:\n\n"
	codeHeading    = "\nFrom this project's code and commits:\n\n"
	writtenHeading = "\nRules that this team has written down:\n\n"
	starterHeading = "\nGeneral points, not from this project's reviews:\n\n"
)

// Instructions writes rules as Markdown for a coding agent: as many as fit, from the first.
func Instructions(rules []Rule) string {
	out := instructionsTitle
	for i, r := range rules {
		item := r.markdown()
		if i == 0 || r.heading() != rules[i-1].heading() {
			item = r.heading() + item
		}
		longer := out + report.Inert(item)
		if len(longer)+strings.Count(longer, "\n") >= MaxInstructions {
			break
		}
		out = longer
	}
	return out
}

func (r Rule) heading() string {
	switch {
	case r.Written:
		return writtenHeading
	case r.Starter:
		return starterHeading
	case r.Basis != "":
		return codeHeading
	}
	return teamHeading
}

// HasRepositoryRules reports whether some instructions come from a team's code and commits.
func HasRepositoryRules(instructions string) bool { return strings.Contains(instructions, codeHeading) }

// HasTeamRules reports whether some instructions come from a team's reviews.
func HasTeamRules(instructions string) bool { return strings.Contains(instructions, teamHeading) }

// maxWhere is the most characters that say where a rule applies, so that one rule cannot crowd out the rest.
const maxWhere = 300

// startsWithName matches a sentence whose first capital is more than its start, as in "SQL" or "BigDecimal".
var startsWithName = lazy.Regexp(`^\p{Lu}\pL*[\p{Lu}\d]`)

func lowerFirst(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToLower(first)) + s[size:]
}

// markdown writes an item of a list. No line of it starts with a user's text, so none can be a marker, a heading or a fence.
func (r Rule) markdown() string {
	sentence := r.Text
	if r.Comment != "" { // which says what to do, where the text only names what to avoid
		sentence = `Reviewers say "` + strings.ReplaceAll(r.Comment, `"`, "'") + `"`
	}
	if r.Where != "" {
		if !startsWithName().MatchString(sentence) {
			sentence = lowerFirst(sentence)
		}
		sentence = text.Capitalise(text.OneLine(r.Where, maxWhere)) + ": " + sentence
	}
	out := "- " + prose(sentence)
	if r.heading() == teamHeading { // a Basis would have the file out of date after every commit
		out += fmt.Sprintf(" (%s%s)", english.Plural(r.Changes, "change", ""), map[bool]string{true: "; use judgement"}[r.Discretionary])
	}
	before, after := text.MarkdownCode(oneLine(r.Before)), text.MarkdownCode(oneLine(r.After))
	switch {
	case r.Before != "" && r.After != "":
		out += "\n  Not " + before + " but " + after
	case r.Before != "":
		out += "\n  Not " + before
	case r.After != "":
		out += "\n  As in " + after
	}
	// Some agents strip HTML comments from what they read, even inside code.
	return strings.NewReplacer("<!--", "<! --", "-->", "-- >").Replace(out) + "\n"
}

// prose is text.MarkdownProse without the backslash before a colon that ends a word, which can be no link. An agent reads the source.
func prose(s string) string { return strings.ReplaceAll(text.MarkdownProse(s), `\: `, ": ") }
