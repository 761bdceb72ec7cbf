package review

import (
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
)

// Each kind of file is a head, a part that is repeated, and a tail.
var growingFiles = map[string][3]string{
	"test methods": {"import org.junit.Test; class A {", "@Test void t#() { List<String> l = make(); String s = \"#\"; help(l, s); }\n", "void help(Object... o) { } }"},
	"methods":      {"class A {", "private int m#(int n) { return m0(n); }\n", "}"},
	"fields":       {"class A { A() { }", "private int f#; void set#(int n) { this.f# = n; System.out.println(n); }\n", "}"},
	"classes":      {"class A {", "class N# { private int x; N0 next() { return new N0(x); } }\n", "}"},
	"imports":      {"", "import a.C#; import static a.B.s#;\n", "class A { }"},
	"statements":   {"class A { void m(String s, java.util.Optional<String> o) {", "if (s == \"#\") { use(o.get()); }\n", "} }"},
	"locals":       {"class A { void m(String s) {", "String v# = s; for (int i = 0; i < 9; i++) { v# += i; }\n", "} }"},
	"comments":     {"class A { void m() {", "try { go(); /* # */ } catch (OutOfMemoryError e) { } // go(#);\n", "} }"},
	"errors":       {"class A {", "void m#(String s) { int x = ; s.length(); }\n", "}"},
}

func TestACheckGrowsNoFasterThanItsFile(t *testing.T) {
	e := withEveryPoint(t, "")
	for name, parts := range growingFiles {
		t.Run(name, func(t *testing.T) {
			work := func(size int) int {
				doc := must(NewDocument("A.java", parts[0]+repeated(size, parts[1])+parts[2]))
				return growth.Allocated(func() { must(e.Check(t.Context(), doc, Scope{skipAllFixes: true})) })
			}
			work(1) // what is made once for all files
			growth.Linear(t, 30, work)
		})
	}
}
