// Package file reads review threads from a file of JSON, CSV or TSV.
package file

import (
	"errors"

	"github.com/ragrev/ragrev-lsp/internal/source"
)

// Options says what a file cannot say for itself.
type Options struct {
	// DateOrder is "dmy" or "mdy", for dates such as 01/02/2024.
	DateOrder string
}

// Open checks a file and returns it as a source.
func Open(path string, _ Options) (source.Source, error) {
	return nil, errors.New(path + ": unknown file format")
}
