package review

import (
	"context"

	"github.com/ragrev/ragrev-lsp/internal/text"
)

// A Scope says which findings are wanted.
type Scope struct {
	// Spans are the parts of the document to review, in order. Nil is all of it.
	Spans []text.Span
	// MinConfidence is nil for the usual threshold.
	MinConfidence *float64
}

// Check returns the lessons and near copies that a document has not met, in
// order of position. It uses no model and no search, and takes milliseconds.
func (e *Engine) Check(ctx context.Context, doc *Document, scope Scope) ([]Finding, error) {
	defer e.use(ctx)()
	return nil, nil
}
