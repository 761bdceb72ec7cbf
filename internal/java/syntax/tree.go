// Package syntax gives Java a tree that is convenient to compare and to ask
// about: no comments, modifiers directly under their declaration, a hash on
// every node, and each variable tied to its declaration in the file. Package types
// resolves the other names. It knows nothing of reviews.
package syntax

import (
	"hash/maphash"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

var seed = maphash.MakeSeed()

// A File is a tree with its source. It remembers what it has worked out, so
// only one goroutine may use it at a time.
type File struct {
	Path   string
	Source string
	Root   *Node
	// Problems lists where the syntax is wrong or unknown to the grammar.
	Problems []javaparse.Span
	// IsCompact says that methods stand outside any class. Root then has fields too, and its members have no Class.
	IsCompact bool

	// Dropped reports whether the change under review took away a use of a name. It is nil outside a change.
	Dropped func(name string) bool
	// Resolver is where package types keeps what it knows of the file.
	Resolver any

	// nodes are in source order, in slices that never move. The children of each are a part of links.
	nodes [][]Node
	links []*Node
	docs  map[*Node]text.Span

	remembered map[any]any
	reach      text.Span
	searches   int
	// steps counts the scopes and the uses that were looked at, for tests of growth.
	steps     int
	names     map[string]*name
	tokens    []lex.Token
	positions map[string][]int

	lines      *Node
	everyToken []lex.Token
	comments   []lex.Token
	traitsOf   *Node
	traits     []Trait
}

// New converts a parsed file.
func New(path string, parsed *javaparse.File) *File {
	f := &File{Path: path, Source: parsed.Source, Problems: parsed.Problems, docs: map[*Node]text.Span{}}
	f.IsCompact = slices.ContainsFunc(parsed.Root.Children, func(n *javaparse.Node) bool { return n.Kind == "method_declaration" })
	f.Root = f.convert(parsed.Root, nil)
	return f
}

// Parse parses a whole file. With spans, the bodies of methods that none of
// them touches are left empty.
func Parse(path, source string, spans ...text.Span) (*File, error) {
	parse := javaparse.Parse
	if len(spans) > 0 {
		around := make([]javaparse.Span, len(spans))
		for i, span := range spans {
			around[i] = javaparse.Span(span)
		}
		parse = func(source string) (*javaparse.File, error) { return javaparse.ParseAround(source, around) }
	}
	parsed, err := parse(source)
	if err != nil {
		return nil, err
	}
	return New(path, parsed), nil
}

// FragmentClass is the name of the class that CompleteFile puts around members.
const FragmentClass = "$"

// CompleteFile makes a file of code that may be only a member or a class's header.
// The code stands at offset in the result.
func CompleteFile(code string) (source string, offset int) {
	tokens, open, depth, whole := lex.Code(code), 0, 0, false
	for i, t := range tokens {
		switch t.Text {
		case "{":
			open++
		case "}":
			open--
		case "(":
			depth++
		case ")":
			depth--
		case "import", "package":
			whole = true
		case "class", "interface", "enum", "record":
			isTopLevel, isNamed := open == 0 && depth == 0, i+2 < len(tokens) && tokens[i+1].Kind == lex.Word
			whole = whole || isTopLevel && isNamed
		}
	}
	closing := strings.Repeat("\n}", max(open, 0))
	if whole {
		return code + closing, 0
	}
	const header = "class " + FragmentClass + " {\n"
	return header + code + closing + "\n}", len(header)
}

// slab is how many nodes, or links to them, are allocated at a time.
const slab = 256

func (f *File) newNode() *Node {
	if len(f.nodes) == 0 || len(f.nodes[len(f.nodes)-1]) == cap(f.nodes[len(f.nodes)-1]) {
		f.nodes = append(f.nodes, make([]Node, 0, min(slab, 32<<min(len(f.nodes), 8))))
	}
	last := &f.nodes[len(f.nodes)-1]
	*last = (*last)[:len(*last)+1]
	return &(*last)[len(*last)-1]
}

// newChildren returns an empty slice with room for those of a node, whose modifiers are children too.
func (f *File) newChildren(from *javaparse.Node) (children []*Node) {
	room := len(from.Children)
	if first := from.Children[0]; first.Kind == "modifiers" {
		room += len(first.Children)
	}
	if len(f.links) < room {
		f.links = make([]*Node, max(room, slab))
	}
	children, f.links = f.links[:0:room], f.links[room:]
	return children
}

// all yields every node of the tree, as a walk would.
func (f *File) all() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, some := range f.nodes {
			for i := range some {
				if !yield(&some[i]) {
					return
				}
			}
		}
	}
}

// Types returns the declarations of all types that have a name, in order.
func (f *File) Types() (types []*Node) {
	for n := range f.all() {
		if n.IsType() {
			types = append(types, n)
		}
	}
	return types
}

