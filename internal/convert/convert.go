// Package convert turns a Hugging Face checkpoint into a model folder.
package convert

import (
	"context"
	"errors"

	"github.com/ragrev/ragrev-lsp/internal/progress"
)

// Info names a model and its origin.
type Info struct{ Name, Repo, Revision string }

// Needs returns the files that Folder reads.
func Needs(configJSON []byte, available []string) ([]string, error) {
	return nil, errors.ErrUnsupported
}

// Folder converts src into the empty folder dst.
func Folder(ctx context.Context, src, dst string, info Info, report progress.Reporter) error {
	return errors.ErrUnsupported
}
