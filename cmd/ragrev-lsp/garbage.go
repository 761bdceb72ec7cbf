package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// When garbage is collected. A user who sets GOGC decides that alone.

// afterCollection calls react once, after the next collection.
func afterCollection(react func()) {
	runtime.AddCleanup(new([64]byte), func(react func()) { react() }, react)
}

// putOffFirstCollection lets the heap grow to 32 MB, in place of 4, before garbage is first collected.
// A review of a commit would otherwise spend a tenth of its time on that.
func putOffFirstCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(800)
		afterCollection(func() { debug.SetGCPercent(usual) })
	}
}

// keepHeapNear has garbage collected seldom while the heap is well below some bytes, and often above them.
// Go's own memory limit would make a job that needs more take twice as long.
func keepHeapNear(bytes uint64) {
	if os.Getenv("GOGC") != "" {
		return
	}
	afterCollection(func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(growthTowards(bytes, live[0].Value.Uint64()))
		keepHeapNear(bytes)
	})
}

// growthTowards returns the percentage by which a heap may grow until its next collection.
func growthTowards(goal, live uint64) int {
	return min(max(int(100*goal/max(live, 1))-100, 50), 200)
}
