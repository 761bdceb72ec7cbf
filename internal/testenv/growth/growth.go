// Package growth tests that work grows no faster than its input. It counts the work and never times it, so a busy
// machine cannot fail a test.
package growth

import (
	"runtime"
	"testing"
)

const (
	// factor is how many times the usual size the large input has.
	factor = 10
	// allowed is how many times the usual work the large input may take. It leaves room for a sort, and for tables that
	// double. What is quadratic takes 100 times.
	allowed = 2 * factor
)

// Linear fails the test if the work at ten times the usual size is more than twenty times that at the usual size.
func Linear(t testing.TB, usual int, work func(size int) int) {
	t.Helper()
	small, large := work(usual), work(factor*usual)
	switch {
	case small <= 0:
		t.Errorf("no work was counted at size %d", usual)
	case large > allowed*small:
		t.Errorf("the work is %d at size %d and %d at size %d: %d times as much", small, usual, large, factor*usual, large/small)
	}
}

// Allocated returns the bytes that the process allocates while f runs. The test that calls it must not be parallel.
func Allocated(f func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}
