package syntax

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

// LineKind is the kind of the nodes that stand for lines. They are beside the
// tree, so that layout and comments can be asked about as declarations are.
const LineKind = "line"

// A Trait is something to be said of a line as text.
type Trait struct {
	Label string
	Span  text.Span
	// Without, if Removable, is what stands at Span once the trait is gone.
	Without   string
	Removable bool
}

// MarkerPrefix starts the label of a comment that opens with a word in capitals.
const MarkerPrefix = "//"

const deadCode = "commented-out code"

// IsCommentLabel reports whether a trait's label is about a comment rather than layout.
func IsCommentLabel(label string) bool {
	return slices.Contains([]string{deadCode, generatedComment, emptyDoc, emptyTag, authorTag}, label) || strings.HasPrefix(label, MarkerPrefix)
}

var marker = lazy.Regexp(`^//\s*(\$?[A-Z]{3,}(?:-[A-Z]+)*)\b`)

// Lines returns a node for each line, without its line end.
func (f *File) Lines() []*Node {
	if f.lines == nil {
		f.lines = &Node{Span: f.Root.Span, Kind: "lines", Parent: f.Root}
		lines := text.NewLines(f.Source)
		nodes := make([]Node, lines.Count())
		f.lines.Children = make([]*Node, 0, len(nodes))
		for i := range nodes {
			nodes[i] = Node{Span: lines.Span(i), Kind: LineKind}
			f.lines.add(&nodes[i]).Parent = f.lines
		}
	}
	return f.lines.Children
}

// CommentsIn returns the comments that start within a node.
func (f *File) CommentsIn(n *Node) []lex.Token {
	if f.comments == nil {
		f.comments = []lex.Token{}
		for _, t := range f.TokensOn(&Node{Span: text.Span{End: len(f.Source)}}) {
			if t.Kind == lex.Comment {
				f.comments = append(f.comments, t)
			}
		}
	}
	byStart := func(t lex.Token, at int) int { return t.Start - at }
	first, _ := slices.BinarySearchFunc(f.comments, n.Start, byStart)
	end, _ := slices.BinarySearchFunc(f.comments, n.End, byStart)
	return f.comments[first:end]
}

// TokensOn returns the tokens that touch a line, comments included.
func (f *File) TokensOn(line *Node) []lex.Token {
	if f.everyToken == nil {
		f.everyToken = lex.All(f.Source)
	}
	rest := f.everyToken[sort.Search(len(f.everyToken), func(i int) bool { return f.everyToken[i].End() > line.Start }):]
	near := rest[:min(len(rest), usualTokens)]
	if len(near) > 0 && near[len(near)-1].Start < line.End {
		near = rest
	}
	return near[:sort.Search(len(near), func(i int) bool { return near[i].Start >= line.End })]
}

// usualTokens is more than most lines have.
const usualTokens = 32

// Traits describes a line.
func (f *File) Traits(line *Node) []Trait {
	if f.traitsOf == line {
		return f.traits
	}
	content, tokens := line.Of(f.Source), f.TokensOn(line)
	if len(tokens) > 0 && tokens[0].Kind == lex.String && (tokens[0].Start < line.Start || tokens[0].End() > line.End) {
		return nil // the layout of a text block is its meaning
	}
	var traits []Trait
	indent, body := text.Indent(content), strings.TrimRight(content, " \t")
	visible := text.Span{Start: line.Start + min(len(indent), len(body)), End: line.Start + len(body)}
	if len(body) < len(content) {
		traits = append(traits, Trait{Label: "trailing whitespace", Span: text.Span{Start: visible.End, End: line.End}, Removable: true})
	}
	if body == "" && line.Index > 0 && line.End < len(f.Source) {
		if above := f.lines.Children[line.Index-1]; strings.TrimSpace(above.Of(f.Source)) == "" {
			traits = append(traits, Trait{Label: "extra empty line", Span: text.Span{Start: line.Start, End: f.lines.Children[line.Index+1].Start}, Removable: true})
		}
	}
	if body != "" && strings.Contains(indent, "\t") {
		traits = append(traits, Trait{Label: "indentation by tabs", Span: visible})
	} else if body != "" && len(indent) > 1 {
		traits = append(traits, Trait{Label: "indentation by spaces", Span: visible})
	}
	width := columns(body)
	for _, limit := range []int{80, 100, 120} {
		if width > limit && columns(indent)+unbreakable(line, tokens) <= limit {
			traits = append(traits, Trait{Label: "line longer than " + strconv.Itoa(limit) + " columns", Span: visible})
		}
	}
	traits = append(traits, f.tokenTraits(tokens)...)
	traits = append(traits, f.placementTraits(line, visible, tokens)...)
	traits = append(traits, f.spacingTraits(line, tokens)...)
	f.traitsOf, f.traits = line, append(traits, f.commentTraits(line, tokens)...)
	return f.traits
}

