package lesson

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/java/verify"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// An Offer is the fix of one match. It is automatic unless it has a caution, which makes it a suggestion.
type Offer struct {
	// Edits are in order. There are none where authors did not agree on a fix, or where it is sure to be wrong.
	Edits []text.Edit
	// Caution says in one sentence what to watch for.
	Caution   string
	Footprint verify.Footprint
	// IsEvidence says that the authors' edit fits the site, whatever its grade, so that a reviewer is likelier to ask for it.
	IsEvidence bool
}

// A proposal is the edit that a kind of request makes at a site.
type proposal struct {
	edit    text.Edit
	imports []text.Edit
	// fits says that it is what authors did, as far as the form of the code shows.
	fits    bool
	verdict verify.Verdict
}

// Offer returns the fix that meets the lesson.
func (m Match) Offer() Offer {
	p, ok := m.Kind.strategy().fix(m)
	if !ok || p.verdict.IsWrong {
		return Offer{IsEvidence: ok && p.fits}
	}
	return Offer{verify.InOrder(trimEdit(m.Site.File.Source, p.edit), p.imports), p.verdict.Caution, p.verdict.Footprint, p.fits}
}

// IsEvidence returns that of the Offer, without the cost of checking that its edits are safe.
func (m Match) IsEvidence() bool {
	m.skipsVerdict = true
	p, ok := m.Kind.strategy().fix(m)
	return ok && p.fits
}

// Suggest returns an edit that no lesson asks for, with the imports that it needs
// or leaves unused. It returns nothing if the result is sure not to compile.
func Suggest(f *syntax.File, edit text.Edit, needed []string) []text.Edit {
	if edit.Text == "" {
		edit.Span = wholeLines(f.Source, edit.Span)
	}
	imports := importEdits(f, needed, edit)
	if verify.Code(f, edit, imports, verify.Claims{}).IsWrong {
		return nil
	}
	return verify.InOrder(trimEdit(f.Source, edit), imports)
}

// Fix returns the edits of the offer, whatever its grade.
func (m Match) Fix() []text.Edit { return m.Offer().Edits }

func insertion(offset int, code string) text.Edit {
	return text.Edit{Span: text.Span{Start: offset, End: offset}, Text: code}
}

// trimEdit narrows an edit to the words that it changes.
func trimEdit(source string, e text.Edit) text.Edit {
	old := e.Span.Of(source)
	head := 0
	for i := 0; i < min(len(old), len(e.Text)) && old[i] == e.Text[i]; i++ {
		if canSplitAt(old, i+1) && canSplitAt(e.Text, i+1) {
			head = i + 1
		}
	}
	tail := 0
	for i := 1; i <= min(len(old), len(e.Text))-head && old[len(old)-i] == e.Text[len(e.Text)-i]; i++ {
		if canSplitAt(old, len(old)-i) && canSplitAt(e.Text, len(e.Text)-i) {
			tail = i
		}
	}
	return text.Edit{Span: text.Span{Start: e.Span.Start + head, End: e.Span.End - tail}, Text: e.Text[head : len(e.Text)-tail]}
}

// canSplitAt reports whether an offset is neither inside a word nor inside a "\r\n".
func canSplitAt(s string, i int) bool {
	if i == 0 || i == len(s) {
		return true
	}
	isInWord := isWordByte(s[i-1]) && isWordByte(s[i])
	return !isInWord && s[i-1] != '\r'
}

func isWordByte(c byte) bool {
	return c >= utf8.RuneSelf || c == '_' || c == '$' || unicode.In(rune(c), unicode.Letter, unicode.Digit)
}

// wholeLines widens a span to its lines with their end, if it has them to itself.
func wholeLines(source string, span text.Span) text.Span {
	head := strings.TrimRight(source[:span.Start], " \t")
	tail := strings.TrimLeft(source[span.End:], " \t")
	startsLine := head == "" || strings.HasSuffix(head, newline(source))
	if rest, endsLine := strings.CutPrefix(tail, newline(source)); startsLine && endsLine {
		return text.Span{Start: len(head), End: len(source) - len(rest)}
	}
	return span
}

func newline(source string) string {
	switch i := strings.IndexAny(source, "\r\n"); {
	case i < 0:
		return "\n"
	case strings.HasPrefix(source[i:], "\r\n"):
		return "\r\n"
	default:
		return source[i : i+1]
	}
}

// indentStep returns how much further the nearest block around a node indents what it holds.
func indentStep(f *syntax.File, n *syntax.Node) string {
	for block := n.Parent; block != nil; block = block.Parent {
		if block.IsBlock() && len(block.Children) > 2 && block.Children[0].Is("{") {
			inner, outer := block.Children[1], block.Children[len(block.Children)-1]
			if step, ok := strings.CutPrefix(pattern.IndentAt(f.Source, inner.Start), pattern.IndentAt(f.Source, outer.Start)); ok && step != "" {
				return step
			}
		}
	}
	return "    "
}
