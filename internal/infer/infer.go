// Package infer runs models in supervised worker processes.
package infer

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/ragrev/ragrev-lsp/generate"
)

type Options struct {
	Runtime, Device, Dir string
	Idle                 time.Duration
}
type Status struct{ Device, Reason, RuntimeVersion string }
type Draft struct {
	Text                            string
	LogProb                         float64
	Exemplars, PromptTokens, Tokens int
}
type Embedder struct{}
type Generator struct{}

func NewEmbedder(Options) (*Embedder, error) { return nil, errors.ErrUnsupported }
func (*Embedder) ID() string                 { return "" }
func (*Embedder) Name() string               { return "" }
func (*Embedder) Dim() int                   { return 0 }
func (*Embedder) Embed(context.Context, []string) ([][]float32, error) {
	return nil, errors.ErrUnsupported
}
func (*Embedder) Status(context.Context) (Status, error) { return Status{}, errors.ErrUnsupported }
func (*Embedder) Close() error                           { return nil }
func NewGenerator(Options) (*Generator, error)           { return nil, errors.ErrUnsupported }
func (*Generator) Name() string                          { return "" }
func (*Generator) Draft(context.Context, string, []generate.Exemplar) (Draft, error) {
	return Draft{}, errors.ErrUnsupported
}
func (*Generator) Status(context.Context) (Status, error) { return Status{}, errors.ErrUnsupported }
func (*Generator) Close() error                           { return nil }
func RunWorker(in io.Reader, out io.Writer) error         { return errors.ErrUnsupported }
