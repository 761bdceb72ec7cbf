// Package javaparse finds the members and statements of Java source, modern or
// half-typed. It owns the parser and its limits, and knows nothing of reviews.
//
// Offsets count bytes of the source, and ends are exclusive. A File holds no
// native memory and may be read from several goroutines.
package javaparse

import (
	"errors"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

// The limits of a source. Past one, Parse returns the error that names it.
const (
	maxSize  = 4 << 20
	maxDepth = 1000
	maxNodes = 1_000_000 // each costs a review some hundred bytes
	// maxWork is in the units of tree.c. It is twice what valid code of maxNodes has been seen to need. It bounds memory too.
	maxWork = 1_350_000_000
)

// The errors for a source that is past a limit.
var (
	ErrTooLarge = errors.New("larger than the limit of 4 MiB for a Java file")
	ErrTooDeep  = errors.New("syntax nested deeper than the limit of 1,000 levels")
	ErrTooDense = errors.New("more syntax than the limit of 1,000,000 nodes")
	ErrTooSlow  = errors.New("past the limit of work for a parse: it is very dense, or far from Java")
)

// A Span is a range of bytes of the source.
type Span struct{ Start, End int }

// A File is a parsed source.
type File struct {
	Source string
	Root   *Node
	// Members lists every member, nested ones too, by where they start.
	Members []*Member
	// Problems lists where the syntax is wrong or unknown to the grammar.
	Problems []Span
}

// Parse parses UTF-8 source. Wrong syntax is no error: the result holds what
// was understood, and the problems.
func Parse(source string) (*File, error) { return parse(source, nil) }

// ParseAround is like Parse, but leaves empty the body of each method that no
// span touches. It is several times faster when few are touched.
func ParseAround(source string, spans []Span) (*File, error) {
	if len(source) > maxSize {
		return nil, ErrTooLarge
	}
	touches := toucher(spans)
	return parse(source, needless(source, func(body Span, _ lex.Token) bool { return touches(body) }))
}

// Outline is like Parse, but leaves empty each body that declares no member.
// It finds the same members several times faster.
func Outline(source string) (*File, error) {
	if len(source) > maxSize {
		return nil, ErrTooLarge
	}
	return parse(source, needless(source, declaresMember))
}

// OutlineAround is like Outline, but may leave out the members that no span touches, other than types.
// A member reaches back to the end of the one before it.
func OutlineAround(source string, spans []Span) (*File, error) {
	if len(source) > maxSize {
		return nil, ErrTooLarge
	}
	return parse(source, needlessMembers(source, spans))
}

func parse(source string, skip []Span) (*File, error) {
	if len(source) > maxSize {
		return nil, ErrTooLarge
	}
	// Nearly every token is a node, and counting them is far cheaper than a parse that fails.
	if len(skip) == 0 && len(source) > 2*maxNodes && lex.Count(source) > 2*maxNodes {
		return nil, ErrTooDense
	}
	// The grammar ends a line comment only at a line feed.
	input := source
	if strings.Count(source, "\r") != strings.Count(source, "\r\n") {
		input = strings.ReplaceAll(source, "\r", "\n")
	}
	input, literals := closeLiterals(input)
	root, problems, err := parseTree(input, skip)
	if err != nil {
		return nil, err
	}
	if len(problems) > 0 {
		mended, braces := closeBraces(input)
		if len(braces) > 0 {
			if root, problems, err = parseTree(mended, skip); err != nil {
				return nil, err
			}
			problems = append(problems, braces...)
		}
	}
	problems = append(problems, literals...)
	file := &File{Source: source, Root: root, Problems: problems}
	file.collect(root, nil)
	return file, nil
}

// Text returns the source of a span.
func (f *File) Text(s Span) string { return f.Source[s.Start:s.End] }
