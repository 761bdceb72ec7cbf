package config

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
)

func TestNoPatternIsPassedOverThatMatches(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	join := func(parts ...string) string {
		all := make([]string, 1+r.IntN(3))
		for i := range all {
			all[i] = parts[r.IntN(len(parts))]
		}
		return strings.Join(all, "/")
	}
	for range 3000 {
		pattern, path := join("a", "b", "", ".", "*", "**", "a*", "?", "{a/b/c,b}", "[a/b/c]"), join("a", "b", "c", "ab")
		if anyOf([]string{pattern})(path) != match(pattern, path) {
			t.Errorf("%q and %q", pattern, path)
		}
	}
}

func TestExcludingEachFileByNameIsLinear(t *testing.T) {
	growth.Linear(t, 100, func(size int) int {
		var team Team
		for i := range size {
			team.Exclude = append(team.Exclude, fmt.Sprintf("src/main/java/com/example/legacy/C%d.java", i))
		}
		return growth.Allocated(func() {
			covers := team.Coverage()
			for _, path := range team.Exclude {
				if covers(path) {
					t.Error(path)
				}
			}
		})
	})
}
