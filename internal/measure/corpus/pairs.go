package corpus

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/history/file"
)

// notARow matches a blank line, a Markdown fence, and the header, which joined files repeat.
var notARow = lazy.Regexp("(?i)^\\s*(```[a-z]*|" + `("?(code|method|source|input|comment|review|target|output)"?\s*){2})?\s*$`)

// parsePairs reads lines of a method and a comment, in either order. What comes
// before the first line with Java in it is titles or a header.
func parsePairs(lines []string) ([]Example, error) {
	first := slices.IndexFunc(lines, func(line string) bool { return strings.ContainsAny(line, "{;") })
	if first < 0 {
		return nil, errors.New("the file has no rows of a Java method and a comment")
	}
	cut := cutter(lines[first:])
	var examples []Example
	wide := 0
	for i := first; i < len(lines); i++ {
		if notARow().MatchString(lines[i]) {
			continue
		}
		code, comment, ok := cut(lines[i])
		switch {
		case !ok:
			return nil, fmt.Errorf("line %d has no tab between the method and the comment; keep each pair on one line, with a tab between them", i+1)
		case code == "":
			return nil, fmt.Errorf("line %d has no method; remove the line", i+1)
		case file.IsWide(code, comment):
			wide++
		}
		examples = append(examples, Example{Code: code, Comment: comment})
	}
	// A tab in a few comments is text, and in most of them a column.
	if wide > max(len(examples)/2, 1) {
		return nil, errors.New("the file has more than two columns; keep only the method and the comment")
	}
	return examples, nil
}

// cutter returns how a file's lines divide. A method never starts with a quote,
// so one that does was saved by a spreadsheet, and only then are quotes more than text.
func cutter(lines []string) func(line string) (code, comment string, ok bool) {
	var before, after int
	quoted := false
	for _, line := range lines {
		cells := sheetCells(line)
		if len(cells) < 2 {
			continue
		}
		if file.IsMethod(cells[0]) {
			before++
			quoted = quoted || line[0] == '"'
		} else if file.IsMethod(cells[1]) && strings.Contains(cells[1], "{") && strings.TrimSpace(strings.Join(cells[2:], "")) == "" {
			after++
		}
	}
	swapped := after > before
	if !quoted && !swapped {
		return func(line string) (string, string, bool) {
			code, comment, ok := file.CutPair(line)
			return code, file.Unescape(comment), ok
		}
	}
	return func(line string) (code, comment string, ok bool) {
		cells := sheetCells(line)
		if len(cells) < 2 {
			return "", "", false
		}
		if code, comment = cells[0], strings.Join(cells[1:], "\t"); swapped {
			code, comment = comment, code
		}
		return strings.TrimSpace(code), strings.TrimSpace(comment), true
	}
}

// sheetCells divides a line as a spreadsheet wrote it, or at every tab if none did.
func sheetCells(line string) []string {
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma = '\t'
	if cells, err := reader.Read(); err == nil {
		return cells
	}
	return strings.Split(line, "\t")
}
