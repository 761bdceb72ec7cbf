package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable returns s with every character that could steer a terminal or
// reorder the text replaced. Line feeds and tabs stay.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, UnixLines(s))
}

// Capitalise returns s with its first letter in upper case.
func Capitalise(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return strings.ToUpper(s[:size]) + s[size:]
}

// OneLine returns s as one printable line of at most limit characters, cut at
// a word where it can be.
func OneLine(s string, limit int) string {
	if !isPlainLine(s) {
		s = Printable(strings.Join(strings.Fields(s), " "))
	}
	if utf8.RuneCountInString(s) <= limit {
		return s
	} else if limit <= 0 {
		return ""
	}
	s = string([]rune(s)[:limit-1])
	if space := strings.LastIndexByte(s, ' '); space > len(s)*3/4 {
		s = s[:space]
	}
	return s + "…"
}

// isPlainLine reports whether s is words of printable ASCII with one space between them.
func isPlainLine(s string) bool {
	last := byte(' ')
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == ' ' && last == ' ' {
			return false
		}
		last = c
	}
	return last != ' '
}
