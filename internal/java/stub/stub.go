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
	tokens, _ := lex.Declarations(source)
	parentheses, isNewLine := 0, true
	for i, t := range tokens {
		if !isNewLine && tokens[i-1].End() < t.Start {
			out.WriteByte(' ')
		}
		if t.Kind == lex.Block {
			t.Text = "{}"
		}
		out.WriteString(t.Text)
		parentheses = lex.ParenthesesAfter(t, parentheses)
		isNewLine = parentheses == 0 && t.EndsDeclaration()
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
