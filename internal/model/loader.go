package model

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/model/endpoint"
	"github.com/ragrev/ragrev-lsp/internal/model/infer"
	"github.com/ragrev/ragrev-lsp/internal/workspace/config"
)

// A Generator is an installed model, *infer.Generator, or one behind an endpoint, *endpoint.Generator.
type Generator interface {
	Name() string
	Status(ctx context.Context) (infer.Status, error)
	Close() error
}

// A Loader opens the encoder and the generator when they are first needed. One
// that is missing is looked for again each time, so installing it needs no restart.
type Loader struct {
	settings config.Personal
	idle     time.Duration

	mu        sync.Mutex
	embedder  *infer.Embedder
	generator Generator
}

// NewLoader returns a loader of the models that the settings choose. A worker that has
// been unused for idle is stopped, unless idle is 0.
func NewLoader(settings config.Personal, idle time.Duration) *Loader {
	return &Loader{settings: settings, idle: idle}
}

// Embedder returns the encoder, or a *MissingError. It starts no process.
func (l *Loader) Embedder() (_ *infer.Embedder, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.embedder == nil {
		l.embedder, err = OpenEmbedder(l.settings, l.idle)
	}
	return l.embedder, err
}

// Generator returns the generator, or a *MissingError. It starts no process.
func (l *Loader) Generator() (Generator, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.generator == nil {
		generator, err := l.openGenerator()
		if err != nil {
			return nil, err
		}
		l.generator = generator
	}
	return l.generator, nil
}

// Preload starts to load an installed generator, and returns at once.
func (l *Loader) Preload() {
	if local := l.installedGenerator(); local != nil {
		local.Preload()
	}
}

// installedGenerator returns nil for an endpoint's, or if there is none. Whoever drafts is told why.
func (l *Loader) installedGenerator() *infer.Generator {
	generator, _ := l.Generator()
	local, _ := generator.(*infer.Generator)
	return local
}

// NeedsVectors reports whether the generator takes the paper's exemplars. Nothing else in a review reads a memory's vectors.
func (l *Loader) NeedsVectors() bool {
	local := l.installedGenerator()
	return local != nil && !local.CanChoose()
}

func (l *Loader) openGenerator() (Generator, error) {
	if l.settings.Endpoint.On() {
		return endpoint.New(l.settings.Endpoint)
	}
	return OpenGenerator(l.settings, l.idle)
}

// Close stops the workers.
func (l *Loader) Close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.embedder != nil {
		err = l.embedder.Close()
	}
	if l.generator != nil {
		err = errors.Join(err, l.generator.Close())
	}
	l.embedder, l.generator = nil, nil
	return err
}
