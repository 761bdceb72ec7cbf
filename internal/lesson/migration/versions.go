package migration

import (
	"context"
	"iter"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/history/repo"
	"github.com/ragrev/ragrev-lsp/internal/java/facts"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson/survey"
)

// A version is a file as one commit left it and the next found it.
type version struct {
	blob, source string
	imports      []string
	isTest       bool
}

func readVersion(ctx context.Context, r *repo.Repository, path, blob string) (*version, error) {
	source, err := survey.Text(ctx, r, blob)
	return &version{blob, source, survey.HeadOf(source).Imports, facts.IsTestCode(path, source)}, err
}

// isRead is true of a file that is not there, too.
func (v *version) isRead() bool { return (v.source == "") == (v.blob == "") }

// A line is one of code, with the names of classes, methods and constants on it.
type line struct {
	text.Span
	tokens []lex.Token
	names  []string
}

// changedLines yields the lines of code that each hunk removed and added. Indentation counts for nothing.
func changedLines(old, updated string) iter.Seq2[[]line, []line] {
	return func(yield func(before, after []line) bool) {
		start := sharedLines(old, updated)
		before, after := splitLines(old, start), splitLines(updated, start)
		for _, d := range diff.Hunks(before.trimmed, after.trimmed) {
			if !yield(before.code(d.Old, d.OldEnd), after.code(d.New, d.NewEnd)) {
				return
			}
		}
	}
}

// sharedLines returns the length of some whole lines with which two texts start.
func sharedLines(a, b string) int {
	const step = 128
	n := 0
	for n+step <= min(len(a), len(b)) && a[n:n+step] == b[n:n+step] {
		n += step
	}
	return strings.LastIndexByte(a[:n], '\n') + 1
}

// splitText has the lines of a text from some offset on. The last of starts is one past its end.
type splitText struct {
	starts  []int
	trimmed []string
}

func splitLines(source string, at int) splitText {
	count := strings.Count(source[at:], "\n") + 1
	s := splitText{append(make([]int, 0, count+1), at), make([]string, 0, count)}
	for line := range strings.SplitSeq(source[at:], "\n") {
		at += len(line) + 1
		s.starts, s.trimmed = append(s.starts, at), append(s.trimmed, strings.TrimSpace(line))
	}
	return s
}

func (s splitText) code(from, to int) (all []line) {
	for i := from; i < to; i++ {
		code := s.trimmed[i]
		if strings.HasPrefix(code, "*") || strings.HasPrefix(code, "import ") || strings.HasPrefix(code, "package ") {
			continue
		}
		l := line{Span: text.Span{Start: s.starts[i], End: s.starts[i+1] - 1}, tokens: lex.Code(code)}
		for j, t := range l.tokens {
			isCalled := j+1 < len(l.tokens) && l.tokens[j+1].Text == "(" || j > 0 && l.tokens[j-1].Text == "::"
			if t.Kind == lex.Word && (isCalled || syntax.Capitalised(t.Text)) && !lex.IsKeyword(t.Text) {
				l.names = append(l.names, t.Text)
			}
		}
		if len(l.tokens) > 0 {
			all = append(all, l)
		}
	}
	return all
}
