package vet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/java/jdk"
	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
)

func TestWorkIsLinearInTheNamesOfAComment(t *testing.T) {
	file, err := syntax.Parse("Cart.java", cart)
	if err != nil || !jdk.HasName("computeIfAbsent") {
		t.Fatal(err)
	}
	f := NewFile(file, nil)
	work := func(n int) int {
		var comment, proposed strings.Builder
		for i := range n {
			fmt.Fprintf(&comment, "`Part%d` ", i)
			fmt.Fprintf(&proposed, "Part%d ", i)
		}
		return growth.Allocated(func() {
			if name := f.UnknownName(comment.String()+"`computeIfAbsent`", []string{proposed.String()}, 0); name != "" {
				t.Errorf("%s is unknown", name)
			}
		})
	}
	work(1) // reads the JDK's table
	growth.Linear(t, 20, work)
}
