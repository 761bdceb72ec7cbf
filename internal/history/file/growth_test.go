package file

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/testenv/growth"
)

func TestWorkIsLinearInTheRecords(t *testing.T) {
	for name, c := range map[string]struct{ head, record, tail string }{
		"CSV":        {"comment,code,date\n", "Rename item %d please.,int n() { return %[1]d; },2024-01-02\n", ""},
		"JSON Lines": {"", `{"comment": "Rename item %d please.", "code": "int n() { return %[1]d; }"}` + "\n", ""},
		"JSON":       {"[", `{"comment": "Rename item %d please.", "code": "int n() { return %[1]d; }"},`, "{}]"},
	} {
		t.Run(name, func(t *testing.T) {
			growth.Linear(t, 50, func(n int) int {
				var records strings.Builder
				for i := range n {
					fmt.Fprintf(&records, c.record, i)
				}
				m := newMemory()
				work := growth.Allocated(func() { m.mustLearn(t, c.head+records.String()+c.tail) })
				if len(m.threads) != n {
					t.Fatalf("%d records give %d threads", n, len(m.threads))
				}
				return work
			})
		})
	}
}