func (f *File) convert(from *javaparse.Node, parent *Node) *Node {
	n := f.newNode()
	n.Span, n.Kind, n.Field, n.Parent = text.Span(from.Span), from.Kind, from.Field, parent
	if f.IsCompact && n.Kind == "local_variable_declaration" && parent.Parent == nil {
		n.Kind = "field_declaration"
	}
	n.Hash, n.group = maphash.String(seed, n.Kind), groupOf(n.Kind)
	if len(from.Children) == 0 || n.Kind == "string_literal" || n.Kind == "integral_type" || n.Kind == "floating_point_type" {
		n.Text = n.Of(f.Source)
		hash := n.Hash
		if n.isSyntax = n.Text == n.Kind && isSyntaxKind(n.Kind); !n.isSyntax {
			hash = maphash.String(seed, n.Text)
			n.Words = wordsOfHash(hash)
		}
		n.Hash ^= 31 * hash
		return n
	}
	n.Children = f.newChildren(from)
	var doc text.Span
	for _, child := range from.Children {
		switch {
		case child.IsComment():
			if strings.HasPrefix(f.Source[child.Start:], "/**") {
				doc = text.Span(child.Span)
			}
		case child.Kind == "modifiers":
			for _, modifier := range child.Children {
				if !modifier.IsComment() {
					n.add(f.convert(modifier, n)).IsModifier = true
				}
			}
		default:
			added := n.add(f.convert(child, n))
			if doc.End > 0 {
				f.docs[added], doc = doc, text.Span{}
			}
		}
	}
	return n
}

func (n *Node) add(child *Node) *Node {
	child.Index = len(n.Children)
	n.Children, n.Words = append(n.Children, child), n.Words|child.Words
	n.Hash = mixed(n.Hash, child.Hash)
	return child
}

func mixed(hash, next uint64) uint64 { return (hash<<7 | hash>>57 + next) * 0x9e3779b97f4a7c15 }

// Doc returns where a declaration's Javadoc is. Without one it is empty, at the declaration's start.
func (f *File) Doc(n *Node) text.Span {
	if doc, ok := f.docs[n]; ok {
		return doc
	}
	return text.Span{Start: n.Start, End: n.Start}
}

// HasProblemIn reports whether there is a syntax problem within a span.
func (f *File) HasProblemIn(span text.Span) bool { return len(f.ProblemsIn(span)) > 0 }

// ProblemsIn returns the stretches of wrong syntax that touch a span, in order. Problems that overlap make one stretch.
func (f *File) ProblemsIn(span text.Span) []text.Span {
	if len(f.Problems) == 0 {
		return nil
	}
	type key struct{}
	all := Remember(f, key{}, func() (merged []text.Span) {
		for _, p := range slices.SortedFunc(slices.Values(f.Problems), func(a, b javaparse.Span) int { return a.Start - b.Start }) {
			if last := len(merged) - 1; last >= 0 && p.Start <= merged[last].End {
				merged[last].End = max(merged[last].End, p.End)
			} else {
				merged = append(merged, text.Span(p))
			}
		}
		return merged
	})
	all = all[sort.Search(len(all), func(i int) bool { return all[i].End >= span.Start }):]
	return all[:sort.Search(len(all), func(i int) bool { return all[i].Start > span.End })]
}

// At returns the nodes that start at an offset, outermost first, and then any line that does.
func (f *File) At(offset int) []*Node {
	var found []*Node
	for n := f.Root; n != nil && n.Start <= offset && offset < n.End; {
		children := n.ChildrenAround(text.Span{Start: offset, End: offset})
		n = nil
		for _, child := range children {
			if child.Start == offset {
				found = append(found, child)
			}
			if offset < child.End {
				n = child
			}
		}
	}
	if lines := f.Lines(); len(lines) > 0 {
		if i, ok := slices.BinarySearchFunc(lines, offset, func(line *Node, at int) int { return line.Start - at }); ok {
			found = append(found, lines[i])
		}
	}
	return found
}

// Labels returns what a review could name of a declaration: its
// Javadoc as "/**" and each tag as in "* @since", then its modifiers and
// annotations. A line's are those of its traits.
func (f *File) Labels(n *Node) []string {
	var labels []string
	if n.Kind == LineKind {
		for _, trait := range f.Traits(n) {
			labels = append(labels, trait.Label)
		}
	}
	if doc := f.Doc(n).Of(f.Source); doc != "" {
		labels = append(labels, DocLabel)
		for line := range strings.Lines(doc) {
			words := strings.Fields(strings.TrimLeft(line, "/* \t"))
			if len(words) > 0 && words[0][0] == '@' && !slices.Contains(labels, TagPrefix+words[0]) {
				labels = append(labels, TagPrefix+words[0])
			}
		}
	}
	for _, modifier := range n.Modifiers() {
		labels = append(labels, modifier.Label())
	}
	return labels
}

// The labels of documentation.
const (
	DocLabel  = "/**"
	TagPrefix = "* "
)

// IsDocLabel reports whether a label stands for a Javadoc, or for one of its tags.
func IsDocLabel(label string) bool { return label == DocLabel || strings.HasPrefix(label, TagPrefix) }
