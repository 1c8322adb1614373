// Package parallel spreads work over all cores.
package parallel

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nearby-go/nearby/internal/ceil"
)

// Workers returns the number of goroutines that keeps all cores busy.
func Workers() int { return runtime.GOMAXPROCS(0) }

// polite counts the calls of BePolite that have not ended.
var polite atomic.Int32

// BePolite has the workers yield now and then between their tasks, until end is called. It is for
// work in the background: else the scheduler lets it keep each core for 10 ms and
// more at a time, while a goroutine that serves a user waits.
func BePolite() (end func()) {
	polite.Add(1)
	return func() { polite.Add(-1) }
}

// yieldInterval is how long polite work goes on between yields. A yield to a busy
// goroutine takes 10 ms, so one after each task would all but stop the work.
const yieldInterval = 2 * time.Millisecond

var (
	started   = time.Now()
	lastYield atomic.Int64 // the time since started; one core is enough for a goroutine that waits
)

func yield() {
	now := time.Since(started)
	if now-time.Duration(lastYield.Load()) < yieldInterval {
		return
	}
	lastYield.Store(int64(now))
	runtime.Gosched()
	lastYield.Store(int64(time.Since(started)))
}

// Attempt runs some work on behalf of another goroutine. If that returns an error or
// panics, Attempt returns the function that does the same there, and else nil.
func Attempt(work func() error) (failure func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = func() error { panic(cause) }
		}
	}()
	if err := work(); err != nil {
		return func() error { return err }
	}
	return nil
}

// An outcome is how a worker ended.
type outcome struct {
	task     int // the one that failed
	err      error
	panicked any
}

// For calls task for each i from 0 to n-1, starting them in order. Calls with
// the same worker, a number below workers, never overlap. For stops early when
// ctx ends or a task fails, and returns the error of the lowest i.
// A task's panic continues on the caller's goroutine.
func For(ctx context.Context, workers, n int, task func(worker, i int) error) error {
	var next atomic.Int64
	work := func(worker int) outcome {
		defer next.Store(int64(n)) // whatever ends one worker leaves no task for the others
		for {
			i := int(next.Add(1) - 1)
			if i >= n {
				return outcome{}
			}
			if polite.Load() > 0 {
				yield()
			}
			err := ctx.Err()
			if err == nil {
				err = task(worker, i)
			}
			if err != nil {
				return outcome{task: i, err: err}
			}
		}
	}
	if min(workers, n) <= 1 {
		return work(0).err
	}

	// A caller that reads a memory map recovers from faults, and so must its workers.
	faults := debug.SetPanicOnFault(false)
	debug.SetPanicOnFault(faults)
	outcomes := make([]outcome, min(workers, n))
	var group sync.WaitGroup
	for worker := range outcomes {
		group.Go(func() {
			defer func() { outcomes[worker].panicked = recover() }()
			debug.SetPanicOnFault(faults)
			outcomes[worker] = work(worker)
		})
	}
	group.Wait()

	first := outcome{task: n}
	for _, o := range outcomes {
		if o.panicked != nil {
			panic(o.panicked)
		}
		if o.err != nil && o.task < first.task {
			first = o
		}
	}
	return first.err
}

// Each is [For] on all cores, for tasks that neither fail nor need cancelling.
func Each(n int, task func(i int)) {
	_ = For(context.Background(), Workers(), n, func(_, i int) error {
		task(i)
		return nil
	})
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
	_ = TryChunks(n, size, func(from, to int) error {
		task(from, to)
		return nil
	})
}
