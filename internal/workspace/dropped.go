package workspace

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/decl"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

// droppedNames returns the names that a file's code has fewer times than its old text
// had, each with the offset of the line at which the first one was taken out. A name whose
// declaration went too is left out: its uses were of that declaration.
func droppedNames(old string, lines *text.Lines, hunks []diff.Hunk) map[string]int {
	if !slices.ContainsFunc(hunks, func(h diff.Hunk) bool { return h.Old < h.OldEnd }) {
		return nil
	}
	excess := map[string]int{}
	oldTokens := lex.Code(old)
	for _, t := range oldTokens {
		if t.Kind == lex.Word && !lex.IsKeyword(t.Text) {
			excess[t.Text]++
		}
	}
	for _, t := range lex.Code(lines.Content()) {
		if excess[t.Text] > 0 {
			excess[t.Text]--
		}
	}
	dropped, oldLines := map[string]int{}, text.NewLines(old)
	for i, t := range oldTokens {
		if excess[t.Text] == 0 {
			continue
		}
		line := oldLines.Line(t.Start)
		for len(hunks) > 0 && hunks[0].OldEnd <= line {
			hunks = hunks[1:]
		}
		switch _, isListed := dropped[t.Text]; {
		case len(hunks) == 0 || hunks[0].Old > line:
		case followsType(oldTokens, i):
			excess[t.Text] = 0
			delete(dropped, t.Text)
		case !isListed:
			dropped[strings.Clone(t.Text)] = lines.Span(min(hunks[0].New, lines.Count()-1)).Start
		}
	}
	return dropped
}

// followsType reports whether a name stands where one is declared.
func followsType(tokens []lex.Token, i int) bool {
	if i < 2 {
		return false
	}
	before := tokens[i-1]
	endsBrackets := (before.Text == ">" || before.Text == "]") && tokens[i-2].End() == before.Start && before.End() < tokens[i].Start
	isTypeName := before.Kind == lex.Word && (!lex.IsKeyword(before.Text) && before.Text != "yield" || decl.Named(before.Text).IsPrimitive())
	return endsBrackets || isTypeName
}
