package index

import (
	"context"
	"fmt"
	"hash/crc32"
	"os"

	"github.com/ragrev/ragrev-lsp/internal/base/safefile"
	"github.com/ragrev/ragrev-lsp/internal/history/thread"
	"github.com/ragrev/ragrev-lsp/internal/memory/precedent"
	"github.com/ragrev/ragrev-lsp/internal/memory/store"
)

func writePrecedents(ctx context.Context, s *store.Store, path string) error {
	model, err := precedent.Train(s.Recent(ctx))
	if err != nil {
		return err
	}
	data, err := model.Encode()
	if err != nil {
		return err
	}
	return safefile.Write(path, data, 0o644)
}

func readPrecedents(path string, want file) (*precedent.Model, error) {
	data, err := os.ReadFile(path)
	if err != nil || crc32.ChecksumIEEE(data) != want.CRC {
		return nil, fmt.Errorf("open the index: %w; `ragrev-lsp learn` builds it again", damaged(precedentsName))
	}
	return precedent.Decode(data)
}

// PrecedentsInMemory trains on threads that come newest first, and keeps the model in no file.
func PrecedentsInMemory(ctx context.Context, threads []*thread.Thread) (*precedent.Model, error) {
	return precedent.Train(func(yield func(*thread.Thread, error) bool) {
		for _, t := range threads {
			if !yield(t, ctx.Err()) {
				return
			}
		}
	})
}
