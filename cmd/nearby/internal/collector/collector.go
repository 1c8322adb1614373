// Package collector puts off the first garbage collection. Nearly all that the
// command reads and builds stays in use, so collecting it is wasted.
//
// It imports next to nothing, so that it starts before the libraries whose own
// start would set off a collection.
package collector

import (
	"runtime"
	"runtime/debug"
	"sync"
)

const (
	firstGoal = 4 << 20  // the heap at which Go first collects, for each 100 of GOGC
	leastGoal = 16 << 20 // holds a small job
)

var (
	mu      sync.Mutex
	percent int // of GOGC, until the first collection; negative after it, or if there is to be none
)

func init() {
	percent = debug.SetGCPercent(-1)
	PutOff(leastGoal)
	runtime.AddCleanup(new(*int), func(struct{}) { resume() }, struct{}{})
}

// PutOff lets the heap grow to some bytes before it is first collected.
func PutOff(bytes int64) {
	mu.Lock()
	defer mu.Unlock()
	if percent >= 0 {
		debug.SetGCPercent(percent * int(max(bytes, leastGoal)/firstGoal))
	}
}

func resume() {
	mu.Lock()
	defer mu.Unlock()
	if percent >= 0 {
		debug.SetGCPercent(percent)
		percent = -1
	}
}
