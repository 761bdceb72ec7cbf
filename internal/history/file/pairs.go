package file

import (
	"errors"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

var (
	errNoPairs = errors.New("no lines of a method and a comment")
	errWide    = errors.New(`the file has more than two columns and no header; add a first line that names them, with "code" and "comment" among the names`)
)

// A pairReader reads lines of method<TAB>comment, in which quotes are text.
type pairReader struct{ in *input }

func (p pairReader) next() (row, bool) {
	for l, ok := p.in.readLine(); ok; l, ok = p.in.readLine() {
		r := row{line: l.number}
		method, comment, hasTab := CutPair(l.text)
		switch {
		case l.tooLarge:
			r.err = errTooLarge
		case strings.TrimSpace(l.text) == "" || isFence(l.text):
			continue
		case !hasTab:
			r.err = errors.New("no tab between the method and the comment; keep each pair on one line")
		default:
			r.cells[colCode], r.cells[colComment] = method, Unescape(comment)
		}
		return r, true
	}
	return row{}, false
}

// detectPairs recognises lines of a method and a comment with no header. A
// method never starts with a quote, so one that does was saved by a
// spreadsheet, and only then are quotes more than text.
func detectPairs(lines []string) (layout, error) {
	skip := slices.IndexFunc(lines, func(s string) bool { return strings.Contains(s, "(") && strings.ContainsAny(s, "{;") })
	if skip < 0 {
		return layout{}, errNoPairs
	}
	rows := slices.DeleteFunc(slices.Clone(lines[skip:]), func(s string) bool {
		return strings.Trim(s, " "+separators) == "" || isFence(s)
	})
	var pairs, widePairs, wideRows int
	quoted := false
	for _, s := range rows {
		method, comment, _ := CutPair(s)
		values := splitLine(s, '\t')
		if IsMethod(method) {
			pairs++
		}
		if IsWide(method, comment) {
			widePairs++
		}
		if len(values) > 2 {
			wideRows++
		}
		quoted = quoted || strings.HasPrefix(s, `"`) && IsMethod(values[0])
	}
	if !quoted && 2*pairs >= len(rows) {
		if widePairs > max(len(rows)/2, 1) {
			return layout{}, errWide
		}
		return layout{format: pairsFormat, skip: skip}, nil
	}
	for _, separator := range []byte(separators) {
		for _, order := range []columns{{colCode: 1, colComment: 2}, {colComment: 1, colCode: 2}} {
			fitting := 0
			for _, s := range rows {
				values := splitLine(s, separator)
				code := order.pick(values)[colCode]
				isTwo := len(values) >= 2 && isBlank(values[2:])
				if isTwo && IsMethod(code) && strings.Contains(code, "{") {
					fitting++
				}
			}
			if 2*fitting >= len(rows) {
				return layout{format: tableFormat, skip: skip, separator: separator, columns: order, width: 2}, nil
			}
		}
	}
	if quoted && 2*wideRows >= len(rows) {
		return layout{}, errWide
	}
	return layout{}, errNoPairs
}

// CutPair splits a line at the last tab that follows the end of a method, since
// either side may hold tabs, or else at the last tab.
func CutPair(line string) (method, comment string, ok bool) {
	at := strings.LastIndexByte(line, '\t')
	if at < 0 {
		return "", "", false
	}
	for tab := at; tab > 0; {
		before := strings.TrimRight(line[:tab], " \t")
		if endsLikeMethod(before) && (strings.TrimSpace(line[tab:]) != "" || !strings.Contains(before, "\t")) {
			at = tab
			break
		}
		tab = strings.LastIndexByte(before, '\t')
	}
	return strings.TrimSpace(line[:at]), strings.TrimSpace(line[at:]), true
}

func endsLikeMethod(s string) bool { return strings.HasSuffix(s, "}") || strings.HasSuffix(s, ";") }

// IsMethod reports whether a value has the outline of a Java method.
func IsMethod(s string) bool { return strings.Contains(s, "(") && endsLikeMethod(strings.TrimSpace(s)) }

// labelled matches a method that starts with a column of its own, such as a row's number.
var labelled = lazy.Regexp(`^[^@/(\t][^(\t]*\t`)

// IsWide reports whether a pair seems to hold a further column. In a few of a
// file's pairs that is only a tab in their text.
func IsWide(method, comment string) bool {
	return strings.Contains(comment, "\t") || labelled().MatchString(method)
}

// Unescape undoes a spreadsheet's quoting of a comment that has quotes in it.
// Nobody types such text, and a file may have no quoted method to show it.
func Unescape(comment string) string {
	if len(comment) < 2 || comment[0] != '"' || comment[len(comment)-1] != '"' {
		return comment
	}
	inner := comment[1 : len(comment)-1]
	if pairs := strings.Count(inner, `""`); pairs == 0 || 2*pairs != strings.Count(inner, `"`) {
		return comment
	}
	return strings.ReplaceAll(inner, `""`, `"`)
}
