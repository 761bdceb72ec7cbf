package syntax

import (
	"hash/maphash"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

// A Node is a node of the tree. Methods that only look accept a nil node.
type Node struct {
	text.Span
	// Kind and Field are those of javaparse.Node.
	Kind, Field string
	// Text is set on leaves. A literal is one leaf.
	Text     string
	Parent   *Node
	Children []*Node
	// Index is the node's place among its parent's children.
	Index int
	// Hash is equal for equal trees, within one process.
	Hash uint64
	// Words has those of its names and literals.
	Words Words
	// IsModifier is set on a declaration's modifiers, which include its annotations.
	IsModifier bool

	// These follow from Kind and Text, and are asked for too often to compare strings.
	isSyntax bool
	group    group
}

// Words stands for a set of names and literals, within one process. It may seem to have some that it has not.
type Words uint64

// WordsOf returns the set of one name or literal.
func WordsOf(word string) Words { return wordsOfHash(maphash.String(seed, word)) }

func wordsOfHash(hash uint64) Words { return 1<<(hash%64) | 1<<(hash/64%64) }

// MayHave is false only if one of the others is missing.
func (w Words) MayHave(others Words) bool { return w&others == others }

// Is reports whether the node is of one of the kinds.
func (n *Node) Is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// Child returns the first child that has the field, or nil.
func (n *Node) Child(field string) *Node {
	if n != nil {
		for _, child := range n.Children {
			if child.Field == field {
				return child
			}
		}
	}
	return nil
}

// OtherOperand returns what an operand of a binary expression stands opposite to. It goes
// by the fields, since half-typed code can have an error among the children.
func (n *Node) OtherOperand() *Node {
	if n.Field == "left" {
		return n.Parent.Child("right")
	}
	return n.Parent.Child("left")
}

// Walk visits n and what is below it in source order. It does not go below a
// node for which visit returns false.
func (n *Node) Walk(visit func(*Node) bool) {
	if n != nil && visit(n) {
		for _, child := range n.Children {
			child.Walk(visit)
		}
	}
}

// Find returns the first node at or below n that passes the test, or nil.
func (n *Node) Find(test func(*Node) bool) (found *Node) {
	n.Walk(func(below *Node) bool {
		if found == nil && test(below) {
			found = below
		}
		return found == nil
	})
	return found
}

// HasOfKind reports whether a node of one of some kinds, at or below n, passes a test. Unlike
// Find it visits no other node, so it can be asked at each of many places in one huge member.
func (f *File) HasOfKind(n *Node, test func(*Node) bool, kinds ...string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool {
		return slices.ContainsFunc(f.OfKind(n, kind), func(each *Node) bool { return each.End <= n.End && test(each) })
	})
}

// OfKind returns the nodes of a kind that start within n, in order. The caller must not change them.
func (f *File) OfKind(n *Node, kind string) []*Node {
	if n == nil {
		return nil
	}
	f.Look(n.Span)
	type key string
	return startingIn(n.Span, Remember(f, key(kind), func() (all []*Node) {
		for each := range f.all() {
			if each.Kind == kind {
				all = append(all, each)
			}
		}
		return all
	}))
}

// startingIn returns those of some nodes, which are in order, that start in a span.
func startingIn(span text.Span, nodes []*Node) []*Node {
	byStart := func(n *Node, at int) int { return n.Start - at }
	first, _ := slices.BinarySearchFunc(nodes, span.Start, byStart)
	end, _ := slices.BinarySearchFunc(nodes, span.End, byStart)
	return slices.Clip(nodes[first:max(first, end)])
}

// ChildrenAround returns the children of n that touch a span, even only at an end. The caller must not change them.
func (n *Node) ChildrenAround(span text.Span) []*Node {
	first := sort.Search(len(n.Children), func(i int) bool { return n.Children[i].End >= span.Start })
	rest := n.Children[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].Start > span.End })]
}

