package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ragrev/ragrev-lsp/internal/java/lex"
)

// Usage is read from tokens rather than from the tree, so that it is the same
// for a file that was parsed only in part. A doubt counts as a use.

// Assignment says how often a variable gets a value.
type Assignment string

// The ways to be assigned.
const (
	// Once means that the variable could be final.
	Once  Assignment = "once"
	Again Assignment = "again"
	// Never is also a field that something outside the file must set.
	Never Assignment = "never"
)

// A Usage is what a file does with a variable.
type Usage struct {
	Assigned Assignment
	Reads    int
	// Closed is set if close() is called on it, and Escapes if it is returned,
	// stored, or given to a constructor.
	Closed, Escapes bool
}

// assigningAnnotations are the annotations on a class that generate assignments to its fields.
var assigningAnnotations = []string{"@Data", "@Setter", "@Builder", "@SuperBuilder", "@AllArgsConstructor", "@NoArgsConstructor"}

// positionsOf returns the positions of a word among the tokens.
func (f *File) positionsOf(word string) []int {
	if f.positions == nil {
		f.tokens, f.positions = lex.Code(f.Source), map[string][]int{}
		for i, t := range f.tokens {
			if t.Kind == lex.Word {
				f.positions[t.Text] = append(f.positions[t.Text], i)
			}
		}
	}
	return f.positions[word]
}

// Count returns how often a word occurs in the file's code.
func (f *File) Count(word string) int { return len(f.positionsOf(word)) }

// Mentions returns how often a word occurs anywhere in the file, its comments and strings included.
func (f *File) Mentions(word string) int {
	if f.mentions == nil {
		f.mentions = map[string]int{}
		isGap := func(r rune) bool {
			return r < utf8.RuneSelf && r != '_' && r != '$' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
		}
		for found := range strings.FieldsFuncSeq(f.Source, isGap) {
			f.mentions[found]++
		}
	}
	return f.mentions[word]
}

// Repeats returns how often a string literal, with its quotes, occurs in the file's code.
func (f *File) Repeats(literal string) int {
	if f.literals == nil {
		f.literals = map[string]int{}
		f.positionsOf("") // reads the tokens
		for _, t := range f.tokens {
			if t.Kind == lex.String {
				f.literals[t.Text]++
			}
		}
	}
	return f.literals[literal]
}

// HasString reports whether the file has a word as a whole string literal, as reflection would need it.
func (f *File) HasString(word string) bool { return strings.Contains(f.Source, `"`+word+`"`) }

// HasDropped reports whether the change under review took away a use of a name.
func (f *File) HasDropped(name string) bool { return f.Dropped != nil && f.Dropped(name) }

// UsesUnqualified reports whether the file has a name anywhere without a qualifier.
func (f *File) UsesUnqualified(name string) bool {
	return slices.ContainsFunc(f.positionsOf(name), func(i int) bool { return f.token(i-1) != "." && f.token(i-1) != "::" })
}

// IsUsedWithNull reports whether the file compares anything of this name with null, or sets it to null.
func (f *File) IsUsedWithNull(name string) bool {
	return slices.ContainsFunc(f.positionsOf(name), func(i int) bool {
		return f.token(i+2) == "null" && strings.HasSuffix(f.token(i+1), "=") || f.token(i-2) == "null" && strings.HasSuffix(f.token(i-1), "=")
	})
}

// IsResource reports whether the file opens something of this type in a try-with-resources.
func (f *File) IsResource(typeName string) bool {
	return slices.ContainsFunc(f.positionsOf(typeName), func(i int) bool {
		return f.token(i-2) == "try" || f.token(i-3) == "try" && f.token(i-1) == "final"
	})
}

func (f *File) token(i int) string {
	if i < 0 || i >= len(f.tokens) {
		return ""
	}
	return f.tokens[i].Text
}

// Usage returns what the file does with a variable.
func (f *File) Usage(v *Variable) *Usage {
	if v.usage != nil {
		return v.usage
	}
	v.usage = &Usage{}
	var writes []int
	for _, i := range f.positionsOf(v.Name.Text) {
		at, qualified := f.tokens[i].Start, f.token(i-1) == "." || f.token(i-1) == "::"
		refersToIt := qualified && v.Kind == Field || !qualified && f.Lookup(v.Name.Text, at) == v
		if !refersToIt || at == v.Name.Start || f.token(i+1) == "(" {
			continue
		}
		before := f.token(i - 1)
		if qualified {
			before = f.token(i - 3)
		}
		switch after := f.token(i + 1); {
		case after == "=" && !qualified && f.declaresAt(i):
		case after == "=":
			writes = append(writes, at)
		case f.updatesAt(i, before):
			writes = append(writes, at, at)
			v.usage.Reads++
		default:
			v.usage.Reads++
			callsClose := (after == "." || after == "::") && f.token(i+2) == "close"
			isResource := before == "(" && f.token(i-2) == "try"
			v.usage.Closed = v.usage.Closed || callsClose || isResource
			if after != "." && !v.usage.Escapes {
				v.usage.Escapes = before == "return" || before == "=" || f.inCreation(i)
			}
		}
	}
	v.usage.Assigned = assignment(v, writes)
	return v.usage
}

