package lesson

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/java/syntax"
	"github.com/ragrev/ragrev-lsp/internal/lesson/pattern"
)

// A project may have thousands of constants and helpers, each with a lesson.
func TestFewOfManyTargetsAreTriedAtANode(t *testing.T) {
	const targets, sites = 1500, 50
	var index TargetIndex[int]
	var body strings.Builder
	for i := range targets {
		constant := pattern.Run{{Kind: "string_literal", Text: fmt.Sprintf(`"key%d"`, i)}}
		helper := pattern.Run{{Kind: "method_invocation", Children: pattern.Run{{Kind: "identifier", Text: fmt.Sprint("call", i)}, {Hole: 1}}}}
		index.Add(Target{Shape: []pattern.Run{constant, helper}[i%2]}, i)
		if i < sites {
			fmt.Fprintf(&body, `call%d("key%[1]d");`, i)
		}
	}
	f, err := syntax.Parse("A.java", "class A { void m() {"+body.String()+"} }")
	if err != nil {
		t.Fatal(err)
	}
	tries, found := 0, 0
	index.Visit(f, nil, func(n *syntax.Node, i int) {
		if tries++; n.Name() == fmt.Sprint("call", i) || n.Text == fmt.Sprintf(`"key%d"`, i) {
			found++
		}
	})
	if found != sites || tries > sites*targets/50 {
		t.Errorf("%d tries found %d of %d sites", tries, found, sites)
	}
}
