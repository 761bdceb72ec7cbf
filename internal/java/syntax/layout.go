package syntax

import (
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

// neighbour returns the line so many below another, or nil.
func (f *File) neighbour(line *Node, distance int) *Node {
	if i := line.Index + distance; i >= 0 && i < len(f.lines.Children) {
		return f.lines.Children[i]
	}
	return nil
}

// placementTraits describes how a line stands to those above and below it.
func (f *File) placementTraits(line *Node, visible text.Span, tokens []lex.Token) []Trait {
	above, below := f.neighbour(line, -1), f.neighbour(line, 1)
	switch {
	case above == nil:
		return nil
	case visible.Start == visible.End && len(tokens) == 0 && below != nil:
		return f.emptyLineTraits(above, line, below)
	case len(tokens) == 0 || tokens[0].Start != visible.Start:
		return nil
	}
	first, previous, lineEnd := tokens[0].Text, above.Of(f.Source), f.Source[above.End:line.Start]
	followsBlock := strings.HasSuffix(previous, "}") && previous[:len(previous)-1] == f.Source[line.Start:visible.Start]
	switch {
	case line.End == len(f.Source) && line.Of(f.Source) == "}":
		return []Trait{{"missing newline at the end of the file", visible, "}" + lineEnd, true}}
	case followsBlock && slices.Contains([]string{"else", "catch", "finally"}, first):
		return []Trait{{Label: "line break after `}`", Span: visible}}
	case followsBlock && (slices.Contains([]string{"public", "protected", "private", "@"}, first) || strings.HasPrefix(first, DocLabel)):
		return []Trait{{"missing empty line before a member", text.Span{Start: line.Start, End: line.Start}, lineEnd, true}}
	case first == "{" && len(tokens) == 1:
		if header := f.TokensOn(above); len(header) > 0 && (header[len(header)-1].Text == ")" || header[len(header)-1].Kind == lex.Word) {
			return []Trait{{Label: "line break before `{`", Span: visible}}
		}
	}
	return nil
}

// emptyLineTraits leaves out the ends of a top-level type, where most styles allow an empty line.
func (f *File) emptyLineTraits(above, line, below *Node) []Trait {
	whole := text.Span{Start: line.Start, End: below.Start}
	if tokens := f.TokensOn(above); len(tokens) > 1 && tokens[len(tokens)-1].Text == "{" {
		opening := lex.Texts(tokens)
		opensStatements := slices.Contains([]string{")", "else", "try", "finally", "do", "->"}, opening[len(opening)-2]) || slices.Contains(opening, "throws")
		if opensStatements && !slices.Contains(opening, "new") && !slices.Contains(opening, "record") {
			return []Trait{{Label: "empty line at the start of a block", Span: whole, Removable: true}}
		}
	}
	if closing := f.TokensOn(below); len(closing) > 0 && closing[0].Text == "}" && closing[0].Start > below.Start {
		return []Trait{{Label: "empty line at the end of a block", Span: whole, Removable: true}}
	}
	return nil
}

// spacingTraits describes the first operator of a line that lacks a space, and the first double space.
func (f *File) spacingTraits(line *Node, tokens []lex.Token) (traits []Trait) {
	isCramped, isWide := false, false
	for i := 1; i < len(tokens); i++ {
		previous, t := tokens[i-1], tokens[i]
		if previous.Kind == lex.Comment || t.Kind == lex.Comment {
			continue
		}
		if !isWide && t.Start-previous.End() == 2 && t.Text != "=" { // any other may align a column
			isWide, traits = true, append(traits, Trait{"extra space", text.Span{Start: previous.End(), End: t.Start}, " ", true})
		}
		if isCramped || i+1 == len(tokens) || t.End() > line.End {
			continue
		}
		if next := tokens[i+1]; (previous.End() == t.Start || t.End() == next.Start) && isSpacedOperator(previous, t, next) {
			gaps := text.Span{Start: previous.End(), End: next.Start}
			isCramped, traits = true, append(traits, Trait{"missing space around an operator", gaps, " " + t.Text + " ", true})
		}
	}
	return traits
}

// isSpacedOperator reports whether a token is sure to be a whole binary operator.
func isSpacedOperator(previous, t, next lex.Token) bool {
	switch t.Text {
	case "==", "!=", "&&", "||", "+=", "-=", "->":
		return true
	case "=":
		return previous.Text != ">" && previous.Text != "<" // as in a shift
	case "+":
		return previous.Kind == lex.String || next.Kind == lex.String && (previous.Kind == lex.Word || previous.Text == ")")
	}
	return false
}

// The labels of what a comment says, or fails to say.
const (
	generatedComment = "generated comment"
	emptyDoc         = "empty Javadoc"
	emptyTag         = "Javadoc tag without a description"
	authorTag        = "`@author` tag"
)

var (
	templateTexts = []string{"TODO Auto-generated", "(non-Javadoc)", "To change this template", "To change body of", "Created by IntelliJ", "Created with IntelliJ"}
	bareTag       = lazy.Regexp(`^@((param|throws|exception)\s+\S+|return)$`)
	// crampedComment leaves out what tools read, such as "//noinspection" and "//NOSONAR".
	crampedComment = lazy.Regexp(`^//[A-Za-z][a-z]* `)
	toolComment    = lazy.Regexp(`^//(noinspection|region|endregion|language)\b`)
)

// commentTraits describes the part of a line's last comment that is on the line.
func (f *File) commentTraits(line *Node, tokens []lex.Token) []Trait {
	if len(tokens) == 0 || tokens[len(tokens)-1].Kind != lex.Comment {
		return nil
	}
	comment := tokens[len(tokens)-1]
	span := text.Span{Start: max(comment.Start, line.Start), End: min(comment.End(), line.End)}
	prose := func(s text.Span) string { return strings.Trim(s.Of(f.Source), "/* \t") }
	said, isDoc := prose(span), strings.HasPrefix(comment.Text, DocLabel)
	switch {
	case slices.ContainsFunc(templateTexts, func(template string) bool { return strings.HasPrefix(said, template) }):
		return []Trait{{Label: generatedComment, Span: span}}
	case isDoc && span.Start == comment.Start && strings.TrimLeft(comment.Text, "/* \t\r\n") == "" && strings.Count(comment.Text, "**") == 1:
		return []Trait{{Label: emptyDoc, Span: span}}
	case isDoc && strings.HasPrefix(said, "@author"):
		return []Trait{{Label: authorTag, Span: span}}
	case isDoc && strings.HasPrefix(said, "@") && bareTag().MatchString(said):
		if below := f.neighbour(line, 1); span.End == comment.End() || below == nil || prose(below.Span) == "" || prose(below.Span)[0] == '@' {
			return []Trait{{Label: emptyTag, Span: span}}
		}
	case comment.Text[1] == '/' && crampedComment().MatchString(comment.Text) && !toolComment().MatchString(comment.Text) && !readsAsCode(comment.Text):
		return []Trait{{"missing space after `//`", text.Span{Start: span.Start, End: span.Start + len("//")}, "// ", true}}
	}
	return nil
}
