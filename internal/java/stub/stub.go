// Package stub keeps what a reviewed file could see of its project, so that it can be
// read in its own world long after its commit has gone. A stub is a Java file without
// comments and bodies: it takes no parse to make, most edits leave it as it was, and being
// Java it outlives any change to how declarations are read. The package knows nothing of git.
package stub

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

// The limits of a Set. What is past them is left out, and so unknown.
const (
	MaxFiles = 250
	// MaxText is for one stub.
	MaxText = 256 << 10
)

// A File is the stub of one Java file. It never changes.
type File struct {
	Path, Text string
	// Sum is the same for two files if the rest is.
	Sum [16]byte

	parse  sync.Once
	parsed []*decl.Class
}

// Equal reports whether two files have the same path and text.
func (f *File) Equal(other *File) bool { return f.Sum == other.Sum }

// NewFile takes the text of a stub.
func NewFile(path, text string) *File {
	sum := sha256.Sum256([]byte(path + "\x00" + text))
	return &File{Path: path, Text: text, Sum: [16]byte(sum[:])}
}

// A Set is what one version of one file could see. It never changes. Nil is a file of which nothing more is known.
type Set struct {
	// Release is as decl.World gives it.
	Release int
	// Files are in order of path.
	Files []*File
}

// Digest is the same for two sets if they are.
func (s *Set) Digest() string {
	if s == nil {
		return ""
	}
	digest := sha256.New()
	fmt.Fprintln(digest, s.Release)
	for _, f := range s.Files {
		digest.Write(f.Sum[:])
	}
	return fmt.Sprintf("%.16x", digest.Sum(nil))
}

// Of returns the stub of some Java: a line for each declaration, with every block of code left empty.
func Of(source string) string {
	var out strings.Builder
	tokens := lex.Code(source)
	isType, parentheses, isNewLine := false, 0, true
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		if !isNewLine && tokens[i-1].End() < t.Start {
			out.WriteByte(' ')
		}
		out.WriteString(t.Text)
		isNewLine = parentheses == 0 && (t.Text == ";" || t.Text == "{" || t.Text == "}")
		switch {
		case t.Text == "(":
			parentheses++
		case t.Text == ")":
			parentheses = max(parentheses-1, 0)
		case parentheses > 0:
		case t.Text == "{" && !isType:
			if i = closingBrace(tokens, i); i < len(tokens) {
				out.WriteByte('}')
			}
		default:
			isType = isType || startsType(tokens, i)
		}
		if isNewLine {
			isType = false
		}
		if isNewLine || t.Kind == lex.String && !isClosed(t.Text) { // such a literal ends with its line
			out.WriteByte('\n')
		}
	}
	return strings.Clone(out.String())
}

func isClosed(literal string) bool {
	_, isOpen := lex.FirstOpenLiteral(literal)
	return !isOpen
}

// closingBrace returns len(tokens) for a block that has no end.
func closingBrace(tokens []lex.Token, open int) int {
	for i, depth := open, 0; i < len(tokens); i++ {
		switch tokens[i].Text {
		case "{":
			depth++
		case "}":
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(tokens)
}

// startsType reports whether a token is the keyword of a type's declaration.
func startsType(tokens []lex.Token, i int) bool {
	switch tokens[i].Text {
	case "class", "interface", "enum":
		return i == 0 || tokens[i-1].Text != "."
	case "record":
		return i+2 < len(tokens) && tokens[i+1].Kind == lex.Word && (tokens[i+2].Text == "(" || tokens[i+2].Text == "<")
	}
	return false
}
