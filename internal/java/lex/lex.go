// Package lex splits Java text into tokens. It accepts any text, is far faster
// than a parse, and knows nothing of the grammar.
package lex

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// Kind is the class of a token.
type Kind uint8

// The kinds of token. A keyword is a Word; see IsKeyword.
const (
	Word Kind = iota
	Number
	String // also character literals and text blocks
	Comment
	Symbol
	Block // only from Declarations: some code with its braces
)

// A Token is a piece of the source.
type Token struct {
	Text  string
	Start int
	Kind  Kind
}

// End returns the offset just past the token.
func (t Token) End() int { return t.Start + len(t.Text) }

// All returns the tokens of source, comments included.
func All(source string) []Token { return scan(source, true) }

// Code returns the tokens of source without its comments.
func Code(source string) []Token { return scan(source, false) }

// Each yields what Code would return, and keeps none of it.
func Each(source string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for at := 0; at < len(source); {
			size := 1
			if source[at] > ' ' {
				var kind Kind
				if kind, size = next(source[at:]); kind != Comment && !yield(Token{source[at : at+size], at, kind}) {
					return
				}
			}
			at += size
		}
	}
}

// Count returns how many tokens source has, comments included, and keeps none.
func Count(source string) (count int) {
	for at := 0; at < len(source); {
		if source[at] <= ' ' {
			at++
			continue
		}
		_, size := next(source[at:])
		at, count = at+size, count+1
	}
	return count
}

// Texts returns the text of each token.
func Texts(tokens []Token) []string {
	texts := make([]string, len(tokens))
	for i, t := range tokens {
		texts[i] = t.Text
	}
	return texts
}

// AppendCode appends the text of each token of source, without its comments.
func AppendCode(texts []string, source string) []string {
	for t := range Each(source) {
		texts = append(texts, t.Text)
	}
	return texts
}

// FirstOpenLiteral returns the first string, character or text block that lacks its closing quote.
func FirstOpenLiteral(source string) (_ Token, found bool) {
	for at := 0; at < len(source); at++ {
		if !startsQuoteOrComment[source[at]] {
			continue
		}
		kind, size := next(source[at:])
		if kind == String {
			if _, isClosed := quoted(source[at:]); !isClosed {
				return Token{source[at : at+size], at, kind}, true
			}
		}
		at += size - 1
	}
	return Token{}, false
}

func scan(source string, comments bool) []Token {
	tokens := make([]Token, 0, len(source)/7+1)
	for at := 0; at < len(source); {
		if source[at] <= ' ' {
			at++
			continue
		}
		kind, size := next(source[at:])
		if comments || kind != Comment {
			if len(tokens) == cap(tokens) { // grown by small steps, a dense file would leave several times its size in garbage
				tokens = slices.Grow(tokens, int(int64(len(tokens))*int64(len(source)-at)/int64(at))+1)
			}
			tokens = append(tokens, Token{source[at : at+size], at, kind})
		}
		at += size
	}
	return tokens
}

func next(s string) (Kind, int) {
	switch c := s[0]; {
	case isDigit(c):
		return Number, run(s, func(c byte) bool { return IsWordByte(c) || c == '.' })
	case IsWordByte(c):
		return Word, run(s, IsWordByte)
	case strings.HasPrefix(s, "//"):
		return Comment, run(s, func(c byte) bool { return c != '\n' && c != '\r' })
	case strings.HasPrefix(s, "/*"):
		if end := strings.Index(s[2:], "*/"); end >= 0 {
			return Comment, end + 4
		}
		return Comment, len(s)
	case c == '"' || c == '\'':
		size, _ := quoted(s)
		return String, size
	}
	// ">>" stays two tokens, since it also closes two lists of type arguments.
	if len(s) >= 2 {
		switch s[:2] {
		case "==", "!=", "<=", ">=", "&&", "||", "++", "--", "->", "::", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
			return Symbol, 2
		}
	}
	return Symbol, 1
}

func run(s string, in func(byte) bool) int {
	n := 1
	for n < len(s) && in(s[n]) {
		n++
	}
	return n
}

// quoted returns the length of the literal that s starts with. One left open
// ends with its line, or with the text if it is a text block.
func quoted(s string) (size int, isClosed bool) {
	quote := s[:1]
	if strings.HasPrefix(s, `"""`) {
		quote = `"""`
	}
	for i := len(quote); i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\' && i+1 < len(s) && s[i+1] != '\n' && s[i+1] != '\r':
			i++
		case c == quote[0] && strings.HasPrefix(s[i:], quote):
			return i + len(quote), true
		case len(quote) == 1 && (c == '\n' || c == '\r'):
			return i, false
		}
	}
	return len(s), false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsWordByte reports whether a byte can be part of a name.
func IsWordByte(c byte) bool { return isWordByte[c] }

var isWordByte = func() (table [256]bool) {
	for c := range table {
		isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
		table[c] = isLetter || isDigit(byte(c)) || c == '_' || c == '$' || c >= utf8.RuneSelf
	}
	return table
}()
