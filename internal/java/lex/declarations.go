package lex

// Declarations is like Code, but makes one token of each outermost block of code, which is far faster.
// What stands in parentheses is never a Block. If a block or a parenthesis is left open, isBalanced is false.
func Declarations(source string) (tokens []Token, isBalanced bool) {
	tokens = make([]Token, 0, len(source)/32+1)
	first, parentheses := 0, 0 // first is that of the declaration being read
	for at := 0; at < len(source); {
		if source[at] <= ' ' {
			at++
			continue
		}
		kind, size := next(source[at:])
		t := Token{source[at : at+size], at, kind}
		if parentheses = ParenthesesAfter(t, parentheses); parentheses == 0 && t.EndsDeclaration() {
			if t.Text == "{" && !headsType(tokens[first:]) {
				if size = blockSize(source[at:]); size == 0 {
					return append(tokens, t), false
				}
				t = Token{source[at : at+size], at, Block}
			}
			first = len(tokens) + 1
		}
		if kind != Comment {
			tokens = append(tokens, t)
		}
		at += size
	}
	return tokens, parentheses == 0
}

// ParenthesesAfter returns how many are open after a token, given how many were before it.
func ParenthesesAfter(t Token, open int) int {
	switch t.Text {
	case "(":
		return open + 1
	case ")":
		return max(open-1, 0)
	}
	return open
}

// EndsDeclaration reports whether a token, if it is outside parentheses, ends a declaration or a type's header.
func (t Token) EndsDeclaration() bool {
	return t.Kind == Block || t.Text == ";" || t.Text == "{" || t.Text == "}"
}

func headsType(declaration []Token) bool {
	parentheses := 0
	for i, t := range declaration {
		if parentheses = ParenthesesAfter(t, parentheses); parentheses == 0 && StartsType(declaration, i) {
			return true
		}
	}
	return false
}

// StartsType reports whether a token is the keyword of a type's declaration.
func StartsType(tokens []Token, i int) bool {
	switch tokens[i].Text {
	case "class", "interface", "enum":
		return i == 0 || tokens[i-1].Text != "."
	case "record":
		return i+2 < len(tokens) && tokens[i+1].Kind == Word && (tokens[i+2].Text == "(" || tokens[i+2].Text == "<")
	}
	return false
}

// startsQuoteOrComment has the bytes with which a literal or a comment may start.
var startsQuoteOrComment = [256]bool{'"': true, '\'': true, '/': true}

// blockSize returns the length of the block that s starts with, or 0 if it has no end.
func blockSize(s string) int {
	for at, depth := 0, 0; at < len(s); at++ {
		switch c := s[at]; {
		case startsQuoteOrComment[c]:
			_, size := next(s[at:])
			at += size - 1
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return 0
}
