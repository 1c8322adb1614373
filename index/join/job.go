package join

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"sync"

	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/progress"
)

// errStopped unwinds a join whose loop has ended.
var errStopped = errors.New("stopped")

// sequence makes an iterator that ends with the error of produce.
func sequence[V any](produce func(yield func(V, error) bool) error) iter.Seq2[V, error] {
	return func(yield func(V, error) bool) {
		err := produce(yield)
		if err != nil && !errors.Is(err, errStopped) {
			var none V
			yield(none, err)
		}
	}
}

// yieldAll passes on results that are already known, until the loop or the context ends.
func yieldAll[V any](ctx context.Context, all iter.Seq[V], yield func(V, error) bool) error {
	for v := range all {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !yield(v, nil) {
			break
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

// shortTasks is the job of n tasks that each use one core.
func shortTasks(n int, t task) job {
	const perCore = 4 // a core finds other work while a slow task holds up the results
	return job{tasks: n, atOnce: min(perCore*parallel.Workers(), allChunks/minChunks), task: t}
}

// blocks is the job with a task for each block of the ids. A block's batches use
// all cores, so it is enough to run one while another is read.
func blocks(ids []int, size int, block func(ctx context.Context, ids []int, put func(Pair) bool) error) job {
	return job{tasks: ceil.Div(len(ids), size), atOnce: 2, task: func(ctx context.Context, i int, put func(Pair) bool) error {
		return block(ctx, ids[i*size:min((i+1)*size, len(ids))], put)
	}}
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
		err := j.task(ctx, i, put)
		if err != nil || ctx.Err() != nil {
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
			next := i + len(outlets)
			out := newOutlet(ctx, j.atOnce)
			outlets = append(outlets, out)
			running.Go(func() { out.fill(j.task, next) })
		}
		first := outlets[0]
		outlets = outlets[1:]
		return first.drain(put)
	}
}
