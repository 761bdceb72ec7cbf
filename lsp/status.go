package lsp

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

// A statusResult is the answer to ragrev/status.
type statusResult struct {
	Root    string `json:"root"`
	Store   string `json:"store"`
	Threads int    `json:"threads"`
	// Learned is when a learn last finished.
	Learned   time.Time `json:"learned,omitzero"`
	Encoder   string    `json:"encoder,omitempty"`
	Generator string    `json:"generator,omitempty"`
	// Capable is set unless the generator is missing, or too small to review a change.
	Capable bool `json:"capable"`
	// Problem says why a model cannot be used, and what to do about it.
	Problem string `json:"problem,omitempty"`
	// Device and DraftSeconds are known once there has been a draft.
	Device       string  `json:"device,omitempty"`
	DraftSeconds float64 `json:"draftSeconds,omitzero"`
	Busy         bool    `json:"busy"`
}

func (s *server) status(ctx context.Context, c call) (any, error) {
	p, e, err := s.engineOf(ctx, c.local)
	if err != nil {
		return nil, err
	}
	result := statusResult{Root: p.Root, Store: p.Store, Threads: e.Threads(ctx)}
	result.Learned, err = lastLearned(ctx, p.Store)
	s.logError("reading the time of the last learn", err)
	if encoder, err := s.encoder(); err == nil {
		result.Encoder = encoder.Name()
	}
	_, noEncoder := s.neededEncoder()
	generator, noGenerator := s.generator()
	if noGenerator == nil {
		result.Generator, result.Capable = generator.Name(), isCapable(generator)
	}
	if err := cmp.Or(noEncoder, noGenerator); err != nil {
		result.Problem = notice(err.Error())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	result.Device, result.DraftSeconds = s.generating.device, s.generating.takes.Seconds()
	if s.editorsModel != nil {
		result.Device = deviceEditor
	}
	result.Busy = len(s.tasks) > 0 || s.generating.background != nil
	return result, nil
}

// lastLearned returns when a source was last read to its end, or the zero time.
// The index cannot say: a learn that finds nothing new leaves it alone.
func lastLearned(ctx context.Context, dir string) (last time.Time, err error) {
	memory, err := store.Open(ctx, dir)
	if errors.Is(err, store.ErrNone) {
		return last, nil
	} else if err != nil {
		return last, err
	}
	defer memory.Close()
	return memory.LastLearned(ctx)
}
