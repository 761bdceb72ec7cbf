// Package afteredit is the hook that a coding agent runs after it has edited a file: each agent's
// forms of input and answer, and what a conversation has been told already. It knows nothing of flags.
package afteredit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/workspace"
)

// maxInput is the most bytes of an event, which may hold the edited file several times over.
const maxInput = 64 << 20

// An Event is one use of a tool by an agent.
type Event struct {
	// Conversation is empty if the agent does not name it.
	Conversation string
	// Dir is where the agent works, and is empty for the current folder.
	Dir string
	// Files are the Java files that the tool may have written, absolute or from the current folder.
	Files []string

	answer func(text string) any
}

// payload has the fields of all agents. It tells them apart, rather than an argument, since some also run the hooks that were set up for others.
type payload struct {
	Event   string          `json:"hook_event_name"`
	Session string          `json:"session_id"`
	Agent   string          `json:"agent_id"` // a subagent has the session of its parent, but not its context
	Cwd     string          `json:"cwd"`
	Tool    string          `json:"tool_name"`
	Input   any             `json:"tool_input"`
	Result  json.RawMessage `json:"tool_result"` // only Copilot's command line calls it that

	CursorConversation string   `json:"conversation_id"`
	CursorRoots        []string `json:"workspace_roots"`

	CopilotSession string `json:"sessionId"`
	CopilotTool    string `json:"toolName"`
	CopilotInput   any    `json:"toolArgs"`
}

// editTool matches the names of the tools that write. VS Code ignores a hook's matcher, and runs it after reading too.
var editTool = lazy.Regexp(`(?i)edit|write|create|replace|patch`)

// Read reads what Claude Code, Codex, Copilot, Cursor or Gemini CLI gives a hook.
func Read(r io.Reader) (*Event, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxInput+1))
	if err != nil {
		return nil, err
	} else if len(data) > maxInput {
		return nil, errors.New("the input is past the limit of 64 MiB")
	}
	var p payload
	if err := json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\ufeff")), &p); err != nil { // PowerShell adds the mark
		return nil, fmt.Errorf("the input is not an agent's JSON: %w", err)
	}
	e := &Event{Dir: p.Cwd}
	if session := cmp.Or(p.Session, p.CursorConversation, p.CopilotSession); session != "" {
		e.Conversation = session + " " + p.Agent
	}
	if e.Dir == "" && len(p.CursorRoots) > 0 {
		e.Dir = p.CursorRoots[0]
	}
	switch {
	case p.Event == "" && p.CopilotTool != "", p.Event == "PostToolUse" && p.Result != nil:
		e.answer = func(text string) any { return object{"additionalContext": text} }
	case p.Event == "postToolUse":
		e.answer = func(text string) any { return object{"additional_context": text} }
	case p.Event == "PostToolUse", p.Event == "AfterTool":
		e.answer = func(text string) any {
			return object{"hookSpecificOutput": object{"hookEventName": p.Event, "additionalContext": text}}
		}
	default:
		return nil, fmt.Errorf("the event is %q, not one that follows a tool and can answer; see `ragrev-lsp hook settings --help`", p.Event)
	}
	if !editTool().MatchString(p.Tool + p.CopilotTool) {
		return e, nil
	}
	for _, path := range append(pathsIn(p.Input), pathsIn(p.CopilotInput)...) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(e.Dir, path)
		}
		if workspace.IsJava(path) && !slices.Contains(e.Files, path) {
			e.Files = append(e.Files, path)
		}
	}
	return e, nil
}

type object = map[string]any

// patchHeader names a file in the input of apply_patch.
var patchHeader = lazy.Regexp(`(?m)^\*\*\* (?:Add File|Update File|Move to): (.*\S)`)

// pathsIn returns the files that a tool's arguments name. Those may be an object, its JSON as a string, or a patch.
func pathsIn(input any) (paths []string) {
	switch input := input.(type) {
	case string:
		var decoded object
		if json.Unmarshal([]byte(input), &decoded) == nil {
			return pathsIn(decoded)
		}
		for _, header := range patchHeader().FindAllStringSubmatch(input, -1) {
			paths = append(paths, header[1])
		}
	case []any:
		for _, item := range input {
			if path, ok := item.(string); ok {
				paths = append(paths, path)
			} else {
				paths = append(paths, pathsIn(item)...)
			}
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(input)) {
			switch key {
			case "file_path", "filePath", "path":
				paths = append(paths, pathsIn([]any{input[key]})...)
			case "command", "input", "patch", "files", "replacements":
				paths = append(paths, pathsIn(input[key])...)
			}
		}
	}
	return paths
}

// Answer writes text in the form in which the agent hands it to its model, beside the tool's result.
func (e *Event) Answer(w io.Writer, text string) error {
	return json.NewEncoder(w).Encode(e.answer(text))
}
