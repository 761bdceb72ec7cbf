// Package filelock lets one process at a time have something. The system
// releases a lock when its holder ends, however it does.
package filelock

import (
	"context"
	"time"

	"github.com/gofrs/flock"
)

// Take locks the file at path, whose folder must exist. If another process has
// it, Take calls busy, and then either waits or returns the error that busy gave.
func Take(ctx context.Context, path string, busy func() error) (unlock func(), err error) {
	lock := flock.New(path)
	got, err := lock.TryLock()
	if err == nil && !got {
		if err = busy(); err == nil {
			_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
		}
	}
	if err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}
