// Package facts answers general questions about a site in a Java file: what
// kind of node it is, its type, whether a variable is assigned again. It has
// no opinion on any answer; which of them matter to a lesson is learned.
package facts

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
)

// A Fact is a question about one subject. Its answer is a word, or "" where the question does not apply.
type Fact struct {
	// Subject is Self, another of the named subjects, "$" and the number of a
	// hole, or "." and the field of one of the site's children. Steps
	// to other nodes may follow, as in "$1/object/held".
	Subject  string `json:"subject"`
	Question string `json:"question"`
}

// The named subjects.
const (
	Self      = "site"
	Parent    = "parent"
	Call      = "call" // of which the site is, or is part of, an argument
	Statement = "statement"
	Caught    = "caught"   // the parameter of the catch around the site
	Function  = "function" // the lambda or the member around the site
	Member    = "member"
	Class     = "class"
	Path      = "path" // whose question is a word that its folders may have
)

// Access is the fact of who can see the declaration at a site.
var Access = Fact{Self, "access"}

// Used is the fact of whether the file refers to what a site declares.
var Used = Fact{Self, "used"}

// Test is the fact of whether a site is in test code.
var Test = Fact{Self, "test"}

// Namesake is the fact of whether a site calls or creates a class that only has the name of one of the JDK's.
var Namesake = Fact{Self, "namesake"}

// IsAnswerable reports whether there is such a question.
func (f Fact) IsAnswerable() bool {
	return f == Namesake || f.Subject == Path || questionNamed(f.Question) != nil
}

func (f Fact) String() string { return strings.TrimPrefix(f.Subject, ".") + "." + f.Question }

// IsOfPart reports whether a fact is about one of the site's holes or children.
func (f Fact) IsOfPart() bool { return f.Subject[0] == '$' || f.Subject[0] == '.' }

// IsAboutNeighbours reports whether a fact is about the statements beside a site.
func (f Fact) IsAboutNeighbours() bool { return isOneOf(f.Question, "exit", "next", "previous") }

// IsAboutOwnCode reports whether a fact is about the site's own code, rather than about where it stands.
func (f Fact) IsAboutOwnCode() bool {
	return (f.Subject == Self || f.IsOfPart()) && slices.Contains(aboutNodes, f.Question)
}

// A Site is a node at which a pattern matched, with what its holes matched there.
type Site struct {
	File  *syntax.File
	Node  *syntax.Node
	Holes [][]*syntax.Node
	// IsMirrored says that its operands are in the opposite order to the pattern's.
	IsMirrored bool
}

// Answer returns the value of a fact.
func (s Site) Answer(f Fact) string {
	if f.Subject == Path {
		return yesOrNo(strings.Contains(s.File.Path, f.Question) && slices.Contains(PathWords(s.File.Path), f.Question))
	}
	if f == Namesake {
		return yesOrNo(s.usesNamesake())
	}
	n, ask := s.Subject(f.Subject), questionNamed(f.Question)
	if n == nil || ask == nil {
		return ""
	}
	return ask(s.File, n)
}

// maxHoles is how many of a pattern's holes are asked about.
const maxHoles = 4

// aboutNodes is asked of the site and its parts, with the more informative questions first.
var aboutNodes = []string{
	"assigned", "closed", "escapes", "exits", "instance", "used", "fields", "nullable", "primitive", "variable", "resource", "kind", "declarer", "type", "typeword",
	"name", "value", "maker", "access", "static", "final", "overrides", "documented", "count", "style", "verb", "prose", "lines", "commented", "carried", "core", "callee",
}

var aboutContext = []struct {
	subject   string
	questions []string
}{
	{Self, []string{"role", "remark", "position", "loop", "within", "test", "exit", "next", "previous"}},
	{Parent, []string{"callee", "assigned", "primitive", "kind", "role", "type", "name", "value", "maker", "access", "static", "final"}},
	{Call, []string{"callee", "name", "typeword", "receiver", "count"}},
	{Statement, []string{"kind"}},
	{Caught, []string{"used", "ignored", "type"}},
	{Member, []string{"kind", "access", "static", "overrides", "documented", "type", "name"}},
	{Class, []string{"kind", "access", "final", "nested"}},
}

