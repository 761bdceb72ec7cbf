package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Lock takes the right to write to the store in dir and to its indexes, which
// one process has at a time. Readers need none. If another process has it, Lock
// calls busy, and then either waits or returns the error that busy gave.
func Lock(ctx context.Context, dir string, busy func() error) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("make the store: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	got, err := lock.TryLock()
	if err == nil && !got {
		if err := busy(); err != nil {
			return nil, err
		}
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("lock the store: %w", err)
	}
	return func() { _ = lock.Unlock() }, nil
}
