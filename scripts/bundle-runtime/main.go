// Command bundle-runtime puts this platform's CPU build of ONNX Runtime into a
// folder, where a ragrev-lsp beside it will find it.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"slices"

	"github.com/ragrev/ragrev-lsp/internal/ortlib"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./scripts/bundle-runtime FOLDER")
	}
	if err := bundle(context.Background(), os.Args[1]); err != nil {
		log.Fatalf("bundling ONNX Runtime: %v", err)
	}
}

func bundle(ctx context.Context, dir string) error {
	sources, err := ortlib.Sources(ctx, false)
	if err != nil || slices.ContainsFunc(sources, func(s ortlib.Source) bool { return s.Verify(dir) == nil }) {
		return err
	}
	var failures []error
	for _, source := range sources {
		err := source.Fetch(ctx, dir)
		if err == nil {
			return nil
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
