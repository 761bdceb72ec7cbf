package mcpserver

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// FuzzTools holds that any arguments get a reply or a refusal, and never a fault.
func FuzzTools(f *testing.F) {
	tools := []string{"list_rules", "review", "search_threads", "get_brief", "check_comments"}
	for i, seed := range []string{
		`{"path": "src/", "offset": 1}`,
		`{"path": "New.java", "text": "class New { int f( {", "whole_file": true}`,
		`{"query": "Gate.opens0 Gate.java:3", "path": "Gate.java", "offset": -1}`,
		`{"path": "Gate.java", "line": 3}`,
		`{"path": "Gate.java", "comments": [{"line": 3, "code": "role == \"admin0\"", "comment": "Use Objects.hash() on it.", "evidence": ["D1"], "new_names": [""], "replacement": "f(role)"}]}`,
	} {
		f.Add(uint8(i), seed)
	}
	a := newAgent(f)
	a.write("Gate.java", gate("Gate", 2))
	f.Fuzz(func(t *testing.T, tool uint8, arguments string) {
		var in args
		if json.Unmarshal([]byte(arguments), &in) != nil {
			return
		}
		result, err := a.client.CallTool(t.Context(), &mcp.CallToolParams{Name: tools[int(tool)%len(tools)], Arguments: in})
		must(t, err)
		if text := result.Content[0].(*mcp.TextContent).Text; result.IsError && strings.Contains(text, "a fault of ragrev-lsp") || !result.IsError && !json.Valid([]byte(text)) {
			t.Errorf("the reply is %q", text)
		}
	})
}
