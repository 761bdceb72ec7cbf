package lsp

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/ragrev/ragrev-lsp/internal/base/text"
	"github.com/ragrev/ragrev-lsp/internal/memory/index"
	"github.com/ragrev/ragrev-lsp/internal/review"
	"github.com/ragrev/ragrev-lsp/javaparse"
)

// A precedentCache holds the precedents of a document's methods, so that an
// edit costs one search, and a lens counts just what a click on it shows.
type precedentCache struct {
	mu      sync.Mutex
	entries map[string]precedentEntry // by methodKey
}

type precedentEntry struct {
	// engine and stamp identify the memory that was searched.
	engine   engine
	stamp    string
	findings []review.Finding
}

// precedents returns a method's precedents, but for those that a lesson says.
func (a *analysis) precedents(ctx context.Context, m *javaparse.Member) ([]review.Finding, error) {
	cache, key, stamp := &a.doc.precedents, a.methodKey(m), index.Stamp(a.project.Store)
	cache.mu.Lock()
	entry := cache.entries[key]
	cache.mu.Unlock()
	if entry.engine != a.engine || entry.stamp != stamp {
		found, err := a.engine.Precedents(ctx, a.file, m)
		if err != nil {
			return nil, err
		}
		entry = precedentEntry{a.engine, stamp, shiftedAll(found, -m.Start)}
		cache.mu.Lock()
		if cache.entries == nil {
			cache.entries = map[string]precedentEntry{}
		}
		cache.entries[key] = entry
		cache.mu.Unlock()
	}
	if len(entry.findings) == 0 {
		return nil, nil
	}
	lessons := a.lessonsIn(text.Span{Start: m.Doc.Start, End: m.End})
	return slices.DeleteFunc(shiftedAll(entry.findings, m.Start), func(f review.Finding) bool { return f.IsToldBy(lessons) }), nil
}

// prunePrecedents forgets the methods that have been edited or removed.
func (a *analysis) prunePrecedents() {
	cache := &a.doc.precedents
	cache.mu.Lock()
	defer cache.mu.Unlock()
	// Sparingly, since a method that is half-typed away is usually back a moment later.
	if len(cache.entries) > 2*len(a.file.File.Members)+64 {
		live := a.methodKeys()
		maps.DeleteFunc(cache.entries, func(key string, _ precedentEntry) bool { return !live[key] })
	}
}

func (a *analysis) methods() []*javaparse.Member {
	return slices.DeleteFunc(slices.Clone(a.file.File.Members), func(m *javaparse.Member) bool { return !m.IsMethod() })
}

func (a *analysis) methodKeys() map[string]bool {
	keys := map[string]bool{}
	for _, m := range a.methods() {
		keys[a.methodKey(m)] = true
	}
	return keys
}

func shiftedAll(findings []review.Finding, by int) []review.Finding {
	moved := make([]review.Finding, len(findings))
	for i, f := range findings {
		moved[i] = shifted(f, by)
	}
	return moved
}
