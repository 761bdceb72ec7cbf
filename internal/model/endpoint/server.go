package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/base/chat"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// The kinds of server that are asked in their own way.
const (
	llamaCpp = "llama.cpp"
	lmStudio = "LM Studio"
	ollama   = "Ollama"
	vLLM     = "vLLM"
)

const (
	// defaultTokens and defaultAtOnce are assumed of a server that does not say.
	defaultTokens = 32768
	defaultAtOnce = 4
	// maxAtOnce bounds a server's own figure.
	maxAtOnce = 16
	// reasoningTokens is the room for reasoning where the context is large, or unknown.
	reasoningTokens = 16384
	// lmStudioTokens is the least context with which LM Studio loads a model on demand.
	lmStudioTokens = 4096
	probeTimeout   = 15 * time.Second
)

// A Server is what an endpoint says of itself and of the model. What it does not say is zero.
type Server struct {
	// Kind names the program.
	Kind string
	// Models are the names that it lists.
	Models []string
	// Tokens is the size of the context and AtOnce the number of slots, unless the settings give them.
	Tokens, AtOnce int
	// PassesTo is the address of another server that runs the model for this one.
	PassesTo string

	reasons, neverReasons, alwaysReasons bool
	// unsettled is set if the server may say more later, as when it has loaded the model.
	unsettled bool
}

// Server asks the endpoint about itself, unless that was done. It sends no code.
func (g *Generator) Server(ctx context.Context) (Server, error) { return call(ctx, g, g.describe) }

// Limits leaves out of the context the room that the model may need for reasoning.
func (g *Generator) Limits(ctx context.Context) (chat.Limits, error) {
	server, err := g.Server(ctx)
	if err != nil {
		return chat.Limits{}, err
	}
	limits := chat.Limits{Tokens: defaultTokens, AtOnce: cmp.Or(server.AtOnce, defaultAtOnce)}
	if server.Tokens > 0 {
		limits.Tokens = server.Tokens - server.reasoningRoom()
	}
	return limits, nil
}

// reasoningRoom is kept even with reasoning off, since some models cannot turn it off.
func (s Server) reasoningRoom() int {
	switch {
	case s.neverReasons:
		return 0
	case s.Tokens == 0:
		return reasoningTokens
	}
	return min(s.Tokens/4, reasoningTokens)
}

func (g *Generator) describe(ctx context.Context) (Server, error) {
	select {
	case g.discovering <- struct{}{}:
		defer func() { <-g.discovering }()
	case <-ctx.Done():
		return Server{}, ctx.Err()
	}
	g.mu.Lock()
	known := g.server
	g.mu.Unlock()
	if known != nil {
		return *known, nil
	}
	d := discovery{Generator: g}
	d.run(ctx)
	d.found.Tokens = cmp.Or(g.settings.ContextTokens, max(d.found.Tokens, 0))
	d.found.AtOnce = cmp.Or(g.settings.Parallel, min(max(d.found.AtOnce, 0), maxAtOnce))
	if d.err == nil && !d.found.unsettled {
		g.remember(&d.found)
	}
	return d.found, d.err
}

// remember takes nil for a server that must be asked again.
func (g *Generator) remember(server *Server) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.server = server
}

// A discovery is one round of questions about a server. It posts nothing to one of unknown kind.
type discovery struct {
	*Generator
	found Server
	// err is why some request got no answer, after which none is made.
	err error
}

// A listing is an entry in a list of models. Services differ in their name for the context's size.
type listing struct {
	ID            string `json:"id"`
	OwnedBy       string `json:"owned_by"`
	MaxModelLen   int    `json:"max_model_len"`
	ContextLength int    `json:"context_length"`
	ContextWindow int    `json:"context_window"`
	MaxContext    int    `json:"max_context_length"`
	LoadedContext int    `json:"loaded_context_length"`
}

