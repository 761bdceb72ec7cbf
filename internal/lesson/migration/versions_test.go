package migration

import (
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/diff"
)

// FuzzChangedLines holds that skipping the start which two versions share changes nothing.
func FuzzChangedLines(f *testing.F) {
	head := strings.Repeat("import a.B;\n  a();\n", 20)
	f.Add(head+"b();\n}\n", head+"a();\n c(B::d);\n}")
	f.Add(head, head+head)
	f.Add("", "a")
	f.Fuzz(func(t *testing.T, old, updated string) {
		var got, want [][]line
		for before, after := range changedLines(old, updated) {
			got = append(got, before, after)
		}
		for _, d := range diff.Lines(old, updated) {
			want = append(want, splitLines(old, 0).code(d.Old, d.OldEnd), splitLines(updated, 0).code(d.New, d.NewEnd))
		}
		if !slices.EqualFunc(got, want, func(a, b []line) bool {
			return slices.EqualFunc(a, b, func(x, y line) bool { return x.Span == y.Span })
		}) {
			t.Errorf("the lines are %v, want %v", got, want)
		}
	})
}
