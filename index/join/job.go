package join

import (
	"context"
	"errors"
	"iter"
	"sync"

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

// A job is tasks that find pairs. A few run at once, and the pairs come out in
// the tasks' order. Those that are ahead wait once they have filled their
// outlets, which bounds the memory.
type job struct {
	tasks, atOnce int
	task          func(ctx context.Context, i int, out *outlet) error
}

func (j job) run(ctx context.Context, meter progress.Meter, yield func(Pair, error) bool) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var outlets []*outlet
	for i := range j.tasks {
		for len(outlets) < min(j.atOnce, j.tasks-i) {
			next, out := i+len(outlets), &outlet{ctx: ctx, chunks: make(chan []Pair, chunksAhead)}
			outlets = append(outlets, out)
			running.Go(func() { out.fill(func() error { return j.task(ctx, next, out) }) })
		}
		if err := outlets[0].drain(yield); err != nil {
			return err
		}
		outlets = outlets[1:]
		meter.Report(float64(i+1) / float64(j.tasks))
	}
	if j.tasks == 0 {
		meter.Report(1)
	}
	return nil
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

func (o *outlet) fill(task func() error) {
	defer close(o.chunks)
	defer func() { o.panicked = recover() }()
	o.err = task()
	o.flush()
}

// put sends a pair. Soon after the job ends, it returns false.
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

func (o *outlet) drain(yield func(Pair, error) bool) error {
	for chunk := range o.chunks {
		if o.ctx.Err() != nil { // chunks may have been dropped
			break
		}
		for _, p := range chunk {
			if !yield(p, nil) {
				return errStopped
			}
		}
		spareChunks.Put((*[chunkSize]Pair)(chunk[:chunkSize]))
	}
	if err := o.ctx.Err(); err != nil {
		return err
	}
	if o.panicked != nil {
		panic(o.panicked)
	}
	return o.err
}
