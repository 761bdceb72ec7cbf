package infer

import (
	"github.com/ragrev/ragrev-lsp/generate"
	"github.com/ragrev/ragrev-lsp/internal/base/chat"
	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
)

// greeting is the line with which a worker starts; the parent skips whatever
// was printed before it. After it, both directions carry gob values. The parent
// sends one request and may send a cancellation; the worker replies twice, to
// acknowledge the request and then with its result.
//
// The number must change with the messages: a long-running server starts
// workers from a binary that may have been upgraded since.
const greeting = "ragrev-lsp worker 5\n"

// A request has at most one field set. With none, it asks for the status.
type request struct {
	Load   *loadRequest
	Embed  []string
	Draft  *draftRequest
	Search *searchRequest
	Answer *answerRequest
	Cancel bool

	Compare []string
}

// A loadRequest carries the manifest, so that a worker cannot silently load a
// model other than the one that its parent has described to callers.
type loadRequest struct {
	Options  Options
	Manifest *manifest.Manifest
}

type draftRequest struct {
	Code      string
	Exemplars []generate.Exemplar
}

type searchRequest struct {
	Code      string
	Exemplars []generate.Exemplar
	Options   SearchOptions
}

type answerRequest struct {
	chat.Request
	// Limit is the most tokens that the request and its answer may have.
	Limit int
}

// An answerReply has no text if the request needs more tokens than its limit.
type answerReply struct {
	Text  string
	Needs int
}

type reply struct {
	// Received marks an acknowledgement, which has nothing else.
	Received bool
	Error    string
	Status   Status
	Vectors  [][]float32
	Draft    Draft
	Drafts   []Draft
	Answer   answerReply

	Likelihoods []float64
}
