// Package chat is what the engine and a chat model agree on: a request, the form of
// its answer, and the model's limits. It knows neither what is asked nor how a model runs.
package chat

import (
	"context"
	"errors"
)

// A Model answers requests. It may be used from several goroutines.
type Model interface {
	// Name says which model it is, and where it runs if that is not here.
	Name() string
	// Limits sends no code anywhere.
	Limits(ctx context.Context) (Limits, error)
	// Answer returns the text of an answer, without any reasoning before it. It
	// has the request's form where the model can be held to that.
	Answer(ctx context.Context, request Request) (string, error)
}

// Limits say how much a model can be asked.
type Limits struct {
	// Tokens is the most that a request and its answer may have together.
	Tokens int
	// AtOnce is how many requests are worth having under way, from 1.
	AtOnce int
}

// A Request is one question. Its texts are plain, and may spell a model's control tokens.
type Request struct {
	// System is the same in every request of a kind, and User holds the data.
	System, User string
	// Shared is how many of User's first bytes the next requests are likely to start with too.
	Shared int
	// Form is that of the answer, which is JSON.
	Form Form
	// AnswerTokens is room enough for the answer. Reasoning is not counted.
	AnswerTokens int
}

// ErrTooLong is wrapped by the error for a request that the model has no room for. A shorter one may do.
var ErrTooLong = errors.New("the request is longer than the model's context")
