// Package parallel spreads work over all cores.
package parallel

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/nearby-go/nearby/internal/ceil"
)

// Workers returns the number of goroutines that keeps all cores busy.
func Workers() int { return runtime.GOMAXPROCS(0) }

// For calls task for each i from 0 to n-1, starting them in order. Calls with
// the same worker, a number below workers, never overlap. For stops early when
// ctx ends or a task fails, and returns the error of the lowest i.
// A task's panic continues on the caller's goroutine.
func For(ctx context.Context, workers, n int, task func(worker, i int) error) error {
	type failure struct {
		i        int
		err      error
		panicked any
	}
	var next atomic.Int64
	failures := make([]failure, max(min(workers, n), 1))
	work := func(worker int) {
		f := &failures[worker]
		for f.err == nil {
			if f.i = int(next.Add(1) - 1); f.i >= n {
				return
			}
			if f.err = ctx.Err(); f.err == nil {
				f.err = task(worker, f.i)
			}
		}
		next.Store(int64(n))
	}
	if len(failures) == 1 {
		work(0)
		return failures[0].err
	}
	// A caller that reads a memory map recovers from faults, and so must its workers.
	faults := debug.SetPanicOnFault(false)
	debug.SetPanicOnFault(faults)
	var group sync.WaitGroup
	for worker := range failures {
		group.Go(func() {
			defer func() {
				if failures[worker].panicked = recover(); failures[worker].panicked != nil {
					next.Store(int64(n))
				}
			}()
			debug.SetPanicOnFault(faults)
			work(worker)
		})
	}
	group.Wait()
	first := failure{i: n}
	for _, f := range failures {
		if f.panicked != nil {
			panic(f.panicked)
		}
		if f.err != nil && f.i < first.i {
			first = f
		}
	}
	return first.err
}

// Each is [For] on all cores, for tasks that neither fail nor need cancelling.
func Each(n int, task func(i int)) {
	_ = For(context.Background(), Workers(), n, func(_, i int) error { task(i); return nil })
}

// TryChunks is [For] on all cores, for the stretches of a size that n items fill.
func TryChunks(n, size int, task func(from, to int) error) error {
	return For(context.Background(), Workers(), ceil.Div(n, size), func(_, i int) error {
		from := i * size
		return task(from, from+min(size, n-from))
	})
}

// Chunks is [TryChunks] for tasks that do not fail.
func Chunks(n, size int, task func(from, to int)) {
	_ = TryChunks(n, size, func(from, to int) error { task(from, to); return nil })
}
