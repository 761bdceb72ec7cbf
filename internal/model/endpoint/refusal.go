package endpoint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/base/chat"
	"github.com/ragrev/ragrev-lsp/internal/base/lazy"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// A feature is a part of a request that some server refuses, and that a request can do without.
type feature int

const (
	temperature feature = iota
	maxTokens
	maxCompletionTokens
	effort
	schema
	anyJSON
	systemRole
	featureCount
)

type refusals [featureCount]bool

var (
	lengthWords = lazy.Regexp(`(?i)max_(completion_|output_?)?tokens`)
	formatWords = lazy.Regexp(`(?i)response.?(format|mime)|json.?(schema|object|mode)|structured.output|guided|grammar|\bschema\b|\bformat\b`)
)

// features has each feature's name, and the words in which servers refuse it.
var features = [featureCount]struct {
	name  string
	words *regexp.Regexp
}{
	temperature:         {"temperature", regexp.MustCompile(`(?i)temperature`)},
	maxTokens:           {"max_tokens", lengthWords()},
	maxCompletionTokens: {"max_completion_tokens", lengthWords()},
	effort:              {"the setting for reasoning", regexp.MustCompile(`(?i)reasoning.effort|chat_template_kwargs|\bthink(ing)?\b`)},
	schema:              {"a JSON schema", formatWords()},
	anyJSON:             {"JSON mode", formatWords()},
	systemRole:          {"a system message", regexp.MustCompile(`(?i)(system|developer).(role|message|prompt|instruction)|\broles?\b.*\bsystem\b|roles must alternate`)},
}

// tooLongWords are those in which servers refuse a request for its length.
var tooLongWords = lazy.Regexp(`(?i)context.(length|size|window)|maximum (model|prompt) length|max_model_len|(prompt|input)\b.{0,40}\btoo long|input token count|too many (input )?tokens|reduce the length`)

// Refused names what the server has refused so far, and requests now do without.
func (g *Generator) Refused() (names []string) {
	for f, refused := range g.refusals() {
		if refused {
			names = append(names, features[f].name)
		}
	}
	return names
}

func (g *Generator) refusals() refusals {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.refused
}

func (g *Generator) refuse(refused ...feature) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, f := range refused {
		g.refused[f] = true
	}
}

// A refusal is a server's answer that is not the model's.
type refusal struct {
	response
	// said is the start of the server's message, whose rest may repeat the request.
	said string
}

// isAboutRequest reports whether another request might do. Some servers give a
// chat template's objection status 500, and some give every error status 200.
func (r refusal) isAboutRequest() bool {
	return slices.Contains([]int{http.StatusOK, http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError, http.StatusNotImplemented}, r.status)
}

func (r refusal) isForLength() bool {
	return r.status == http.StatusRequestEntityTooLarge || r.isAboutRequest() && tooLongWords().MatchString(r.said)
}

// blames returns the feature of the question that the refusal names first.
func (r refusal) blames(q question) (blamed feature, ok bool) {
	if !r.isAboutRequest() {
		return 0, false
	}
	first := len(r.said)
	for f := range featureCount {
		if at := features[f].words.FindStringIndex(r.said); at != nil && at[0] < first && q.sends(f) {
			blamed, first, ok = f, at[0], true
		}
	}
	return blamed, ok
}

// suspects returns the features that may have caused a refusal which does not blame them. An answer without them proves it.
func (r refusal) suspects(q question) []feature {
	isBounded := q.sends(maxTokens) || q.sends(maxCompletionTokens)
	switch {
	case r.isForLength() && isBounded && q.server.Tokens == 0: // the room for reasoning may alone be more than its context
		return []feature{maxTokens, maxCompletionTokens}
	case r.isForLength():
		return nil
	case q.sends(schema) && (r.status == http.StatusBadRequest || r.status == http.StatusUnprocessableEntity):
		return []feature{schema, anyJSON}
	}
	return nil
}

func (r refusal) err() error {
	what := strings.TrimSpace(fmt.Sprintf("answered %d %s", r.status, http.StatusText(r.status)))
	if r.said != "" {
		what += " (" + r.said + ")"
	}
	switch {
	case r.isForLength():
		return fmt.Errorf("%s: %w", what, chat.ErrTooLong)
	case r.status == http.StatusOK && r.said == "":
		what = "answered, but not with a chat completion; check that endpoint.url ends in /v1"
	case r.status/100 == 3:
		what += "; redirects are not followed, so set endpoint.url to the server's own address"
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		what += "; set " + config.EndpointKeyVariable + " to a key that it accepts"
	case r.status == http.StatusNotFound:
		what += "; check endpoint.model, and that endpoint.url ends in /v1"
	case r.retryAfter > 0:
		what += fmt.Sprintf("; try again in %s", r.retryAfter)
	case r.status == http.StatusTooManyRequests || r.status == http.StatusServiceUnavailable:
		what += "; try again later"
	}
	return errors.New(what)
}

// complaint returns the message of an error. Servers put it in one of several
// fields, in an object, a list or a string that is JSON again.
func complaint(body []byte) string {
	var value any
	_ = json.Unmarshal(body, &value) // a page of HTML says nothing that its status does not
	return messageIn(value, 6)
}

func messageIn(value any, depth int) string {
	if depth == 0 {
		return ""
	}
	switch v := value.(type) {
	case string:
		var inner map[string]any
		_ = json.Unmarshal([]byte(v), &inner)
		return cmp.Or(messageIn(inner, depth-1), v)
	case []any:
		if len(v) > 0 {
			return messageIn(v[0], depth-1)
		}
	case map[string]any:
		for _, field := range []string{"error", "message", "detail", "msg"} {
			said := messageIn(v[field], depth-1)
			if said == "" {
				continue
			}
			for _, about := range []any{v["param"], v["loc"]} {
				if about != nil && !strings.Contains(said, fmt.Sprint(about)) {
					return fmt.Sprintf("%v: %s", about, said)
				}
			}
			return said
		}
	}
	return ""
}
