package join

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"sync"

	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/progress"
)

// errStopped unwinds a join whose loop has ended.
var errStopped = errors.New("stopped")

// sequence makes an iterator that ends with the error of produce.
func sequence[V any](produce func(yield func(V, error) bool) error) iter.Seq2[V, error] {
	return func(yield func(V, error) bool) {
		if err := produce(yield); err != nil && !errors.Is(err, errStopped) {
			var none V
			yield(none, err)
		}
	}
}

// yieldAll passes on results that are already known, until the loop or the context ends.
func yieldAll[V any](ctx context.Context, all iter.Seq[V], yield func(V, error) bool) error {
	for v := range all {
		if err := ctx.Err(); err != nil || !yield(v, nil) {
			return err
		}
	}
	return nil
}

// A task finds the i-th share of a job's pairs. Once put is false, it may stop.
type task func(ctx context.Context, i int, put func(Pair) bool) error

// A job is some tasks, of which a few may run at once.
type job struct {
	tasks, atOnce int
	task          task
}

// run yields the pairs in the order of the tasks.
func (j job) run(ctx context.Context, meter progress.Meter, yield func(Pair, error) bool) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if j.tasks > 1 && parallel.Workers() > 1 {
		j.task = j.inBackground(&running)
	}
	var stopped error
	put := func(p Pair) bool {
		if ctx.Err() != nil {
			return false
		}
		if !yield(p, nil) {
			stopped = errStopped
			cancel()
		}
		return stopped == nil
	}
	for i := range j.tasks {
		if err := j.task(ctx, i, put); err != nil || ctx.Err() != nil {
			return cmp.Or(stopped, ctx.Err(), err)
		}
		meter.Report(float64(i+1) / float64(j.tasks))
	}
	if j.tasks == 0 {
		meter.Report(1)
	}
	return nil
}

// inBackground returns a task that starts the next few of the job's own in other
// goroutines, and passes on what the first finds. The others wait once they have
// filled their outlets, which bounds the memory.
func (j job) inBackground(running *sync.WaitGroup) task {
	var outlets []*outlet
	return func(ctx context.Context, i int, put func(Pair) bool) error {
		for len(outlets) < min(j.atOnce, j.tasks-i) {
			next, out := i+len(outlets), &outlet{ctx: ctx, chunks: make(chan []Pair, chunksAhead)}
			outlets = append(outlets, out)
			running.Go(func() { out.fill(j.task, next) })
		}
		first := outlets[0]
		outlets = outlets[1:]
		return first.drain(put)
	}
}

const (
	chunkSize   = 2048
	chunksAhead = 64
)

var spareChunks = sync.Pool{New: func() any { return new([chunkSize]Pair) }}

// An outlet carries the pairs of one task, and then its fate, to the caller's goroutine.
type outlet struct {
	ctx      context.Context
	chunk    []Pair
	chunks   chan []Pair
	err      error
	panicked any
}

func (o *outlet) fill(t task, i int) {
	defer close(o.chunks)
	defer func() { o.panicked = recover() }()
	o.err = t(o.ctx, i, o.put)
	o.flush()
}

func (o *outlet) put(p Pair) bool {
	if len(o.chunk) == cap(o.chunk) {
		if !o.flush() {
			return false
		}
		o.chunk = spareChunks.Get().(*[chunkSize]Pair)[:0]
	}
	o.chunk = append(o.chunk, p)
	return true
}

// flush sends the chunk, unless the job has ended.
func (o *outlet) flush() bool {
	if o.chunk != nil {
		select {
		case o.chunks <- o.chunk:
		case <-o.ctx.Done():
		}
		o.chunk = nil
	}
	return o.ctx.Err() == nil
}

func (o *outlet) drain(put func(Pair) bool) error {
	for chunk := range o.chunks {
		for _, p := range chunk {
			if !put(p) {
				return nil
			}
		}
		spareChunks.Put((*[chunkSize]Pair)(chunk[:chunkSize]))
	}
	if o.panicked != nil {
		panic(o.panicked)
	}
	return o.err
}
