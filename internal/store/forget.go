package store

import (
	"strings"

	"github.com/ragrev/ragrev-lsp/internal/thread"
)

// tombstone stands for something forgotten, without naming it.
func tombstone(kind, name string) string { return thread.NewKey(kind, strings.ToLower(name)) }