// Innermost returns the least node at or below n that has the byte at an offset, or else n.
func (n *Node) Innermost(offset int) *Node {
	for _, child := range n.ChildrenAround(text.Span{Start: offset, End: offset}) {
		if offset < child.End {
			return child.Innermost(offset)
		}
	}
	return n
}

// HasDescendant reports whether n, or a node below it, is of one of the kinds.
func (n *Node) HasDescendant(kinds ...string) bool {
	return n.Find(func(below *Node) bool { return below.Is(kinds...) }) != nil
}

// Enclosing returns the nearest node at or above n that passes the test, or nil.
func (n *Node) Enclosing(test func(*Node) bool) *Node {
	for n != nil && !test(n) {
		n = n.Parent
	}
	return n
}

// Leaves returns the tokens of some nodes.
func Leaves(nodes ...*Node) []*Node {
	var leaves []*Node
	for _, n := range nodes {
		n.Walk(func(below *Node) bool {
			if below.Text != "" {
				leaves = append(leaves, below)
			}
			return true
		})
	}
	return leaves
}

// Tokens returns the text of each of the nodes' leaves.
func Tokens(nodes ...*Node) []string {
	var tokens []string
	for _, leaf := range Leaves(nodes...) {
		tokens = append(tokens, leaf.Text)
	}
	return tokens
}

// Joined returns the text of the nodes' leaves with nothing between them, as in "java.util.List".
func Joined(nodes ...*Node) string { return string(appendLeaves(make([]byte, 0, 128), nodes)) }

func appendLeaves(joined []byte, nodes []*Node) []byte {
	for _, n := range nodes {
		if n != nil {
			joined = appendLeaves(append(joined, n.Text...), n.Children)
		}
	}
	return joined
}

// Role says where a node stands, as in "if_statement.condition".
func (n *Node) Role() string {
	if n.Parent == nil {
		return ""
	}
	return n.Parent.Kind + "." + n.Field
}

// IsSyntax reports whether the node is a bare keyword, operator or punctuation.
func (n *Node) IsSyntax() bool { return n.isSyntax }

// IsEmptyStatement reports whether the node is a semicolon that stands where a statement or a member could.
func (n *Node) IsEmptyStatement() bool {
	if !n.Is(";") {
		return false
	}
	endsConstants := n.Index == 0 && n.Parent.Is("enum_body_declarations")
	return n.Field != "" || n.Parent.IsBlock() && !endsConstants
}

// Items returns the children that are more than syntax, such as a call's arguments.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	items := make([]*Node, 0, len(n.Children))
	for _, child := range n.Children {
		if !child.isSyntax {
			items = append(items, child)
		}
	}
	return items
}

// Modifiers returns a declaration's modifiers and annotations.
func (n *Node) Modifiers() []*Node {
	if n == nil {
		return nil
	}
	first := 0
	if n.Kind == "enhanced_for_statement" {
		first = min(2, len(n.Children))
	}
	end := first
	for end < len(n.Children) && n.Children[end].IsModifier {
		end++
	}
	return n.Children[first:end]
}

// Label returns a modifier's keyword, or an annotation's simple name after "@".
func (n *Node) Label() string {
	if n.Text != "" {
		return n.Text
	}
	return "@" + n.Name()
}

// Has reports whether a declaration has a modifier with one of the labels.
func (n *Node) Has(labels ...string) bool {
	return slices.ContainsFunc(n.Modifiers(), func(modifier *Node) bool { return slices.Contains(labels, modifier.Label()) })
}

// Annotations returns the labels of a declaration's annotations.
func (n *Node) Annotations() []string {
	var labels []string
	for _, modifier := range n.Modifiers() {
		if modifier.Text == "" {
			labels = append(labels, modifier.Label())
		}
	}
	return labels
}

