package syntax

import (
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
)

func TestVariablesThatShareANameCostNoMoreEach(t *testing.T) {
	for name, member := range map[string]string{
		"locals": "void m(int p) { int a = p; a++; use(a); }",
		"fields": "class N { int a; N() { this.a = 1; } int m(N n) { return a + n.a; } }",
		"blocks": "{ int p = 0; for (int a = p; a < 1; a++) { } use(p); }",
	} {
		t.Run(name, func(t *testing.T) {
			growth.Linear(t, 30, func(size int) int {
				f, err := Parse("A.java", "class A { int a, p;"+strings.Repeat(member, size)+"}")
				if err != nil {
					t.Fatal(err)
				}
				for _, n := range f.Identifiers("a") {
					if v := f.Variable(n); v != nil {
						f.Usage(v)
					}
				}
				return f.steps
			})
		})
	}
}

func TestManySearchesOfASourceGiveTheSameAnswers(t *testing.T) {
	f, err := Parse("A.java", `class A { String s = "name"; Runnable r = this::run; }`)
	if err != nil {
		t.Fatal(err)
	}
	for i := range plainSearches {
		if !f.HasString("name") || f.HasString("nam") || !f.Contains("::ru") || f.Contains("::new") {
			t.Fatalf("round %d has a wrong answer", i)
		}
	}
}
