// Package infer runs encoders and generators on ONNX Runtime. Go cannot
// recover from a crash in C, so each model lives in a child process, the same
// binary started as "worker", which this package starts, watches and replaces.
// Only the child ever loads the library. The package does not know where
// models or the library come from, or what is done with their output.
package infer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/model/manifest"
)

// ErrClosed is returned by a model after its Close.
var ErrClosed = errors.New("the model is closed")

// Options says which model to run, and how.
type Options struct {
	// Runtime is the path of the ONNX Runtime library.
	Runtime string
	// Device is "cpu", or else "", "auto" or "cuda", which all try CUDA first
	// and fall back to the CPU with a reason in Status.
	Device string
	// Dir is the model folder.
	Dir string
	// Idle is how long an unused worker is kept; 0 keeps it until Close. A
	// generator that has one serves an editor, and runs at a low priority.
	Idle time.Duration
	// Threads is how many threads the model computes on; 0 means one for each core, up to 8.
	Threads int
	// Briefs is "always" or "never" to overrule which generators read briefs, and else "" or "auto".
	Briefs string
}

// Status says where a loaded model runs.
type Status struct {
	Device         string // "cpu" or "cuda"
	Reason         string // why that device
	RuntimeVersion string
	// TokensRead counts the tokens that a decoder has run on since it was loaded.
	TokensRead int
}

// model is what an Embedder and a Generator have in common.
type model struct {
	manifest *manifest.Manifest
	worker   *supervisor
}

func open(opts Options, role manifest.Role) (model, error) {
	switch opts.Device {
	case "", "auto", manifest.CPU, manifest.CUDA:
	default:
		return model{}, fmt.Errorf("device %q is not one of auto, cpu and cuda", opts.Device)
	}
	if opts.Threads < 0 {
		return model{}, fmt.Errorf("a model cannot run on %d threads", opts.Threads)
	}
	if opts.Runtime == "" {
		return model{}, errors.New("there is no ONNX Runtime library; run `ragrev-lsp setup`")
	}
	m, err := manifest.Load(opts.Dir)
	if err != nil {
		return model{}, err
	}
	if m.Role != role {
		return model{}, fmt.Errorf("model %s has the role %s, not %s; see `ragrev-lsp model list`", m.Name, m.Role, role)
	}
	// A bare name would send the loader to the system's search path, and
	// Windows has an old onnxruntime.dll of its own there.
	if opts.Runtime, err = filepath.Abs(opts.Runtime); err != nil {
		return model{}, err
	}
	if opts.Dir, err = filepath.Abs(opts.Dir); err != nil {
		return model{}, err
	}
	return model{m, newSupervisor(&loadRequest{opts, m})}, nil
}

// Name returns the model's name.
func (m model) Name() string { return m.manifest.Name }

// Status loads the model, if it is not loaded, and says where it runs.
func (m model) Status(ctx context.Context) (Status, error) {
	r, err := m.worker.call(ctx, request{})
	return r.Status, err
}

// Preload starts to load the model, and returns at once. The next request meets any error again.
func (m model) Preload() {
	go m.Status(m.worker.life) //nolint:errcheck // see above
}

// Close ends the worker. Calls in progress, and later ones, return ErrClosed.
func (m model) Close() error {
	m.worker.close()
	return nil
}
