package buildfile

import (
	"bytes"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
)

// A statement is one of a Gradle script, in Groovy or Kotlin, or the head of a block. Its text has no comments
// and no line breaks. Its strings have double quotes, and hold none.
type statement struct {
	text string
	body []statement
}

// parseScript splits a script into statements. It accepts any text.
func parseScript(source string) []statement {
	s := scanner{rest: strings.TrimPrefix(source, "\ufeff")}
	return s.block(0)
}

type scanner struct{ rest string }

// block reads statements up to the brace that closes them.
func (s *scanner) block(depth int) (statements []statement) {
	var text []byte
	// open are the brackets that the text has not closed. A block within them is kept as text.
	var open []byte
	end := func() {
		if line := string(bytes.TrimSpace(text)); line != "" {
			statements = append(statements, simpleStatement(line))
		}
		text = text[:0]
	}
	for s.rest != "" {
		c := s.rest[0]
		switch {
		case s.skipComment():
			continue
		case c == '"' || c == '\'':
			text = s.appendString(text)
			continue
		}
		s.rest = s.rest[1:]
		for c == '}' && len(open) > 0 && open[len(open)-1] != '{' { // a half-typed call ends with its block
			open = open[:len(open)-1]
		}
		isOutermost := len(open) == 0
		switch {
		case c == '{' && isOutermost && depth < maxDepth:
			head := string(bytes.TrimSpace(text))
			if last := len(statements) - 1; head == "" && last >= 0 && statements[last].body == nil { // the brace has a line of its own
				head, statements = statements[last].text, statements[:last]
			}
			statements, text = append(statements, statement{head, s.block(depth + 1)}), text[:0]
			if strings.HasPrefix(s.rest, ".") && len(head) < maxValueSize { // as in subprojects.findAll { }.each { }
				text = append(text, head...)
			}
		case c == '}' && isOutermost:
			if end(); depth > 0 {
				return statements
			}
		case c == '\n' && !isOutermost && open[len(open)-1] == '{':
			text = append(text, ';')
		case isOutermost && (c == ';' || c == '\n' && !s.continues(text)):
			end()
		case c <= ' ':
			if len(text) > 0 && text[len(text)-1] != ' ' {
				text = append(text, ' ')
			}
		default:
			if strings.IndexByte("([{", c) >= 0 {
				open = append(open, c)
			} else if strings.IndexByte(")]}", c) >= 0 && !isOutermost {
				open = open[:len(open)-1]
			}
			text = append(text, c)
		}
	}
	end()
	return statements
}

var bareCondition = lazy.Regexp(`^(?:(?:else )?if ?\(|else )`)

// simpleStatement returns a statement that has no braces. One under a condition becomes a block.
func simpleStatement(text string) statement {
	head := bareCondition().FindString(text)
	if strings.HasSuffix(head, "(") {
		head = text[:min(len(text), len(head)+len(upTo(text[len(head):], ""))+1)]
	}
	if head == "" || head == text {
		return statement{text: text}
	}
	return statement{strings.TrimSpace(head), []statement{{text: strings.TrimSpace(text[len(head):])}}}
}

// continues reports whether a statement goes on after a line break.
func (s *scanner) continues(text []byte) bool {
	s.rest = strings.TrimLeft(s.rest, " \t\r\n")
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		return false
	}
	if len(text) < maxValueSize && (string(text) == "else" || bareCondition().Match(text) && simpleStatement(string(text)).body == nil) {
		return true
	}
	return strings.IndexByte(",=+:", text[len(text)-1]) >= 0 || strings.ContainsAny(s.rest[:min(1, len(s.rest))], ".?:")
}

func (s *scanner) skipComment() bool {
	switch {
	case strings.HasPrefix(s.rest, "/*"):
		_, s.rest, _ = strings.Cut(s.rest[2:], "*/")
	case strings.HasPrefix(s.rest, "//"):
		line, _, _ := strings.Cut(s.rest, "\n")
		s.rest = s.rest[len(line):]
	default:
		return false
	}
	return true
}

// appendString reads a string. One that is not closed ends with its line, and one of several lines is left empty.
func (s *scanner) appendString(text []byte) []byte {
	quote := s.rest[0]
	if triple := strings.Repeat(s.rest[:1], 3); strings.HasPrefix(s.rest, triple) {
		_, s.rest, _ = strings.Cut(s.rest[3:], triple)
		return append(text, `""`...)
	}
	text = append(text, '"')
	at, isInCode := 1, false
	for ; at < len(s.rest) && s.rest[at] != '\n'; at++ {
		c := s.rest[at]
		if c == quote && !isInCode {
			at++
			break
		}
		switch {
		case c == '\\':
			at, c = at+1, '/'
		case c == '"':
			c = '\''
		case c == '{' && quote == '"' && s.rest[at-1] == '$':
			isInCode = true
		case c == '}':
			isInCode = false
		}
		text = append(text, c)
	}
	s.rest = s.rest[min(at, len(s.rest)):]
	return append(text, '"')
}

// upTo returns a statement's text up to the first of some separators that is in no string or
// brackets, or up to a bracket that it did not open.
func upTo(text, separators string) string {
	depth, isInString := 0, false
	for at := range len(text) {
		switch c := text[at]; {
		case c == '"':
			isInString = !isInString
		case isInString:
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			if depth--; depth < 0 {
				return text[:at]
			}
		case depth == 0 && strings.IndexByte(separators, c) >= 0:
			return text[:at]
		}
	}
	return text
}
