package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/model/ortlib"
)

// The licence files of a bundle, besides ortlib.NoticesName.
const (
	licenceName = "LICENSE"
	noticesName = "NOTICES.txt"
)

// bundle puts into dir all that is shipped beside the program.
func bundle(ctx context.Context, dir string) error {
	licence, err := os.ReadFile(licenceName)
	if err != nil {
		return err
	}
	notices, err := linkedNotices(ctx)
	if err != nil {
		return fmt.Errorf("collecting licences: %w", err)
	}
	return errors.Join(
		safefile.Write(filepath.Join(dir, licenceName), licence, 0o644),
		safefile.Write(filepath.Join(dir, noticesName), notices, 0o644),
		addRuntime(ctx, dir),
	)
}

// addRuntime puts the CPU build of ONNX Runtime into dir, unless it is there.
func addRuntime(ctx context.Context, dir string) error {
	if !ortlib.Published() {
		log.Print("no ONNX Runtime is published for this platform, so the program will run no local model")
		return nil
	}
	sources, err := ortlib.Sources(ctx, false)
	if err != nil {
		return err
	}
	var failures []error
	for _, source := range sources {
		if source.Verify(dir) == nil && (hasRuntimeNotices(dir) || !source.HasNotices()) {
			return nil
		}
		if err := source.FetchWithNotices(ctx, dir); err != nil {
			failures = append(failures, err)
			continue
		}
		if !source.HasNotices() {
			log.Printf("%s has ONNX Runtime without its licence texts; to build something that you can pass on, install pip", source.Tool)
		}
		return nil
	}
	return errors.Join(failures...)
}

func hasRuntimeNotices(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ortlib.NoticesName))
	return err == nil
}
