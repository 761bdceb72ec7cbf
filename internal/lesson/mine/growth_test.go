package mine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/history/source"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
	st "github.com/ragrev/ragrev-lsp/internal/testenv/storetest"
)

func allocatedByMining(t *testing.T, h *minetest.History) int {
	s := h.Store(t, t.TempDir())
	return growth.Allocated(func() {
		learned, err := Learn(t.Context(), s, Options{})
		if st.Check(t, err); len(learned.Lessons) == 0 {
			t.Error("nothing was learned")
		}
	})
}

func TestMiningGrowsWithTheThreads(t *testing.T) {
	growth.Linear(t, 10, func(changes int) int { return allocatedByMining(t, minetest.Finals(t, changes)) })
}

func TestMiningGrowsWithAFileThatIsCommentedThroughout(t *testing.T) {
	growth.Linear(t, 6, func(methods int) int {
		var marked strings.Builder
		for i := range methods {
			fmt.Fprintf(&marked, "void step%d(Order order, Money price) {\n«»final »Money item = load();\nuse(item);\n}\n", i)
		}
		before, after := minetest.Versions(minetest.Class(marked.String()))
		h, file := &minetest.History{}, source.NewReviewedFile(before, &after)
		for _, change := range []string{"1", "2", "3"} {
			record := thread.Record{Key: change}
			for i := range methods {
				asked := thread.Thread{Key: fmt.Sprint(change, " ", i), Change: change, Path: "Shop.java", Comment: "This can be final."}
				st.Check(t, file.Attach(&asked, 3+4*i, 3+4*i))
				record.Threads = append(record.Threads, asked)
			}
			h.Records = append(h.Records, record)
		}
		return allocatedByMining(t, h)
	})
}