// declaresAt reports whether a name follows a type, as a local's does in a body that was not parsed.
func (f *File) declaresAt(i int) bool {
	before := f.token(i - 1)
	followsName := i > 0 && f.tokens[i-1].Kind == lex.Word && !slices.Contains([]string{"else", "do", "return", "yield", "assert"}, before)
	return followsName || before == ">" || before == "]"
}

func (f *File) updatesAt(i int, before string) bool {
	after := f.token(i + 1)
	if slices.Contains([]string{"++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="}, after) {
		return true
	}
	shift := after + f.token(i+2) + f.token(i+3)
	isShifted := strings.HasPrefix(shift, "<<=") || strings.HasPrefix(shift, ">>=") || shift == ">>>="
	isPrefixed := (before == "++" || before == "--") && after != "." && after != "["
	return isShifted || isPrefixed
}

// inCreation reports whether a token is an argument of a "new".
func (f *File) inCreation(i int) bool {
	for depth := 0; i >= 0 && !strings.Contains(";{}", f.token(i)); i-- {
		switch f.token(i) {
		case ")":
			depth++
		case "(":
			depth--
			if depth < 0 {
				return f.token(i-2) == "new" || f.token(i-1) == ">"
			}
		}
	}
	return false
}

func assignment(v *Variable, writes []int) Assignment {
	class := v.Declaration.Class()
	given := v.Value != nil || v.Kind == Parameter || !v.Declaration.Is("local_variable_declaration", "field_declaration")
	switch {
	case v.Declaration.Has("final"):
		return Once
	case v.Kind == Field && (v.Declaration.Has("volatile", "@Setter") || class.Has(assigningAnnotations...) && !v.Declaration.Has("static")):
		return Again
	case len(writes) == 0 && given:
		return Once
	case len(writes) == 0:
		return Never
	case given || v.Kind != Field || v.Declaration.Has("static"):
		return Again
	}
	// Each constructor must set it exactly once, and nothing else may.
	set := 0
	for _, m := range class.Members() {
		if m.Kind != "constructor_declaration" {
			continue
		}
		switch within := slices.DeleteFunc(slices.Clone(writes), func(at int) bool { return at < m.Start || at > m.End }); {
		case len(within) == 1:
			set++
		case len(within) > 1:
			return Again
		}
	}
	if set == len(writes) {
		return Once
	}
	return Again
}

// UsesInstance reports whether a method or a nested class could need an
// instance of the class around it.
func (f *File) UsesInstance(n *Node) bool {
	inherits := n.Class().Child("superclass") != nil || n.Class().Child("interfaces") != nil
	return n.Find(func(below *Node) bool {
		switch {
		case below.Is("this", "super"):
			return n.IsMethod() || below.Index > 0
		case below.Is("method_invocation") && below.Child("object") == nil:
			callees := f.Callees(below)
			if len(callees) == 0 {
				return !slices.ContainsFunc(f.Imports(), func(i Import) bool { return i.Name() == below.Name() })
			}
			return slices.ContainsFunc(callees, func(m *Node) bool { return !m.Has("static") && !n.Contains(m.Span) })
		case below.Is("type_identifier"):
			return f.needsInstance(n, below.Text)
		case below.Is("identifier"):
			if v := f.Variable(below); v != nil {
				return v.Kind == Field && !v.Declaration.Has("static") && !n.Contains(v.Declaration.Span)
			}
			return below.IsVariableName() && inherits
		}
		return false
	}) != nil
}

// needsInstance reports whether a type's name is a parameter or an inner class of a class around n.
func (f *File) needsInstance(n *Node, name string) bool {
	for class := n.Class(); class != nil; class = class.Class() {
		if slices.Contains(Tokens(class.Child("type_parameters")), name) || slices.ContainsFunc(class.Members(), func(m *Node) bool {
			return m != n && m.Is("class_declaration") && m.Name() == name && !m.Has("static")
		}) {
			return true
		}
	}
	return false
}
