package github

import (
	"cmp"
	"strconv"
	"strings"

	api "github.com/google/go-github/v93/github"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/history/forge"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
)

// maxExcerpt is how many lines are kept of a hunk, which may be a whole new file.
const maxExcerpt = 60

// convert takes a comment's original place. Its present one follows later
// pushes, and is null once the lines have changed.
func convert(c *api.PullRequestComment) source.Comment {
	comment := source.Comment{
		ID: strconv.FormatInt(c.GetID(), 10), Author: forge.Username(c.GetUser().GetLogin()), Date: c.GetCreatedAt().Time,
		Bot:  c.GetUser().GetType() == "Bot" || source.IsBot(c.GetUser().GetLogin()),
		Text: c.GetBody(), URL: c.GetHTMLURL(), Path: c.GetPath(), Commit: cmp.Or(c.GetOriginalCommitID(), c.GetCommitID()),
	}
	if c.GetInReplyTo() != 0 {
		comment.ReplyTo = strconv.FormatInt(c.GetInReplyTo(), 10)
	}
	if strings.EqualFold(c.GetSubjectType(), "file") { // its line is given as 1
		return comment
	}
	h := parseHunk(c.GetDiffHunk())
	first, last := c.GetOriginalStartLine(), c.GetOriginalLine()
	switch {
	case c.GetSide() == "LEFT" && !h.endsInContext || c.GetSide() == "" && h.endsInRemoval:
		comment.OldSide = true
	case c.GetSide() == "LEFT" || last == 0:
		// An old comment has only a position in the diff, and one on the left of an
		// unchanged line has the old number.
		first, last = 0, h.last
	case c.GetStartSide() == "LEFT":
		_, last = h.place(0, last)
		first = last - h.addedAtEnd + 1 // the range covers removed lines and what replaced them
	default:
		first, last = h.place(first, last)
	}
	comment.Line, comment.EndLine = min(cmp.Or(first, last), last), last
	if comment.ReplyTo == "" && source.IsJava(comment.Path) {
		for _, line := range h.lines[max(len(h.lines)-maxExcerpt, 0):] {
			comment.Excerpt = append(comment.Excerpt, strings.Clone(line))
		}
	}
	return comment
}

// A hunk is the part of a diff that ends with the commented line.
type hunk struct {
	// lines are those of the new side, and last is the number of the last.
	lines []string
	last  int
	// addedAtEnd counts the new side's lines after the last removed one.
	addedAtEnd                   int
	endsInRemoval, endsInContext bool
	hasHeader                    bool
}

// place corrects a comment's original lines. GitHub often moves the last one
// along with later pushes, while the first and the hunk stay as they were.
func (h hunk) place(first, last int) (int, int) {
	if !h.hasHeader || len(h.lines) == 0 || h.endsInRemoval {
		return first, last
	}
	if first > h.last { // then it has moved too
		first = max(first+h.last-last, 1)
	}
	return first, h.last
}

var hunkHeader = lazy.Regexp(`^@@ -\d+(?:,\d+)? \+(\d{1,9})`)

func parseHunk(diff string) hunk {
	var h hunk
	for line := range strings.Lines(diff) {
		line = strings.TrimRight(line, "\r\n")
		if header := hunkHeader().FindStringSubmatch(line); header != nil {
			start, _ := strconv.Atoi(header[1]) // the pattern allows only digits
			h = hunk{last: start - 1, hasHeader: true}
			continue
		}
		switch mark := cmp.Or(line, " ")[0]; mark {
		case '-':
			h.addedAtEnd, h.endsInRemoval, h.endsInContext = 0, true, false
		case '+', ' ':
			h.lines, h.last = append(h.lines, line[min(len(line), 1):]), h.last+1
			h.addedAtEnd, h.endsInRemoval, h.endsInContext = h.addedAtEnd+1, false, mark == ' '
		}
	}
	return h
}
