package file

import (
	"errors"
	"strings"
)

// A pairReader reads lines of method<TAB>comment, in which quotes are text.
type pairReader struct{ lines *lineReader }

func (p pairReader) next() (row, error) {
	for {
		next, err := p.lines.next()
		if err != nil {
			return row{}, err
		}
		r := row{line: next.number}
		method, comment, ok := cutPair(next.text)
		switch {
		case next.tooLarge:
			r.err = errTooLarge
		case strings.TrimSpace(next.text) == "" || isFence(next.text):
			continue
		case !ok:
			r.err = errors.New("no tab between the method and the comment; keep each pair on one line")
		default:
			r.cells[colCode], r.cells[colComment] = method, unescape(comment)
		}
		return r, nil
	}
}

// cutPair splits at the last tab that follows the end of a method, since either
// side may hold tabs, or else at the last tab.
func cutPair(s string) (method, comment string, ok bool) {
	last := strings.LastIndexByte(s, '\t')
	if last < 0 {
		return "", "", false
	}
	at := last
	for tab := last; tab > 0; {
		before := strings.TrimRight(s[:tab], " \t")
		if endsLikeMethod(before) && (strings.TrimSpace(s[tab:]) != "" || !strings.Contains(before, "\t")) {
			at = tab
			break
		}
		tab = strings.LastIndexByte(before, '\t')
	}
	return strings.TrimSpace(s[:at]), strings.TrimSpace(s[at:]), true
}

func endsLikeMethod(s string) bool { return strings.HasSuffix(s, "}") || strings.HasSuffix(s, ";") }

func isMethod(s string) bool { return strings.Contains(s, "(") && endsLikeMethod(strings.TrimSpace(s)) }

// unescape undoes a spreadsheet's quoting of a comment that has quotes in it.
// Nobody types such text, and a file may have no quoted method to show it.
func unescape(comment string) string {
	if len(comment) < 2 || comment[0] != '"' || comment[len(comment)-1] != '"' {
		return comment
	}
	inner := comment[1 : len(comment)-1]
	if pairs := strings.Count(inner, `""`); pairs == 0 || 2*pairs != strings.Count(inner, `"`) {
		return comment
	}
	return strings.ReplaceAll(inner, `""`, `"`)
}
