package testenv

import "os"

// Count returns how often a test repeats a fault: a few times, or under `make soak` many.
func Count(quick, soak int) int {
	if os.Getenv("RAGREV_TEST_SOAK") != "" {
		return soak
	}
	return quick
}
