package teach

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
)

func TestWorkIsLinearInTheEdits(t *testing.T) {
	for name, c := range map[string]struct {
		// around has a place for the parts, which have one for their number and one for what is edited.
		around, part, before, after string
		usual                       int
	}{
		"one edit in many methods": {"class A {\n%s}\n", "  Object m%d(String s) {\n    return %s(s);\n  }\n", "Paths.get", "Path.of", 20},
		"different edits":          {"class A {\n%s}\n", "  Object m%d(String s) {\n    return %s.read%[1]d(s);\n  }\n", "Old", "New", 2},
	} {
		t.Run(name, func(t *testing.T) {
			growth.Linear(t, c.usual, func(n int) int {
				file := func(edited string) string {
					var parts strings.Builder
					for i := range n {
						fmt.Fprintf(&parts, c.part, i, edited)
					}
					return fmt.Sprintf(c.around, &parts)
				}
				var teacher Teacher
				work := growth.Allocated(func() { teacher.ShowFiles("A.java", file(c.before), file(c.after), nil) })
				proposals, err := teacher.Proposals()
				if err != nil || len(proposals)*len(proposals[0].Places) != n {
					t.Fatalf("%d edits give %d rules: %v", n, len(proposals), err)
				}
				return work
			})
		})
	}
}