// list returns the models listed at an address, and among them the one of the settings.
func (d *discovery) list(ctx context.Context, address string) (all []listing, ours listing, ok bool) {
	var reply struct {
		Object string    `json:"object"`
		Data   []listing `json:"data"`
	}
	if !d.fetch(ctx, address, nil, &reply) || reply.Object != "list" && reply.Data == nil {
		return nil, ours, false
	}
	if i := slices.IndexFunc(reply.Data, func(l listing) bool { return l.ID == d.settings.Model }); i >= 0 {
		ours = reply.Data[i]
	}
	return reply.Data, ours, true
}

func (d *discovery) run(ctx context.Context) {
	all, ours, ok := d.list(ctx, d.base.String()+"/models")
	if !ok {
		return
	}
	for _, model := range all {
		d.found.Models = append(d.found.Models, model.ID)
	}
	d.found.Tokens = cmp.Or(ours.MaxModelLen, ours.ContextLength, ours.ContextWindow, ours.MaxContext)
	owner := ours.OwnedBy
	if owner == "" && len(all) > 0 {
		owner = all[0].OwnedBy
	}
	switch {
	case owner == "vllm":
		d.found.Kind = vLLM
	case !strings.HasSuffix(d.base.Path, "/v1"):
	case owner == "llamacpp":
		d.askLlamaCpp(ctx)
	case owner == "organization_owner":
		d.askLMStudio(ctx)
	default:
		d.askOllama(ctx)
	}
}

// native returns an address in a server's own API, which stands beside /v1.
func (g *Generator) native(path string) string {
	return strings.TrimSuffix(g.base.String(), "/v1") + path
}

// reasoningMarkup matches the chat template of a model that can reason.
var reasoningMarkup = lazy.Regexp(`(?i)think|thought|reasoning`)

func (d *discovery) askLlamaCpp(ctx context.Context) {
	var props struct {
		Slot struct {
			Tokens int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Slots    int    `json:"total_slots"`
		Template string `json:"chat_template"`
	}
	d.found.Kind = llamaCpp
	// A server of several models needs the name, and would load that model to answer.
	if !d.fetch(ctx, d.native("/props?autoload=false&model="+url.QueryEscape(d.settings.Model)), nil, &props) {
		d.found.unsettled = d.found.unsettled || len(d.found.Models) > 1
		return
	}
	d.found.Tokens, d.found.AtOnce = props.Slot.Tokens, props.Slots
	d.found.reasons = reasoningMarkup().MatchString(props.Template)
	d.found.neverReasons = props.Template != "" && !d.found.reasons
}

func (d *discovery) askLMStudio(ctx context.Context) {
	_, ours, ok := d.list(ctx, d.native("/api/v0/models"))
	if !ok {
		return
	}
	d.found.Kind, d.found.AtOnce = lmStudio, 1
	d.found.Tokens, d.found.unsettled = cmp.Or(ours.LoadedContext, lmStudioTokens), ours.LoadedContext == 0
}

// fetch reports whether the server answered with JSON, which it puts in reply.
func (d *discovery) fetch(ctx context.Context, address string, payload, reply any) bool {
	if d.err != nil {
		return false
	}
	r, err := d.send(ctx, address, payload, min(probeTimeout, d.timeout))
	d.err = err
	if r.status == http.StatusTooManyRequests || r.status >= http.StatusInternalServerError && r.status != http.StatusNotImplemented {
		d.found.unsettled = true
	}
	if err != nil || r.status != http.StatusOK {
		return false
	}
	err = json.Unmarshal(r.body, reply)
	_, partly := errors.AsType[*json.UnmarshalTypeError](err) // a field of another type spoils no other
	return err == nil || partly
}

// effort returns the setting for reasoning. Ollama mostly runs on a person's own
// machine, where a model that reasons takes minutes for each request.
func (g *Generator) effort(server Server) string {
	effort := g.settings.Reasoning
	if server.Kind == ollama {
		effort = cmp.Or(effort, config.ReasoningOff)
	}
	if server.alwaysReasons && effort == config.ReasoningOff {
		return "low"
	}
	return effort
}
