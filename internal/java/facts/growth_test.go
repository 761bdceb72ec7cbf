package facts

import (
	"strconv"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
)

// A question that is asked at each of many sites must not read, for each, all that they have in common.
func TestAnswersGrowNoFasterThanTheirFile(t *testing.T) {
	const class, method = "class A { A(int n) { } … }", "class A { void m(String s) { … } }"
	for _, c := range []struct {
		fact               Fact
		kind, file, repeat string
	}{
		{Fact{Self, "instance"}, "method_declaration", class, "void m#() { m0(); }"},
		{Fact{Self, "settled"}, "field_declaration", class, "int f#;"},
		{Fact{Self, "assigned"}, "field_declaration", class, "int f#; void m#() { f# = 1; }"},
		{Fact{Self, "dictated"}, "constructor_declaration", class, "A(T# t) { }"},
		{Fact{Class, "logs"}, "method_declaration", class, "void m#() { }"},
		{Fact{Self, "libraries"}, "import_declaration", "… class A { }", "import a.C#;"},
		{Fact{Self, "confirmed"}, "binary_expression", method, `use(s == "#", s.equals(#));`},
		{Fact{Self, "explained"}, "catch_formal_parameter", method, "try { /* # */ } catch (OutOfMemoryError e) { }"},
	} {
		t.Run(c.fact.Question, func(t *testing.T) {
			work := func(size int) int {
				var parts strings.Builder
				for i := range size {
					parts.WriteString(strings.ReplaceAll(c.repeat, "#", strconv.Itoa(i)) + "\n")
				}
				f, err := syntax.Parse("A.java", strings.Replace(c.file, "…", parts.String(), 1))
				if err != nil {
					t.Fatal(err)
				}
				return growth.Allocated(func() {
					f.Root.Walk(func(n node) bool {
						if n.Kind == c.kind {
							Site{File: f, Node: n}.Answer(c.fact)
						}
						return true
					})
				})
			}
			work(1) // which loads the JDK's table
			growth.Linear(t, 40, work)
		})
	}
}
