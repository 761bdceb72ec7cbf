// Package training carries the Python that fine-tunes a generator, so that the
// binary needs no file beside it. It is not meant for other programs.
package training

import "embed"

// Sources holds the Python package ragrev_train.
//
//go:embed ragrev_train/*.py
var Sources embed.FS

// Requirements locks the libraries that the sources need, in pip's format.
//
//go:embed requirements.txt
var Requirements string
