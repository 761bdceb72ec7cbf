package main

import (
	"context"
	"errors"

	"github.com/ragrev/ragrev-lsp/internal/base/chat"
	"github.com/ragrev/ragrev-lsp/internal/base/progress"
	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/model/infer"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/internal/review/choose"
)

// A change is reviewed as `review --draft` does, with the starter memory.
type change struct {
	Path, Old, New string
	// Lines, counted from 0, are in the methods to review.
	Lines []int
	// AnswerTokens is where an answer to a brief is cut short. With 0 the model only chooses.
	AnswerTokens int
}

// An exchange is a brief and its answer.
type exchange struct {
	System, User, Answer string
	// TokensRead counts all that the worker has read so far.
	TokensRead int
}

// A recorder cuts a model's answers short, and notes them.
type recorder struct {
	*infer.Generator
	answerTokens int
	exchanges    []exchange
}

func (r *recorder) Answer(ctx context.Context, request chat.Request) (string, error) {
	request.AnswerTokens = r.answerTokens
	answer, err := r.Generator.Answer(ctx, request)
	if err != nil {
		return "", err
	}
	status, err := r.Status(ctx)
	r.exchanges = append(r.exchanges, exchange{request.System, request.User, answer, status.TokensRead})
	return answer, err
}

// A chooser hides that its model could read a brief.
type chooser struct {
	review.Generator
	choose.Model
}

func (s *side) review(ctx context.Context, c *change) (_ []exchange, err error) {
	if s.engine == nil {
		s.generator.Preload()
		if s.engine, err = review.Open(ctx, review.Options{}); err != nil {
			return nil, err
		}
	}
	doc, err := review.NewDocument(c.Path, c.New)
	if err != nil {
		return nil, err
	}
	doc.Old = &c.Old
	var spans []text.Span
	for _, line := range c.Lines {
		spans = append(spans, doc.Lines.Span(line))
	}
	model := &recorder{Generator: s.generator, answerTokens: c.AnswerTokens}
	drafter := s.engine.NewDrafter(model)
	if c.AnswerTokens == 0 {
		drafter = s.engine.NewDrafter(chooser{s.generator, s.generator})
	}
	for _, subject := range doc.Subjects(spans) {
		if _, _, err := drafter.Offer(ctx, subject); err != nil {
			return nil, err
		}
	}
	err = drafter.Run(ctx, progress.Discard, func(review.Subject, []review.Finding) {})
	return model.exchanges, errors.Join(err, drafter.Tally().Cause)
}
