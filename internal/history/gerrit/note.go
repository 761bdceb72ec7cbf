package gerrit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/history/source"
)

// A noteComment is a comment as a revision note holds it.
type noteComment struct {
	Key struct {
		UUID     string `json:"uuid"`
		File     string `json:"filename"`
		PatchSet int    `json:"patchSetId"`
	} `json:"key"`
	Line   int `json:"lineNbr"`
	Author struct {
		ID int `json:"id"`
	} `json:"author"`
	WrittenOn string     `json:"writtenOn"`
	Side      *int       `json:"side"`
	Message   string     `json:"message"`
	Parent    string     `json:"parentUuid"`
	Range     *noteRange `json:"range"`
	Tag       string     `json:"tag"`
	Commit    string     `json:"revId"`
}

type noteRange struct {
	StartLine int `json:"startLine"`
	StartChar int `json:"startChar"`
	EndLine   int `json:"endLine"`
	EndChar   int `json:"endChar"`
}

func (n noteComment) comment() source.Comment {
	c := source.Comment{
		ID: n.Key.UUID, ReplyTo: n.Parent, Author: accountName(strconv.Itoa(n.Author.ID)),
		Bot: isAutomatic(n.Tag), Date: parseDate(n.WrittenOn), Text: n.Message,
		Commit: n.Commit, Path: n.Key.File, Line: n.Line, EndLine: n.Line, OldSide: n.Side != nil && *n.Side < 1,
	}
	if n.Range != nil {
		n.Range.apply(&c)
	}
	return c
}

func (r noteRange) apply(c *source.Comment) {
	if r.StartLine <= 0 || r.EndLine < r.StartLine {
		return
	}
	c.Line, c.EndLine, c.Column, c.EndColumn = r.StartLine, r.EndLine, r.StartChar, r.EndChar
	if r.StartChar == 0 && r.EndChar == 0 && r.EndLine > r.StartLine {
		c.EndLine-- // it ends before that line's first character
	}
}

var dateLayouts = []string{
	time.RFC3339,
	"Jan 2, 2006 3:04:05 PM", "Jan 2, 2006, 3:04:05 PM", // Java's own format, before and since Java 9
	"Mon Jan 2 15:04:05 2006 -0700", // text notes
	"2006-01-02 15:04:05.999999999", // REST
}

// parseDate returns the zero time for a date in no known form.
func parseDate(s string) time.Time {
	s = strings.ReplaceAll(s, "\u202f", " ") // Java 20 puts a narrow space before AM and PM
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, s); err == nil {
			return date.UTC()
		}
	}
	return time.Time{}
}

// parseNote reads a revision note, in JSON or in the text form of early Gerrit.
// With an error it still returns the comments before the fault.
func parseNote(data []byte) ([]noteComment, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return parseTextNote(string(data))
	}
	var note struct {
		Comments []noteComment `json:"comments"`
	}
	err := json.Unmarshal(data, &note)
	return note.Comments, err
}

var (
	textPlace   = lazy.Regexp(`^(-?\d{1,9})(?::(\d{1,9})-(\d{1,9}):(\d{1,9}))?$`)
	textAccount = lazy.Regexp(`<(\d{1,9})@`)
)

// parseTextNote reads headers, each a line, where "Bytes" ends a comment's
// headers and gives the length of its text.
func parseTextNote(rest string) ([]noteComment, error) {
	if _, after, ok := strings.Cut(rest, "-----END PGP SIGNATURE-----\n"); ok && strings.HasPrefix(rest, "certificate version") {
		rest = after
	}
	var comments []noteComment
	var file, c noteComment // file holds what the comments of one file share
	number := func(s string) int { n, _ := strconv.Atoi(s); return n }
	for rest != "" {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		if place := textPlace().FindStringSubmatch(line); place != nil {
			c = file
			c.Line = number(place[1])
			if place[2] != "" {
				c.Range = &noteRange{c.Line, number(place[2]), number(place[3]), number(place[4])}
			}
			c.WrittenOn, rest, _ = strings.Cut(rest, "\n")
			continue
		}
		switch key, value, ok := strings.Cut(line, ": "); key {
		case "Revision":
			file.Commit = value
		case "Patch-set":
			file.Key.PatchSet, file.Side = number(value), nil
		case "Base-for-patch-set":
			file.Key.PatchSet, file.Side = number(value), new(int)
		case "File":
			if file.Key.File = value; strings.HasPrefix(value, `"`) {
				file.Key.File, _ = strconv.Unquote(value)
			}
		case "Author":
			if account := textAccount().FindStringSubmatch(value); account != nil {
				c.Author.ID = number(account[1])
			}
		case "Parent":
			c.Parent = value
		case "UUID":
			c.Key.UUID = value
		case "Tag":
			c.Tag = value
		case "Bytes":
			size, err := strconv.Atoi(value)
			if err != nil || size < 0 || size > len(rest) {
				return comments, fmt.Errorf("a comment of %q bytes does not fit in the note", value)
			}
			c.Message, rest = rest[:size], rest[size:]
			comments = append(comments, c)
		default:
			if !ok && line != "" {
				return comments, errors.New("neither JSON nor Gerrit's text format")
			}
		}
	}
	return comments, nil
}
