package index

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/thread"
)

func memberKey(qualifiedName string) string { return "member " + qualifiedName }

func appendRows(rows []row, t *thread.Thread) []row {
	if strings.Contains(t.Member, ".") {
		rows = append(rows, row{hashOf(memberKey(t.Member)), t.ID})
	}
	return rows
}

// OnMember returns the newest threads on members of this qualified name.
func (x *Index) OnMember(qualifiedName string) []int64 { return x.table.find(memberKey(qualifiedName)) }
