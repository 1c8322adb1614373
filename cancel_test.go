package nearby_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/metric"
)

// checkCancel ends the context from within the search, by way of its filter.
func (k kind[T]) checkCancel(t *testing.T) {
	items := sample(1, 600, k.make)
	for _, b := range k.builders() {
		x := indexOf(t, items, k.metric, b)
		want, _ := x.Nearest(items[0], 5)
		if got, err := x.SearchContext(t.Context(), items[0], index.Nearest(5)); !sameNeighbors(got, want) {
			t.Errorf("%s: a live context gives %v, %v", x.Structure(), got, err)
		}
		cancelling := func() (context.Context, index.Query) {
			ctx, cancel := context.WithCancel(t.Context())
			t.Cleanup(cancel)
			return ctx, index.Nearest(5).Where(func(int) bool { cancel(); return true })
		}
		ctx, query := cancelling()
		if got, err := x.SearchContext(ctx, items[0], query); got != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("%s: a cancelled search gives %v, %v", x.Structure(), got, err)
		}
		ctx, query = cancelling()
		if got, err := x.Batch(ctx, items[:1], query); got != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("%s: a cancelled batch gives %v, %v", x.Structure(), got, err)
		}
	}
}

func TestCancelledSearches(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.String(), k.checkCancel)
	}
}

func TestCancellingStopsTheCalls(t *testing.T) {
	const n, cancelAt, stride = 50_000, 100, 1024
	var calls atomic.Int64
	cancel := context.CancelFunc(func() {})
	counted := func(a, b [2]int) int {
		if calls.Add(1) >= cancelAt { // not at one call alone, whose goroutine could be held up
			cancel()
		}
		return blocks(a, b)
	}
	cells := make([][2]int, n)
	for i := range cells {
		cells[i] = [2]int{i % 250, i / 250}
	}
	for _, m := range []metric.Metric[[2]int]{metric.Func(counted), metric.NonMetric(counted)} {
		x := indexOf(t, cells, m, nearby.Auto(m))
		for _, query := range []index.Query{index.Nearest(n), index.Within(300).Where(func(id int) bool { return id > 5 })} {
			ctx, stop := context.WithCancel(t.Context())
			cancel = stop
			calls.Store(0)
			_, err := x.Batch(ctx, cells[:8], query)
			if most := int64(cancelAt + stride*parallel.Workers()); !errors.Is(err, context.Canceled) || calls.Load() > most {
				t.Errorf("%s: %d calls, with the error %v", x.Structure(), calls.Load(), err)
			}
			stop()
		}
	}
}

// A batch builds an index of the few items that its filter passes.
func TestCancellingStopsABatchThatIsNarrowed(t *testing.T) {
	cells := sample(1, 50_000, someCell)
	m := metric.NonMetric(blocks)
	x := indexOf(t, cells, m, nearby.Auto(m))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	asked := 0
	_, err := x.Batch(ctx, cells[:1000], index.Nearest(10).Where(func(id int) bool { asked++; return id%500 == 0 }))
	if !errors.Is(err, context.Canceled) || asked > len(cells)/10 {
		t.Errorf("the filter was asked %d times, and the error is %v", asked, err)
	}
}
