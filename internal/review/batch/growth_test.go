package batch

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

func TestFixingAFileCostsLinearWork(t *testing.T) {
	j := jobTaught(t, "")
	j.Scope.MinConfidence = nil
	for name, c := range map[string]struct {
		file, each string
		usual      int
	}{
		"statements": {"class A { int f(String s) { int n = 0;\n%s return n; } }", `if (s == "#") { n += #; }`, 12},
		"locals":     {"import java.util.*; class A { void f() {\n%s } }", `List<String> list# = new ArrayList(); System.out.println(list#);`, 12},
		"cases":      {"class A { boolean f(int n, String s) { switch (n) {\n%s default: return false; } } }", `case #: return s.length() == 0;`, 12},
		"methods":    {"class A {\n%s }", `boolean is#(java.util.List<String> all) { return all.size() == 0; }`, 12},
		"imports":    {"%s class A { }", `import a.Unused#x;`, 120},
	} {
		t.Run(name, func(t *testing.T) {
			growth.Linear(t, c.usual, func(size int) int {
				var code strings.Builder
				for i := range size {
					fmt.Fprintln(&code, strings.ReplaceAll(c.each, "#", fmt.Sprint(i)))
				}
				s := must(j.parse(workspace.File{Path: "A.java", Named: true}, fmt.Appendf(nil, c.file, &code), nil))
				return growth.Allocated(func() {
					if fixed := must(j.fix(t.Context(), s)); fixed.Fixes != size {
						t.Errorf("%d of %d were fixed", fixed.Fixes, size)
					}
				})
			})
		})
	}
}

func TestFixingManyFilesCostsLinearWork(t *testing.T) {
	growth.Linear(t, 40, func(size int) int {
		j := newJob(t)
		for i := range size {
			j.add(t, fmt.Sprintf("C%d.java", i), fmt.Sprintf("class C%d { }", i))
		}
		must(0, j.Engine.ReadProject(t.Context(), workspace.TreeOf(j.Files), progress.Discard))
		return growth.Allocated(func() {
			changes := must(j.planInOrder(t.Context(), func(_ context.Context, s *Source) Change {
				fixed := bytes.Replace(s.Data, []byte("{"), []byte("{ int n;"), 1)
				return Change{File: s.File, Fixed: Fixed{Old: s.Data, New: fixed}, disk: Fixed{Old: s.Data, New: fixed}}
			}))
			if must(0, j.Apply(t.Context(), changes, false)); len(changes) != size {
				t.Errorf("%d of %d were fixed", len(changes), size)
			}
		})
	})
}
