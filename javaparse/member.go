package javaparse

import (
	"slices"
	"sort"
	"strings"
)

// MemberKind says what a member declares.
type MemberKind string

// The kinds of member.
const (
	Method      MemberKind = "method"
	Constructor MemberKind = "constructor"
	Initializer MemberKind = "initializer"
	Field       MemberKind = "field"  // also an enum constant
	Type        MemberKind = "type"   // a class, interface, enum, record or annotation
	Import      MemberKind = "import" // also the package declaration
)

var memberKinds = map[string]MemberKind{
	"method_declaration":                  Method,
	"annotation_type_element_declaration": Method,
	"constructor_declaration":             Constructor,
	"compact_constructor_declaration":     Constructor,
	"static_initializer":                  Initializer,
	"field_declaration":                   Field,
	"constant_declaration":                Field,
	"enum_constant":                       Field,
	"class_declaration":                   Type,
	"interface_declaration":               Type,
	"enum_declaration":                    Type,
	"record_declaration":                  Type,
	"annotation_type_declaration":         Type,
	"import_declaration":                  Import,
	"module_import_declaration":           Import,
	"package_declaration":                 Import,
}

// A Member is a declaration that can be reviewed by itself. A lambda belongs
// to the member that it is written in.
type Member struct {
	// Span covers the declaration with its annotations. For a type it is the
	// header alone, up to and with the opening brace.
	Span
	Kind MemberKind
	// Name is empty for an initializer and an import.
	Name string
	// Doc is the comment just above the declaration; without one, it is empty and at Start.
	Doc Span
	// Parent is the enclosing member, or nil.
	Parent *Member
	Node   *Node
}

// IsMethod reports whether the member is a method, a constructor or an initializer.
func (m *Member) IsMethod() bool {
	return m.Kind == Method || m.Kind == Constructor || m.Kind == Initializer
}

// QualifiedName returns the member's name after those of the members around it.
func (m *Member) QualifiedName() string {
	if m.Parent == nil {
		return m.Name
	}
	return strings.Trim(m.Parent.QualifiedName()+"."+m.Name, ".")
}

// Statements returns the member's statements, nested ones too, in source
// order. Of a statement that has a body, such as a loop, it gives the header.
func (m *Member) Statements() []Span {
	var spans []Span
	m.Node.Walk(func(n *Node) bool {
		if n != m.Node && memberKind(n) != "" {
			return false
		}
		if isStatement(n) {
			spans = append(spans, header(n))
		}
		return true
	})
	return spans
}

// MemberAt returns the innermost member that holds offset in its span or its
// comment, or nil. The offset just past a member counts, as a cursor there does.
func (f *File) MemberAt(offset int) *Member {
	// The last member whose comment starts by then is at the offset, or is inside any that is.
	i := sort.Search(len(f.Members), func(i int) bool { return f.Members[i].Doc.Start > offset })
	if i == 0 {
		return nil
	}
	m := f.Members[i-1]
	for m != nil && offset > m.End {
		m = m.Parent
	}
	return m
}

func isStatement(n *Node) bool {
	switch n.Kind {
	case "local_variable_declaration":
		return n.Field != "init"
	case "explicit_constructor_invocation", "catch_clause", "switch_expression":
		return true
	case "labeled_statement":
		return false
	}
	return strings.HasSuffix(n.Kind, "_statement")
}

func header(n *Node) Span {
	for i, child := range n.Children {
		if i > 0 && (child.Field == "body" || child.Field == "consequence") {
			return Span{n.Start, n.Children[i-1].End}
		}
	}
	return n.Span
}

func memberKind(n *Node) MemberKind {
	if n.Kind == "block" && n.Parent != nil && (n.Parent.Kind == "class_body" || n.Parent.Kind == "enum_body_declarations") {
		return Initializer
	}
	return memberKinds[n.Kind]
}

func (f *File) collect(n *Node, parent *Member) {
	// In a compact source file, what the grammar calls a local variable is a field at the top.
	isCompact := n == f.Root && slices.ContainsFunc(n.Children, func(child *Node) bool { return child.Kind == "method_declaration" })
	for i, child := range n.Children {
		if len(child.Children) == 0 {
			continue
		}
		around, kind := parent, memberKind(child)
		if isCompact && child.Kind == "local_variable_declaration" {
			kind = Field
		}
		if kind != "" {
			around = f.newMember(child, kind, n.Children[:i])
			around.Parent = parent
			f.Members = append(f.Members, around)
		}
		f.collect(child, around)
	}
}

func (f *File) newMember(n *Node, kind MemberKind, before []*Node) *Member {
	m := &Member{Span: n.Span, Kind: kind, Node: n, Doc: Span{n.Start, n.Start}}
	name := n.Child("name")
	if name == nil {
		name = n.Child("declarator").Child("name")
	}
	if name != nil {
		m.Name = f.Text(name.Span)
	}
	if body := n.Child("body"); kind == Type && body != nil {
		m.End = min(body.Start+1, n.End)
	}
	// A comment after code on its line belongs to that code, and one above an
	// import is the file's licence.
	for i := len(before) - 1; kind != Import && i >= 0 && before[i].IsComment() && f.startsLine(before[i].Start); i-- {
		if m.Doc.Start == m.Doc.End {
			m.Doc.End = before[i].End
		}
		if m.Doc.Start = before[i].Start; before[i].Kind == "block_comment" {
			break
		}
	}
	return m
}

func (f *File) startsLine(offset int) bool {
	before := strings.TrimRight(f.Source[:offset], " \t")
	return before == "" || strings.ContainsAny(before[len(before)-1:], "\r\n")
}
