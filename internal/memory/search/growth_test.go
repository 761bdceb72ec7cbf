package search

import (
	"slices"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
)

func TestWorkIsLinearInTheThreads(t *testing.T) {
	growth.Linear(t, 10, func(n int) int {
		return growth.Allocated(func() {
			if hits, _ := indexOf(slices.Repeat(shop, n)).Rank(Terms("Cart.total"), nil); len(hits) != 2*n {
				t.Errorf("%d copies give %d hits", n, len(hits))
			}
		})
	})
}