// NameNode returns the leaf that names what a node declares, calls, creates or refers to, or nil.
func (n *Node) NameNode() *Node {
	switch {
	case n == nil:
		return nil
	case n.Is("identifier", "type_identifier"):
		return n
	case n.Is("generic_type", "import_declaration", "catch_type"):
		return n.Items()[0].NameNode()
	case n.Is("scoped_type_identifier", "method_reference", "spread_parameter"):
		return n.Children[len(n.Children)-1].NameNode()
	case n.Is("object_creation_expression"):
		return n.Child("type").NameNode()
	}
	for _, field := range []string{"name", "declarator", "field"} {
		if child := n.Child(field); child != nil {
			return child.NameNode()
		}
	}
	return nil
}

// Name returns the text of NameNode, or "".
func (n *Node) Name() string {
	if name := n.NameNode(); name != nil {
		return name.Text
	}
	return ""
}

// IsType reports whether the node declares a type.
func (n *Node) IsType() bool { return n.isIn(typeGroup) }

// IsMethod reports whether the node declares a method or a constructor.
func (n *Node) IsMethod() bool { return n.isIn(methodGroup) }

// IsMember reports whether the node is a type or stands directly in one.
func (n *Node) IsMember() bool { return n.isIn(typeGroup | methodGroup | otherMemberGroup) }

// IsStatement reports whether the node is a statement other than a block.
func (n *Node) IsStatement() bool { return n.isIn(statementGroup) }

// IsStatementOrMember reports whether the node is a statement other than a block, or a member.
func (n *Node) IsStatementOrMember() bool { return n.IsStatement() || n.IsMember() }

// IsNestedStatement reports whether the node is a statement or block that stands
// directly in another statement, as the body of an "if" does.
func (n *Node) IsNestedStatement() bool {
	return n.Parent.IsStatement() && (n.IsStatement() || n.IsBlock())
}

// IsBlock reports whether the node's children are a sequence of statements or members.
func (n *Node) IsBlock() bool { return n.isIn(blockGroup) }

// IsClassBody reports whether the node is the braces of a type, named or not, with all between them.
func (n *Node) IsClassBody() bool { return n.isIn(classBodyGroup) }

// Member returns the member at or around n, or nil.
func (n *Node) Member() *Node { return n.Enclosing((*Node).IsMember) }

// Class returns the type around n, or nil. An anonymous one is its "new" expression.
func (n *Node) Class() *Node {
	if n == nil {
		return nil
	}
	body := n.Parent.Enclosing((*Node).IsClassBody)
	if body == nil {
		return nil
	}
	return body.Parent
}

// Members returns what a type declares directly.
func (n *Node) Members() []*Node {
	var members []*Node
	n.Walk(func(below *Node) bool {
		if below != n && below.IsMember() {
			members = append(members, below)
			return false
		}
		return below == n || strings.Contains(below.Kind, "_body")
	})
	return members
}

// Exits reports whether a statement always ends in a jump.
func (n *Node) Exits() bool {
	return n.alwaysEndsIn(func(last *Node) bool {
		return last.Is("return_statement", "throw_statement", "break_statement", "continue_statement", "yield_statement")
	})
}

// alwaysEndsIn reports whether every way through a statement's blocks and ifs ends in a statement that passes a test.
func (n *Node) alwaysEndsIn(test func(last *Node) bool) bool {
	switch {
	case n.Is("block"):
		return len(n.Children) > 2 && n.Children[len(n.Children)-2].alwaysEndsIn(test)
	case n.Is("if_statement"):
		return n.Child("consequence").alwaysEndsIn(test) && n.Child("alternative").alwaysEndsIn(test)
	}
	return n != nil && test(n)
}

// IsVariableName reports whether the node is an identifier that is spelled and placed as a variable's.
func (n *Node) IsVariableName() bool {
	if !n.Is("identifier") || Capitalised(n.Text) {
		return false
	}
	switch n.Parent.Kind {
	case "method_invocation", "method_declaration":
		return n.Field != "name"
	case "field_access":
		return n.Field != "field" || n.Parent.Children[0].Is("this")
	case "method_reference":
		return n.Index == 0
	case "scoped_identifier", "labeled_statement", "break_statement", "continue_statement":
		return false
	}
	return n.Field != "key"
}

// Capitalised reports whether a name starts as a type's or a constant's does.
func Capitalised(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}
