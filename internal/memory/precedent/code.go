package precedent

import (
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

// The shapes that stand for many tokens. No token is spelled like one.
const (
	anyName     = "<name>"
	anyType     = "<type>"
	anyConstant = "<constant>"
	anyString   = "<string>"
	anyChar     = "<char>"
	anyLetter   = "<string of one>"
	anyNumber   = "<number>"
	// endAfterJump closes a block whose last statement returns, throws, breaks or continues.
	endAfterJump = "<jump}>"
)

// A token is described at three levels: its text, its form and its shape.
type token struct {
	lex.Token
	line int
	// shape hides every name and most literals.
	shape string
	// form hides only what an author is free to choose: variables and literals, but not types, methods or members.
	form string
}

// code is the text of a member.
type code struct {
	lines    *text.Lines
	tokens   []token
	comments []token
}

func read(source string) *code { return new(code).load(source) }

// load replaces the text, and uses the memory of the old one again.
func (c *code) load(source string) *code {
	if c.lines != nil && c.lines.Content() == source {
		return c
	}
	all := lex.All(source)
	c.lines, c.tokens, c.comments = text.NewLines(source), slices.Grow(c.tokens[:0], len(all)), c.comments[:0]
	line, next := 0, c.lines.Span(1).Start
	for _, t := range all {
		for t.Start >= next {
			line, next = line+1, c.lines.Span(line+2).Start
		}
		if t.Kind == lex.Comment {
			c.comments = append(c.comments, token{Token: t, line: line})
		} else {
			c.tokens = append(c.tokens, token{Token: t, line: line, shape: shapeOf(t)})
		}
	}
	statement, previous := 0, 0 // where this statement and the one before it start
	for i := range c.tokens {
		t := &c.tokens[i]
		isMember := c.text(i-1) == "." || c.text(i-1) == "::" || c.text(i+1) == "("
		switch {
		case t.shape == anyType, t.Kind == lex.Word && isMember:
			t.form = t.Text
		case t.Text == "}" && c.text(i-1) == ";" && slices.Contains([]string{"return", "throw", "break", "continue"}, c.text(previous)):
			t.form = endAfterJump
		default:
			t.form = t.shape
		}
		if t.Text == ";" || t.Text == "{" || t.Text == "}" {
			previous, statement = statement, i+1
		}
	}
	return c
}

func shapeOf(t lex.Token) string {
	if t.Kind == lex.Symbol {
		return t.Text
	}
	first, size := utf8.DecodeRuneInString(t.Text)
	switch {
	case t.Kind == lex.String && len(t.Text) == len(`"a"`) && first == '"':
		return anyLetter
	case first == '\'':
		return anyChar
	case t.Kind == lex.String && t.Text != `""`:
		return anyString
	case t.Kind == lex.Number && t.Text != "0" && t.Text != "1":
		return anyNumber
	case t.Kind != lex.Word || lex.IsKeyword(t.Text):
		return t.Text
	case !unicode.IsUpper(first):
		return anyName
	case len(t.Text) > size && !strings.ContainsFunc(t.Text, unicode.IsLower):
		return anyConstant
	}
	return anyType
}

// isVocabulary reports whether a token is a keyword, or names a type, a method or a member.
func (t token) isVocabulary() bool { return t.Kind == lex.Word && t.form == t.Text }

func (t token) isLiteral() bool {
	return t.Kind == lex.Number || t.Text == "null" || t.Text == "true" || t.Text == "false"
}

// text returns that of a token, or "" past either end.
func (c *code) text(i int) string {
	if i < 0 || i >= len(c.tokens) {
		return ""
	}
	return c.tokens[i].Text
}

// on returns the range of the tokens that start on some lines.
func (c *code) on(first, last int) (start, end int) {
	start = sort.Search(len(c.tokens), func(i int) bool { return c.tokens[i].line >= first })
	return start, max(start, sort.Search(len(c.tokens), func(i int) bool { return c.tokens[i].line > last }))
}

// bodyStart returns the position of the first token after a member's opening brace, or the number of tokens.
func (c *code) bodyStart() int {
	depth := 0 // an annotation's arguments may have braces
	for i, t := range c.tokens {
		switch {
		case t.Text == "(":
			depth++
		case t.Text == ")":
			depth--
		case t.Text == "{" && depth <= 0:
			return i + 1
		}
	}
	return len(c.tokens)
}

// count returns how often some tokens have the texts or the forms of a pattern.
func (c *code) count(pattern []string) (n int) {
	for i := 0; i+len(pattern) <= len(c.tokens); i++ {
		if slices.EqualFunc(c.tokens[i:i+len(pattern)], pattern, func(t token, s string) bool { return t.form == s || t.Text == s }) {
			n++
		}
	}
	return n
}

func texts(tokens []token) []string {
	all := make([]string, len(tokens))
	for i, t := range tokens {
		all[i] = t.Text
	}
	return all
}

// spaced puts a space on each side of every token, so that whole ones can be looked for.
func spaced(tokens []token) string { return " " + strings.Join(texts(tokens), " ") + " " }

func counts(items []string) map[string]int {
	all := make(map[string]int, len(items))
	for _, item := range items {
		all[item]++
	}
	return all
}
