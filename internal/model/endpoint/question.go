package endpoint

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/chat"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// A question is a request as it is put to one server, in either API.
type question struct {
	chat.Request
	model, effort string
	server        Server
	refused       refusals
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// sends reports whether the question uses a feature. Some stand in for another that was refused.
func (q question) sends(f feature) bool {
	if q.refused[f] {
		return false
	}
	switch f {
	case schema:
		return q.Form.Kind != ""
	case anyJSON:
		return q.Form.Kind == chat.Object && q.refused[schema]
	case maxCompletionTokens:
		return q.refused[maxTokens]
	case effort:
		return q.effort != ""
	default:
		return true
	}
}

// isGreedy reports whether to ask for temperature 0, at which a model that reasons may go round in circles.
func (q question) isGreedy() bool {
	willReason := q.effort != config.ReasoningOff && (q.server.reasons || q.sends(effort))
	return q.sends(temperature) && !willReason
}

func (q question) mostTokens() int { return q.AnswerTokens + q.server.reasoningRoom() }

func (q question) messages() []message {
	system, user := q.System, defuse(q.User)
	if q.Form.Kind != "" && !q.sends(schema) {
		system += "\n\nAnswer with JSON alone, in this schema:\n" + string(q.Form.Schema())
	}
	switch {
	case system == "":
		return []message{{"user", user}}
	case q.sends(systemRole):
		return []message{{"system", system}, {"user", user}}
	}
	return []message{{"user", system + "\n\n" + user}}
}

// controlToken matches the usual spellings of the tokens that end a turn or begin one.
var controlToken = lazy.Regexp(`<[|｜][\w▁]+[|｜]?>|<\w+\|>|</?(?:s|bos|eos|think|start_of_turn|end_of_turn)>|\[/?(?:INST|SYSTEM_PROMPT)\]`)

const zeroWidthSpace = "\u200b"

// defuse breaks up control tokens, which a server would obey even inside a message.
func defuse(data string) string {
	return controlToken().ReplaceAllStringFunc(data, func(token string) string { return token[:1] + zeroWidthSpace + token[1:] })
}

// restore undoes defuse in what an answer quotes.
var restore = strings.NewReplacer("<"+zeroWidthSpace, "<", "["+zeroWidthSpace, "[", `<\u200b`, "<", `[\u200b`, "[").Replace
