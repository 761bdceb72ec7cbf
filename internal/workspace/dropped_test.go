package workspace

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
)

func TestOnlyUsesAreDropped(t *testing.T) {
	for removed, want := range map[string]string{
		"return total > limit();":                    "limit total",
		"List<Order> all = load(kept);":              "List Order kept load",
		"boolean isOpen() { return isOpen(); }":      "",
		"int[] sizes = new Sizes().all; // not this": "Sizes all",
	} {
		old, lines := "class A {\n"+removed+"\nint kept;\n}\n", text.NewLines("class A {\nint kept;\n}\n")
		dropped := droppedNames(old, lines, hunksOf(old, lines))
		if got := strings.Join(slices.Sorted(maps.Keys(dropped)), " "); got != want {
			t.Errorf("%s drops %q, want %q", removed, got, want)
		}
	}
}
