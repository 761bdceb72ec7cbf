package rules

import (
	"fmt"
	"os"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

func TestWorkIsLinearInTheRules(t *testing.T) {
	growth.Linear(t, 10, func(n int) int {
		c := config.Checkout{Root: t.TempDir()}
		err := os.MkdirAll(c.Path(Dir), 0o755)
		for i := 0; i < n && err == nil; i++ {
			err = os.WriteFile(c.Path(fmt.Sprintf("%s/r%d.rule", Dir, i)), fmt.Appendf(nil, "say: No.\nmatch: $1.old%d($2)\nfix: $1.new%[1]d($2)\n", i), 0o644)
		}
		return growth.Allocated(func() {
			if sound, faults := Load(c); err != nil || len(sound) != n {
				t.Errorf("%d of %d rules are read: %v %v", len(sound), n, err, faults)
			}
		})
	})
}
