package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"go.lsp.dev/protocol"

	"github.com/ragrev/ragrev-lsp/internal/infer"
	"github.com/ragrev/ragrev-lsp/internal/models"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

var errNoModels = errors.New("this server was started without models")

func (s *server) currentModels() *review.Models {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.models
}

// encoder and generator start no process.
func (s *server) encoder() (*infer.Embedder, error) {
	if m := s.currentModels(); m != nil {
		return m.Embedder()
	}
	return nil, errNoModels
}

func (s *server) generator() (*infer.Generator, error) {
	if m := s.currentModels(); m != nil {
		return m.Generator()
	}
	return nil, errNoModels
}

func (s *server) encoderProblem() error {
	_, err := s.encoder()
	return err
}

func (s *server) generatorProblem() error {
	_, err := s.generator()
	return err
}

// mentionMissingModels says once what the user is doing without. It keeps quiet
// about a missing generator alone, which `setup --no-generator` makes a choice.
func (s *server) mentionMissingModels() {
	err := s.encoderProblem()
	if _, missing := errors.AsType[*models.MissingError](err); missing {
		s.client.showOnce(protocol.MessageTypeInfo, fmt.Sprintf("Searching past reviews by BM25 alone: %v.", err))
	} else if err = cmp.Or(err, s.generatorProblem()); err != nil && s.opts.Models {
		if _, missing := errors.AsType[*models.MissingError](err); !missing {
			s.client.showOnce(protocol.MessageTypeWarning, fmt.Sprintf("A model cannot be used: %v.", err))
		}
	}
}

// A statusResult is the answer to ragrev/status.
type statusResult struct {
	Root      string `json:"root"`
	Store     string `json:"store"`
	Threads   int    `json:"threads"`
	Encoder   string `json:"encoder,omitempty"`
	Generator string `json:"generator,omitempty"`
	// Problem says why a model cannot be used, and what to do about it.
	Problem string `json:"problem,omitempty"`
	// Device and DraftSeconds are known once there has been a draft.
	Device       string  `json:"device,omitempty"`
	DraftSeconds float64 `json:"draftSeconds,omitzero"`
	Busy         bool    `json:"busy"`
}

func (s *server) status(args *arguments) (answer, error) {
	path, err := args.path()
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (any, error) {
		p, e, err := s.engineOf(ctx, path)
		if err != nil {
			return nil, err
		}
		result := statusResult{Root: p.Root, Store: p.Store, Threads: e.Threads(ctx)}
		encoder, noEncoder := s.encoder()
		if noEncoder == nil {
			result.Encoder = encoder.Name()
		}
		generator, noGenerator := s.generator()
		if noGenerator == nil {
			result.Generator = generator.Name()
		}
		if err := cmp.Or(noEncoder, noGenerator); err != nil {
			result.Problem = notice(err.Error())
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		result.Device, result.DraftSeconds = s.drafter.device, s.drafter.takes.Seconds()
		result.Busy = len(s.tasks) > 0 || s.drafter.background != nil
		return result, nil
	}, nil
}
