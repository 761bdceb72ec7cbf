package javaparse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

// needless returns, in order, what the parser may skip: the inside of each
// outermost block of code that is not wanted, and of the block comments between
// declarations. Wanted is given a block, and its span from the end of the declaration before it.
func needless(source string, wanted func(Span, lex.Token) bool) []Span {
	tokens, isBalanced := lex.Declarations(source)
	if !isBalanced {
		return nil
	}
	return appendNeedless(nil, source, 0, tokens, wanted)
}

// appendNeedless takes the tokens of whole declarations, which follow an offset.
func appendNeedless(skip []Span, source string, start int, tokens []lex.Token, wanted func(Span, lex.Token) bool) []Span {
	parentheses := 0
	for i, t := range tokens {
		if i == 0 || tokens[i-1].End() == start {
			skip = appendComments(skip, source, Span{start, t.Start})
		}
		if t.Kind == lex.Block && t.Text != "{}" && !wanted(Span{start, t.End()}, t) {
			skip = append(skip, Span{t.Start + 1, t.End() - 1})
		}
		if parentheses = lex.ParenthesesAfter(t, parentheses); parentheses == 0 && t.EndsDeclaration() {
			start = t.End()
		}
	}
	return skip
}

// needlessMembers is needless for an outline, and also skips each import and each member of a type that no span touches.
// It keeps what opens or closes a type, and the first declaration of the file and of each type, which may be an enum's constants.
func needlessMembers(source string, spans []Span) (skip []Span) {
	tokens, isBalanced := lex.Declarations(source)
	isFirst, depth, touches := true, 0, toucher(spans)
	for start := 0; len(tokens) > 0 && isBalanced; {
		declaration := tokens[:declarationLength(tokens)]
		last := declaration[len(declaration)-1]
		isMember := (last.Kind == lex.Block || last.Text == ";") && (depth > 0 || declaration[0].Text == "import")
		switch {
		case isFirst || !isMember || touches(Span{start, last.End()}):
			skip = appendNeedless(skip, source, start, declaration, declaresMember)
		case len(skip) > 0 && skip[len(skip)-1].End == start:
			skip[len(skip)-1].End = last.End()
		default:
			skip = append(skip, Span{start, last.End()})
		}
		if isFirst = last.Text == "{"; isFirst {
			depth++
		} else if last.Text == "}" {
			depth--
		}
		start, tokens = last.End(), tokens[len(declaration):]
	}
	return skip
}

// declarationLength counts the tokens of a member, or of what opens or closes a type.
// A block ends a member only if another can follow: it may be in a field's value, or an enum constant's body.
func declarationLength(tokens []lex.Token) int {
	parentheses, hasValue := 0, false
	for i, t := range tokens[:len(tokens)-1] {
		if parentheses = lex.ParenthesesAfter(t, parentheses); parentheses > 0 {
			continue
		}
		hasValue = hasValue || t.Text == "="
		goesOn := t.Kind == lex.Block && (hasValue || tokens[i+1].Text == "," || tokens[i+1].Text == ";")
		if t.EndsDeclaration() && !goesOn {
			return i + 1
		}
	}
	return len(tokens)
}

// appendComments adds the inside of each block comment in a gap between tokens.
func appendComments(skip []Span, source string, gap Span) []Span {
	if !strings.Contains(source[gap.Start:gap.End], "/*") {
		return skip
	}
	for _, t := range lex.All(source[gap.Start:gap.End]) {
		if len(t.Text) > len("/***/") && strings.HasPrefix(t.Text, "/*") {
			skip = append(skip, Span{gap.Start + t.Start + len("/*"), gap.Start + t.End() - len("*/")})
		}
	}
	return skip
}

// declaresMember reports whether a block may hold a local or an anonymous class,
// or be the body of an enum constant: the only places for members within code.
func declaresMember(_ Span, code lex.Token) bool {
	if strings.Count(code.Text, "{") == 1 {
		return false
	}
	block := lex.Code(code.Text)
	var before []string // the token before each open parenthesis
	named := false      // whether the last parentheses followed a name, with at most a throws clause since
	for i, t := range block {
		switch {
		case lex.StartsType(block, i), t.Text == "{" && named:
			return true
		case t.Text == "(":
			before, named = append(before, block[i-1].Text), false
		case t.Text == ")" && len(before) > 0:
			before, named = before[:len(before)-1], !isControl(before[len(before)-1])
		case t.Kind != lex.Word && t.Text != "," && t.Text != ".":
			named = false
		}
	}
	return false
}

func isControl(word string) bool {
	switch word {
	case "if", "for", "while", "switch", "try", "catch", "synchronized":
		return true
	}
	return false
}

// toucher returns a test of whether a span touches one of some others. It must be given spans in order.
func toucher(spans []Span) func(Span) bool {
	spans = slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	return func(s Span) bool {
		for len(spans) > 0 && spans[0].End < s.Start {
			spans = spans[1:]
		}
		return len(spans) > 0 && spans[0].Start <= s.End
	}
}
