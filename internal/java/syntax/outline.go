package syntax

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

// An answer about code in a method holds after an edit to another method if it rests only on its own
// method's text and on the file's Outline. Whatever reads more than that must say so, by Look.

// Look notes that the answer which is being worked out rests on the code in a span.
func (f *File) Look(span text.Span) {
	switch {
	case span.Start == span.End:
	case f.reach.Start == f.reach.End:
		f.reach = span
	default:
		f.reach = text.Span{Start: min(f.reach.Start, span.Start), End: max(f.reach.End, span.End)}
	}
}

// LookEverywhere is Look for all of the file.
func (f *File) LookEverywhere() { f.reach = text.Span{End: len(f.Source)} }

// Reach returns the least span that has all that ask looks at. It does not count towards the reach of its caller.
func (f *File) Reach(ask func()) (reach text.Span) {
	outer := f.reach
	f.reach = text.Span{}
	ask()
	reach, f.reach = f.reach, outer
	return reach
}

// An Outline is a file without its comments, its layout and the bodies of its methods.
type Outline struct {
	// Hash is equal for equal outlines, within one process. Whether a declaration has a Javadoc counts.
	Hash uint64
	// Methods are the methods and constructors whose bodies are left out, in order. Those of a class within code are not.
	Methods []*Node
}

// Outline returns nil for a file that has a syntax problem outside those bodies.
func (f *File) Outline() *Outline {
	type key struct{}
	return Remember(f, key{}, func() *Outline {
		o := &Outline{}
		f.addToOutline(o, f.Root, true)
		unexplained := len(f.ProblemsIn(text.Span{End: len(f.Source)}))
		for _, method := range o.Methods {
			body := method.Child("body")
			for _, p := range f.ProblemsIn(body.Span) {
				if body.Start < p.Start && p.End < body.End {
					unexplained--
				}
			}
		}
		if unexplained > 0 || f.IsCompact {
			return nil
		}
		return o
	})
}

// addToOutline is told whether the node is outside all code.
func (f *File) addToOutline(o *Outline, n *Node, isOutside bool) {
	own := n.Hash
	if n.Children != nil {
		own = uint64(len(n.Children))
	}
	if n.IsMember() && f.docs[n].End > 0 {
		own = ^own
	}
	o.Hash = mixed(o.Hash, own)
	var body *Node
	if isOutside && n.IsMethod() {
		if body = n.Child("body"); body != nil {
			o.Methods = append(o.Methods, n)
		}
	}
	holdsMembers := n == f.Root || n.IsType() || n.IsClassBody() || n.Is("enum_body_declarations")
	for _, child := range n.Children {
		if child != body {
			f.addToOutline(o, child, isOutside && holdsMembers)
		}
	}
}

// maxRemark is the most of a line, after a method's end, that is taken for part of it.
const maxRemark = 200

// OwnText returns all the text that belongs to one of the Outline's methods: from the end of the code before it to
// the end of its last line. It returns "" if the method could be read otherwise in another file that has the same text.
func (f *File) OwnText(method *Node) string {
	rest := f.Source[method.End:min(method.End+maxRemark, len(f.Source))]
	lineEnd := strings.IndexByte(rest, '\n')
	tokens := f.TokensOn(method)
	startsToken := len(tokens) > 0 && tokens[0].Start == method.Start // as it does not after a text block that was left open
	if lineEnd < 0 || !startsToken || method.Index == 0 || f.HasProblemIn(method.Span) {
		return ""
	}
	return f.Source[method.Parent.Children[method.Index-1].End : method.End+lineEnd]
}
