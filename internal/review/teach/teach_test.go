package teach

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/ragrev/ragrev-lsp/internal/testenv/golden"
)

// Each section is an edit, whose sides a line "=>" parts. What is held is the rules, or the refusal, that come of it.
func TestEdits(t *testing.T) {
	golden.Run(t, "testdata/*.txtar", func(t *testing.T, edits []txtar.File) string {
		var out strings.Builder
		for _, edit := range edits {
			before, after, hasAfter := strings.Cut(string(edit.Data), "=>\n")
			var teacher Teacher
			if err := teacher.ShowPieces(before, map[bool]*string{true: &after}[hasAfter], nil); err != nil {
				t.Fatalf("%s: %v", edit.Name, err)
			}
			fmt.Fprintf(&out, "==== %s\n", edit.Name)
			proposals, err := teacher.Proposals()
			if err != nil {
				fmt.Fprintln(&out, err)
			}
			for _, p := range proposals {
				_, body, _ := strings.Cut(p.String(), "\n")
				out.WriteString(strings.NewReplacer("category: style\n", "", "\n-- ", "\n== ", "\n\n-- ", "\n== ", " --\n", "\n").Replace(body))
				if faults := p.Check(); len(faults) > 0 {
					t.Errorf("%s: %v", edit.Name, faults)
				}
			}
		}
		return out.String()
	})
}

// FuzzEdit holds that whatever rule comes of any two pieces of code passes its own examples.
func FuzzEdit(f *testing.F) {
	f.Add("Paths.get(dir, name)", "Path.of(dir, name)")
	f.Add("if (a) b();", "if (a) { b(); }")
	f.Add("class A { int n = 1; }", "class A { @B final int n = 1; }")
	f.Add("e.printStackTrace()", "")
	f.Fuzz(func(t *testing.T, before, after string) {
		var teacher Teacher
		_ = teacher.ShowPieces(before, &after, nil) // they need not be Java
		_ = teacher.ShowPieces(before, nil, nil)
		teacher.ShowFiles("A.java", before, after, nil)
		proposals, _ := teacher.Proposals()
		for _, p := range proposals {
			if faults := p.Check(); len(faults) > 0 || p.Sketch() == "" {
				t.Errorf("%s\nhas the faults %v", p, faults)
			}
		}
	})
}
