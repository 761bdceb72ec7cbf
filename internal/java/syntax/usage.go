package syntax

import (
	"index/suffixarray"
	"slices"
	"sort"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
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

// tokensPerWord is about how many tokens a file has for each distinct word.
const tokensPerWord = 12

// positionsOf returns the positions of a word, or of a literal with its quotes, among the tokens.
func (f *File) positionsOf(word string) []int {
	if f.LookEverywhere(); f.positions == nil {
		f.positions = make(map[string][]int, len(f.code())/tokensPerWord)
		for i, t := range f.tokens {
			if t.Kind == lex.Word || t.Kind == lex.String {
				f.positions[t.Text] = append(f.positions[t.Text], i)
			}
		}
	}
	return f.positions[word]
}

// code returns the file's tokens, without its comments.
func (f *File) code() []lex.Token {
	if f.tokens == nil && f.everyToken == nil {
		f.tokens = lex.Code(f.Source)
	} else if f.tokens == nil {
		f.tokens = slices.DeleteFunc(slices.Clone(f.everyToken), func(t lex.Token) bool { return t.Kind == lex.Comment })
	}
	return f.tokens
}

// positionsIn returns those of a word's positions that are in a span.
func (f *File) positionsIn(span text.Span, word string) []int {
	var all []int
	f.Reach(func() { all = f.positionsOf(word) })
	all = all[sort.Search(len(all), func(i int) bool { return f.tokens[all[i]].Start >= span.Start }):]
	return all[:sort.Search(len(all), func(i int) bool { return f.tokens[all[i]].Start >= span.End })]
}

// hasPosition reports whether one of a word's positions passes the test that a question names.
func (f *File) hasPosition(question, word string, test func(int) bool) bool {
	type key struct{ question, word string }
	return Remember(f, key{question, word}, func() bool { return slices.ContainsFunc(f.positionsOf(word), test) })
}

// Count returns how often a word occurs in the file's code.
func (f *File) Count(word string) int { return len(f.positionsOf(word)) }

// Mentions returns how often a word occurs anywhere in the file, its comments and strings included.
func (f *File) Mentions(word string) int {
	f.LookEverywhere()
	type key struct{ isUpper bool } // most words of comments are in lower case, and most that are asked about are not
	startsUpper := func(s string) bool { return s != "" && 'A' <= s[0] && s[0] <= 'Z' }
	asked := key{startsUpper(word)}
	return Remember(f, asked, func() map[string]int {
		counts, start := map[string]int{}, 0
		for i := range len(f.Source) + 1 {
			if i < len(f.Source) && lex.IsWordByte(f.Source[i]) {
				continue
			}
			if start < i && startsUpper(f.Source[start:]) == asked.isUpper {
				counts[f.Source[start:i]]++
			}
			start = i + 1
		}
		return counts
	})[word]
}

// Repeats returns how often a string literal, with its quotes, occurs in the file's code.
func (f *File) Repeats(literal string) int {
	if !strings.HasPrefix(literal, `"`) && !strings.HasPrefix(literal, "'") {
		return 0
	}
	return f.Count(literal)
}

// plainSearches is how many searches of a source cost as much as an index of it.
const plainSearches = 200

// Contains reports whether the source has some text. It can be asked of each of a file's members.
func (f *File) Contains(part string) bool {
	if index := f.textIndex(); index != nil && part != "" {
		return len(index.Lookup([]byte(part), 1)) > 0
	}
	return strings.Contains(f.Source, part)
}

// ContainsOnce is Contains in just one place.
func (f *File) ContainsOnce(part string) bool {
	if index := f.textIndex(); index != nil {
		return len(index.Lookup([]byte(part), 2)) == 1
	}
	return strings.Count(f.Source, part) == 1
}

// textIndex is nil for the first searches.
func (f *File) textIndex() *suffixarray.Index {
	f.LookEverywhere()
	if f.searches++; f.searches <= plainSearches {
		return nil
	}
	type key struct{}
	return Remember(f, key{}, func() *suffixarray.Index { return suffixarray.New([]byte(f.Source)) })
}

// HasString reports whether the file has a word as a whole string literal, as reflection would need it.
func (f *File) HasString(word string) bool { return f.Contains(`"` + word + `"`) }

// HasDropped reports whether the change under review took away a use of a name.
func (f *File) HasDropped(name string) bool { return f.Dropped != nil && f.Dropped(name) }

// UsesUnqualified reports whether the file has a name anywhere without a qualifier.
func (f *File) UsesUnqualified(name string) bool {
	return f.hasPosition("unqualified", name, func(i int) bool { return !f.isQualifiedAt(i) })
}

// IsUsedWithNull reports whether the file compares anything of this name with null, or sets it to null.
func (f *File) IsUsedWithNull(name string) bool {
	return f.hasPosition("null", name, func(i int) bool {
		return f.token(i+2) == "null" && strings.HasSuffix(f.token(i+1), "=") || f.token(i-2) == "null" && strings.HasSuffix(f.token(i-1), "=")
	})
}

// IsResource reports whether the file opens something of this type in a try-with-resources.
func (f *File) IsResource(typeName string) bool {
	return f.hasPosition("resource", typeName, func(i int) bool {
		return f.token(i-2) == "try" || f.token(i-3) == "try" && f.token(i-1) == "final"
	})
}

func (f *File) token(i int) string {
	if i < 0 || i >= len(f.tokens) {
		return ""
	}
	return f.tokens[i].Text
}

func (f *File) isQualifiedAt(i int) bool { return f.token(i-1) == "." || f.token(i-1) == "::" }

// Usage returns what the file does with a variable.
func (f *File) Usage(v *Variable) *Usage {
	if f.Look(v.Scope); v.Kind == Field {
		f.LookEverywhere()
	}
	if v.usage != nil {
		return v.usage
	}
	var own, qualified tally
	for _, i := range f.positionsIn(v.Scope, v.Name.Text) {
		f.steps++
		if at := f.tokens[i].Start; at != v.Name.Start && !f.isQualifiedAt(i) && f.meantBy(v.Name.Text, at) == v {
			f.count(i, &own)
		}
	}
	if v.Kind == Field {
		qualified = f.qualifiedUses(v.Name.Text)
	}
	v.usage = &Usage{f.assignment(v, own.writes, qualified.writes), own.Reads + qualified.Reads, own.Closed || qualified.Closed, own.Escapes || qualified.Escapes}
	return v.usage
}

// A tally is some uses of a name. An update is twice among its writes, which are offsets in order.
type tally struct {
	Usage
	writes []int
}

// qualifiedUses returns the uses that could be of any field of a name.
func (f *File) qualifiedUses(name string) tally {
	type key string
	return Remember(f, key(name), func() (all tally) {
		for _, i := range f.positionsOf(name) {
			if f.steps++; f.isQualifiedAt(i) {
				f.count(i, &all)
			}
		}
		return all
	})
}

// count adds the use at a position to a tally.
func (f *File) count(i int, t *tally) {
	at, before, isQualified := f.tokens[i].Start, f.token(i-1), f.isQualifiedAt(i)
	if isQualified {
		before = f.token(i - 3)
	}
	switch after := f.token(i + 1); {
	case after == "(", after == "=" && !isQualified && f.declaresAt(i):
	case after == "=":
		t.writes = append(t.writes, at)
	case f.updatesAt(i, before):
		t.writes = append(t.writes, at, at)
		t.Reads++
	default:
		t.Reads++
		callsClose := (after == "." || after == "::") && f.token(i+2) == "close"
		isResource := before == "(" && f.token(i-2) == "try"
		t.Closed = t.Closed || callsClose || isResource
		if after != "." && !t.Escapes {
			t.Escapes = before == "return" || before == "=" || f.inCreation(i)
		}
	}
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
	isShifted := false
	if after == "<" || after == ">" {
		shift := after + f.token(i+2) + f.token(i+3)
		isShifted = strings.HasPrefix(shift, "<<=") || strings.HasPrefix(shift, ">>=") || shift == ">>>="
	}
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

func (f *File) assignment(v *Variable, unqualified, qualified []int) Assignment {
	class, writes := v.Declaration.Class(), len(unqualified)+len(qualified)
	given := v.Value != nil || v.Kind == Parameter || !v.Declaration.Is("local_variable_declaration", "field_declaration")
	switch {
	case v.Declaration.Has("final"):
		return Once
	case v.Kind == Field && (v.Declaration.Has("volatile", "@Setter") || class.Has(assigningAnnotations...) && !v.Declaration.Has("static")):
		return Again
	case writes == 0 && given:
		return Once
	case writes == 0:
		return Never
	case given || v.Kind != Field || v.Declaration.Has("static"):
		return Again
	}
	// Each constructor must set it exactly once, and nothing else may.
	set := 0
	for _, m := range f.MembersOfKind(class, "constructor_declaration") {
		in := func(offsets []int) int { return sort.SearchInts(offsets, m.End+1) - sort.SearchInts(offsets, m.Start) }
		switch within := in(unqualified) + in(qualified); {
		case within == 1:
			set++
		case within > 1:
			return Again
		}
	}
	if set == writes {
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
				return !f.ImportsName(below.Name())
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
	isInner := func(m *Node) bool { return m != n && !m.Has("static") }
	for class := n.Class(); class != nil; class = class.Class() {
		if slices.Contains(Tokens(class.Child("type_parameters")), name) || slices.ContainsFunc(f.MembersNamed(class, "class_declaration", name), isInner) {
			return true
		}
	}
	return false
}
