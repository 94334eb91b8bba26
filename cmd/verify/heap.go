package main

import (
	"runtime"
	"runtime/debug"
)

// postponeCollection moves the first garbage collection from a heap of 4 MB to
// one of 32 MB, which a hook seldom reaches. After it, the usual pace holds.
// docs/performance.md gives the gain.
func postponeCollection() {
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
