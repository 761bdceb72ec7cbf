package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"

	"go.lsp.dev/protocol"

	"github.com/ragrev/ragrev-lsp/internal/model"
	"github.com/ragrev/ragrev-lsp/internal/model/infer"
	"github.com/ragrev/ragrev-lsp/internal/review"
)

var errNoModels = errors.New("this server was started without models")

func (s *server) currentModels() *model.Loader {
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

// neededEncoder returns nil if nothing would read a memory's vectors.
func (s *server) neededEncoder() (*infer.Embedder, error) {
	if m := s.currentModels(); m != nil && m.NeedsVectors() {
		return m.Embedder()
	}
	return nil, nil
}

// A generator is an installed model, an endpoint's or the editor's.
type generator interface {
	Name() string
	Status(context.Context) (infer.Status, error)
}

func (s *server) generator() (generator, error) {
	if m := s.currentEditorsModel(); m != nil {
		return m, nil
	}
	if m := s.currentModels(); m != nil {
		return m.Generator()
	}
	return nil, errNoModels
}

func (s *server) currentEditorsModel() *editorsModel {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.editorsModel
}

// newDrafter returns one for the editor's model or else, as on the command line, for the engine's.
func (s *server) newDrafter(e engine) (_ *review.Drafter, err error) {
	var g review.Generator
	if m := s.currentEditorsModel(); m != nil {
		g = m
	} else if g, err = e.Generator(); err != nil {
		return nil, err
	}
	drafter := e.NewDrafter(g)
	drafter.WithDismissed = true
	return drafter, nil
}

// loadGenerator returns once the generator is ready, and notes where it runs.
func (s *server) loadGenerator(ctx context.Context) error {
	g, err := s.generator()
	if err != nil {
		return err
	}
	status, err := g.Status(ctx)
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.generating.device = status.Device
	}
	return err
}

// resetGeneratorLocked forgets what was known of the last generator. Only the comments on display stay.
func (s *server) resetGeneratorLocked() {
	s.stopBackgroundDraftLocked()
	s.generating = generatorState{}
	for key, comments := range s.comments {
		s.setCommentsLocked(key, comments.without(func(_ string, own memberComments) bool { return !own.asked || len(own.comments) == 0 }))
	}
}

// isCapable reports whether a generator can review a change: it reads briefs, or was tuned on the team's reviews.
func isCapable(g generator) bool {
	local, isLocal := g.(*infer.Generator)
	return !isLocal || local.Tuned() || local.ReadsBriefs()
}

// modelAdvice returns a sentence for a user whose generator is too small to review, or else "".
func (s *server) modelAdvice() string {
	if g, err := s.generator(); err == nil && !isCapable(g) {
		return g.Name() + " is a small model, which finds only slips such as typos; for a better one, run `ragrev-lsp setup --endpoint URL`."
	}
	return ""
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
	if _, missing := errors.AsType[*model.MissingError](err); missing {
		if !s.client.can.status && s.generatorProblem() != nil { // a status bar says the same without a pop-up at every start
			s.client.showOnce(protocol.MessageTypeInfo, fmt.Sprintf("Reviewing without drafts: %v.", err))
		}
	} else if err = cmp.Or(err, s.generatorProblem()); err != nil && s.opts.Models {
		if _, missing := errors.AsType[*model.MissingError](err); !missing {
			s.client.showOnce(protocol.MessageTypeWarning, fmt.Sprintf("A model cannot be used: %v.", err))
		}
	}
}

// setup gets the runtime library and the models that the personal settings name,
// and then makes any vectors that the generator needs.
func (s *server) setup(ctx context.Context, c call) (any, error) {
	if !s.opts.Models {
		return nil, errNoModels
	}
	ctx, task := s.startTask(ctx, c.token, "Setting up the models")
	defer task.end()
	defer debug.FreeOSMemory()
	err := model.Setup(ctx, model.SetupOptions{}, task)
	if err != nil && ctx.Err() != nil {
		task.conclude(protocol.MessageTypeInfo, "The download is paused, and will resume where it stopped; run `ragrev-lsp setup`.")
		return nil, ctx.Err()
	} else if err != nil {
		return nil, err
	}
	encoder, err := s.neededEncoder()
	if err != nil {
		return nil, err
	}
	task.conclude(protocol.MessageTypeInfo, "The models are ready.")
	s.client.refreshLenses()
	if encoder == nil {
		return nil, nil
	}
	s.mu.Lock()
	projects := maps.Clone(s.projects)
	s.mu.Unlock()
	for _, p := range projects {
		if e, err := p.engine(); err == nil && e.Threads(ctx) > 0 { // the status tells of a memory that does not open
			s.embedInBackground(p, encoder)
		}
	}
	return nil, nil
}
