package join

import (
	"context"
	"sync"
)

const (
	chunkSize = 2048 // pairs, or 48 KB; enough to make the cost of a channel small
	allChunks = 512  // that a job's outlets hold together
	minChunks = 2    // of one outlet: one that is being filled, and one that waits
	maxChunks = 64   // of one outlet; a task that finds more waits for the reader anyway
)

var spareChunks = sync.Pool{New: func() any { return new([chunkSize]Pair) }}

// An outlet carries the pairs of one task, and then its error or panic, to the caller's goroutine.
type outlet struct {
	ctx      context.Context
	chunk    []Pair // is being filled
	chunks   chan []Pair
	err      error
	panicked any
}

// newOutlet returns one of n outlets that are open at a time.
func newOutlet(ctx context.Context, n int) *outlet {
	return &outlet{ctx: ctx, chunks: make(chan []Pair, min(allChunks/n, maxChunks)-1)}
}

// fill runs the i-th task.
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

// flush sends the chunk, and reports whether the job goes on.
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

// drain passes the pairs on as they come, until the task has ended.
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