// Facts lists the facts that can be asked at a site.
func (s Site) Facts() []Fact {
	if s.Node.Kind == syntax.LineKind {
		return []Fact{{Self, "holds"}, Test}
	}
	subjects := []string{Self}
	for i := range min(len(s.Holes), maxHoles) {
		subjects = append(subjects, "$"+strconv.Itoa(i+1))
	}
	for _, child := range s.Node.Children {
		isHole := slices.ContainsFunc(s.Holes[:min(len(s.Holes), maxHoles)], func(hole []*syntax.Node) bool { return len(hole) == 1 && hole[0] == child })
		if child.Field != "" && !isHole && !slices.Contains([]string{"name", "type", "declarator"}, child.Field) {
			subjects = append(subjects, "."+child.Field)
		}
	}
	var all []Fact
	for _, subject := range subjects {
		for _, question := range aboutNodes {
			all = append(all, Fact{subject, question})
		}
	}
	for _, about := range aboutContext {
		for _, question := range about.questions {
			all = append(all, Fact{about.subject, question})
		}
	}
	return all
}

// Annotations returns the annotations that could change what a declaration at
// the site means: its own, its method's and its class's. Inside a body, only a variable has any.
func (s Site) Annotations() []string {
	n := s.declaration()
	if n == nil {
		var labels []string
		for _, part := range append(slices.Concat(s.Holes...), s.Node) {
			if v := s.File.Variable(part); v != nil {
				labels = append(labels, v.Declaration.Annotations()...)
			}
		}
		return labels
	}
	labels := n.Annotations()
	if !n.IsMember() {
		return append(labels, n.Member().Annotations()...)
	}
	return append(labels, n.Class().Annotations()...)
}

// InBody reports whether the site is in a statement, rather than in a declaration's header.
func (s Site) InBody() bool { return s.declaration() == nil }

func (s Site) declaration() *syntax.Node {
	if n := s.Node.Enclosing(func(n *syntax.Node) bool { return n.IsStatementOrMember() || n.Is("formal_parameter") }); !n.IsStatement() {
		return n
	}
	return nil
}

// PathWords returns the words of a path's folders.
func PathWords(name string) []string {
	return strings.FieldsFunc(path.Dir(name), func(r rune) bool { return strings.ContainsRune("/.-_", r) })
}

// IsTest reports whether a file is test code, by its path or its imports. So many guards ask this that it
// counts as no look at the file: whoever keeps answers for another text must compare it too.
func IsTest(f *syntax.File) bool {
	type key string
	return syntax.Remember(f, key(f.Path), func() (isTest bool) {
		f.Reach(func() { isTest = isTestPath(f.Path) || f.Count("junit")+f.Count("testng") > 0 })
		return isTest
	})
}

// IsTestCode is IsTest for a file that is not parsed.
func IsTestCode(path, source string) bool {
	return isTestPath(path) || strings.Contains(source, "junit.") || strings.Contains(source, "testng.")
}

func isTestPath(path string) bool {
	name := "/" + strings.TrimSuffix(path, ".java")
	has := func(part string) bool { return strings.Contains(name, part) }
	return slices.ContainsFunc([]string{"/test/", "/tests/", ".test/", "/javatests/"}, has) ||
		strings.HasSuffix(name, "Test") || strings.HasSuffix(name, "Tests")
}

// Compare orders facts by how much they are likely to tell: those of the site
// and its parts first, then by question.
func Compare(a, b Fact) int {
	rank := func(f Fact) int {
		i := slices.Index([]string{Parent, Call, Caught, Statement, Member, Class, Path}, f.Subject)
		if j := slices.Index(aboutNodes, f.Question); j >= 0 {
			return 100*i + j
		}
		return 100*i + len(aboutNodes)
	}
	return cmp.Or(rank(a)-rank(b), strings.Compare(b.Subject, a.Subject), strings.Compare(a.Question, b.Question))
}
