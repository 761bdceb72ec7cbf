package review

import (
	"context"

	"github.com/ragrev/ragrev-lsp/retrieve"
)

// Models hands an engine its models, which it asks for at each use. The engine
// does not know where they come from, or how they run.
type Models interface {
	Embedder() (Embedder, error)
	Generator() (Generator, error)
}

// An Embedder turns code into vectors. Its ID changes whenever they would.
type Embedder interface {
	retrieve.Embedder
	ID() string
}

// A Generator drafts comments. It is a chat.Model, which is given a brief, a choose.Model, or a PaperModel.
type Generator interface{ Name() string }

// A PaperModel writes one comment on a method, from the prompt of RAG-Reviewer.
type PaperModel interface {
	Generator
	// Tuned reports whether the model was trained on the prompt that it is given.
	Tuned() bool
	// Generate takes past reviews of similar code, the best first.
	Generate(ctx context.Context, code string, exemplars []Exemplar) (Generated, error)
}

// An Exemplar is a past comment, and the code that it was about.
type Exemplar struct{ Code, Comment string }

// Generated is a PaperModel's answer.
type Generated struct {
	// Text is empty if the model had nothing to say.
	Text string
	// Used has the indexes of the exemplars that fitted in the prompt.
	Used []int
}
