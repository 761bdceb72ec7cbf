package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// Ollama is asked through its own API. Through OpenAI's, a request cannot size the context,
// and one that is longer than the server's default, often 4,096 tokens, is cut in silence.

// ollamaTokens is the context that is asked for. A larger one can push a model out of a small GPU.
const ollamaTokens = 16384

// contextParameter matches the line of a Modelfile that sizes the context.
var contextParameter = lazy.Regexp(`(?m)^num_ctx\s+(\d+)`)

func (d *discovery) askOllama(ctx context.Context) {
	var program struct {
		Version string `json:"version"`
	}
	var tags struct {
		Models []struct{} `json:"models"`
	}
	if !d.fetch(ctx, d.native("/api/version"), nil, &program) || program.Version == "" {
		return
	}
	// Other programs have a version at that address too.
	if !d.fetch(ctx, d.native("/api/tags"), nil, &tags) || tags.Models == nil {
		return
	}
	// Unless it is told otherwise, it runs one request at a time, and the others' time runs out in its queue.
	d.found.Kind, d.found.Tokens, d.found.AtOnce = ollama, ollamaTokens, 1
	var model struct {
		Parameters   string         `json:"parameters"`
		Info         map[string]any `json:"model_info"`
		Capabilities []string       `json:"capabilities"`
		RemoteHost   string         `json:"remote_host"`
	}
	if d.settings.Model == "" || !d.fetch(ctx, d.native("/api/show"), map[string]string{"model": d.settings.Model}, &model) {
		d.found.unsettled = true // it may yet be pulled
		return
	}
	if match := contextParameter().FindStringSubmatch(model.Parameters); match != nil {
		tokens, _ := strconv.ParseInt(match[1], 10, 32)
		d.found.Tokens = max(int(tokens), ollamaTokens)
	}
	architecture, _ := model.Info["general.architecture"].(string)
	if trained, _ := model.Info[architecture+".context_length"].(float64); trained >= 1 {
		d.found.Tokens = int(min(trained, float64(d.found.Tokens)))
	}
	d.found.PassesTo = d.quote(model.RemoteHost, 200)
	d.found.reasons = slices.Contains(model.Capabilities, "thinking")
	d.found.neverReasons = len(model.Capabilities) > 0 && !d.found.reasons
	d.found.alwaysReasons = architecture == "gptoss" || architecture == "gpt-oss" // which takes a level, and ignores false
}

// ollamaBody returns the question as a request to /api/chat.
func (q question) ollamaBody() map[string]any {
	options := map[string]any{"num_ctx": q.server.Tokens, "num_predict": q.mostTokens()}
	if q.isGreedy() {
		options["temperature"] = 0
	}
	body := map[string]any{"model": q.model, "messages": q.messages(), "stream": false, "options": options, "truncate": false, "shift": false}
	if q.sends(schema) {
		body["format"] = q.Form.Schema()
	} else if q.sends(anyJSON) {
		body["format"] = "json"
	}
	switch {
	case !q.server.reasons || !q.sends(effort):
	case q.effort == config.ReasoningOff:
		body["think"] = false
	default:
		body["think"] = q.effort
	}
	return body
}

func parseOllamaReply(data []byte) (reply, bool) {
	var r struct {
		Message *struct {
			Content  string `json:"content"`
			Thinking string `json:"thinking"`
		} `json:"message"`
		Done         bool   `json:"done"`
		DoneReason   string `json:"done_reason"`
		PromptTokens int    `json:"prompt_eval_count"`
		AnswerTokens int    `json:"eval_count"`
	}
	if json.Unmarshal(data, &r) != nil || r.Message == nil {
		return reply{}, false
	}
	if !r.Done { // it stopped a model that kept repeating itself
		r.DoneReason = cmp.Or(r.DoneReason, finishLength)
	}
	return reply{content: r.Message.Content, reasoning: r.Message.Thinking, finish: r.DoneReason, promptTokens: r.PromptTokens, answerTokens: r.AnswerTokens}, true
}
