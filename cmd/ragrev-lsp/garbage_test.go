package main

import "testing"

func TestTheHeapGrowsTowardsItsGoalWithinBounds(t *testing.T) {
	for live, want := range map[uint64]int{0: 200, 100: 200, 200: 100, 400: 50, 4000: 50} {
		if got := growthTowards(400, live); got != want {
			t.Errorf("a heap of %d may grow by %d%%, want %d%%", live, got, want)
		}
	}
}