func columns(s string) int { return utf8.RuneCountInString(s) + 3*strings.Count(s, "\t") }

// unbreakable returns the width of the longest piece of a line that wrapping would not divide.
func unbreakable(line *Node, tokens []lex.Token) (width int) {
	if len(tokens) > 0 && (tokens[0].Text == "import" || tokens[0].Text == "package") {
		return line.End - line.Start
	}
	for _, t := range tokens {
		pieces := []string{t.Text}
		if t.Kind == lex.Comment {
			pieces = strings.Fields(t.Text[max(line.Start-t.Start, 0):min(line.End-t.Start, len(t.Text))])
		}
		for _, piece := range pieces {
			width = max(width, columns(piece)+len(" * "))
		}
	}
	return width
}

// readsAsCode reports whether a comment is a line that ends as code does. Code never has three names in a row.
func readsAsCode(comment string) bool {
	body, ok := strings.CutPrefix(strings.TrimSpace(comment), "//")
	if !ok || body == "" || !strings.Contains(";{}", body[len(body)-1:]) {
		return false
	}
	names := 0
	for _, t := range lex.Code(body) {
		names++
		if t.Kind != lex.Word || lex.IsKeyword(t.Text) {
			names = 0
		} else if names == 3 {
			return false
		}
	}
	return true
}

// isHeader reports whether a comment comes before all code, as a licence does.
func (f *File) isHeader(comment lex.Token) bool {
	type key struct{}
	code := Remember(f, key{}, func() int {
		return slices.IndexFunc(f.everyToken, func(t lex.Token) bool { return t.Kind != lex.Comment })
	})
	return code >= 0 && comment.Start < f.everyToken[code].Start
}

func (f *File) tokenTraits(tokens []lex.Token) (traits []Trait) {
	for i, t := range tokens {
		span := text.Span{Start: t.Start, End: t.End()}
		if t.Kind == lex.Comment {
			if t.Text[1] != '/' {
				continue
			} else if word := marker().FindStringSubmatch(t.Text); word != nil {
				traits = append(traits, Trait{Label: MarkerPrefix + word[1], Span: span})
			} else if i == 0 && readsAsCode(t.Text) && !f.isHeader(t) {
				traits = append(traits, Trait{Label: deadCode, Span: span})
			}
			continue
		}
		if i == 0 || tokens[i-1].End() < t.Start || tokens[i-1].Kind == lex.Comment {
			continue
		}
		// Only gaps that some styles fill are described, and a space there never changes the meaning.
		previous, gap := tokens[i-1].Text, text.Span{Start: t.Start, End: t.Start}
		if slices.Contains([]string{",", "if", "for", "while", "switch", "catch", "try", "=", "->"}, previous) {
			traits = append(traits, Trait{"missing space after `" + previous + "`", gap, " ", true})
		} else if t.Text == "{" && (previous == ")" || tokens[i-1].Kind == lex.Word) {
			traits = append(traits, Trait{"missing space before `{`", gap, " ", true})
		}
	}
	return traits
}

// WithTrailingComment returns the end of a line comment that directly follows an offset, or the offset.
func WithTrailingComment(source string, offset int) int {
	rest := source[offset:]
	if !strings.HasPrefix(strings.TrimLeft(rest, " \t"), "//") {
		return offset
	}
	if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
		return offset + end
	}
	return len(source)
}
