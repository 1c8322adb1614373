package strs

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/internal/countdown"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/metric"
)

// A spy is a metric that counts the work of its measure.
type spy struct {
	*edits
	distances, scans atomic.Int64
	onWork           func()
}

func spyOn(e *edits) *spy { return &spy{edits: e, onWork: func() {}} }

func (s *spy) Distance(a, b string) float64 { return s.between(a, b) }

func (s *spy) Traits() metric.Traits[string] { return traits(s, "spy", s) }

func (s *spy) distance(q *query, text string, limit float64) float64 {
	s.distances.Add(1)
	s.onWork()
	return s.edits.distance(q, text, limit)
}

func (s *spy) scan(f *finder, dst []int32, g *group, ranks kernel.Span, radius float64) ([]int32, kernel.Span) {
	s.scans.Add(1)
	s.onWork()
	return s.edits.scan(f, dst, g, ranks, radius)
}

// The strings are long and unrelated, so that nothing is found for a long time.
// Each distance and each scan is short, and a job may finish those that it has begun.
func TestAContextStopsTheWorkOnLongStrings(t *testing.T) {
	w := writer{rand.New(rand.NewPCG(10, 10)), alphabets[2]}
	items := make([]string, 3*kernel.TextBlock)
	for i := range items {
		items[i] = w.word(1000 + i/1500*i%7) // a few of the lengths are too rare for a scan
	}
	query := w.word(1000)
	m := spyOn(levenshtein)
	x := must(nearby.New(items, m))
	jobs := map[string]func(context.Context) error{
		"a search": func(ctx context.Context) error {
			_, err := x.SearchContext(ctx, query, index.Within(500))
			return err
		},
		"a batch": func(ctx context.Context) error {
			_, err := x.Batch(ctx, []string{query}, index.Nearest(10))
			return err
		},
		"a join": func(ctx context.Context) error {
			for _, err := range join.Pairs(ctx, x, 500) {
				if err != nil {
					return err
				}
			}
			return nil
		},
	}
	for name, job := range jobs {
		for _, cancelAt := range []int64{1, 2, 10, 30} {
			ctx, cancel := context.WithCancel(t.Context())
			var work, late atomic.Int64
			var cancelled atomic.Bool // unlike ctx.Err, only once a job's own context has ended too
			m.onWork = func() {
				if cancelled.Load() {
					late.Add(1)
				}
				if work.Add(1) == cancelAt {
					cancel()
					cancelled.Store(true)
				}
			}
			err := job(ctx)
			const tasksAtOnce, pairsPerPoll = 4, 3
			if most := int64(tasksAtOnce * pairsPerPoll * parallel.Workers()); !errors.Is(err, context.Canceled) || late.Load() > most {
				t.Errorf("%s, cancelled at step %d, takes %d more and returns %v", name, cancelAt, late.Load(), err)
			}
			cancel()
		}
	}
}

// Only a search that asks within the distance asks often enough.
func TestAContextStopsOneLongDistance(t *testing.T) {
	const looks = 30
	w := writer{rand.New(rand.NewPCG(11, 11)), alphabets[2]}
	item, query := w.word(2*looks*pollRows), w.word(2*looks*pollRows)
	for _, m := range []metric.Metric[string]{Damerau{}, Prefix{}, JaroWinkler{}, metric.Bounded(Levenshtein{}, metric.Capped(1, Levenshtein{}))} {
		ctx := countdown.After(t.Context(), looks)
		x := must(nearby.New([]string{item}, m))
		if _, err := x.SearchContext(ctx, query, index.Nearest(1)); !errors.Is(err, context.Canceled) {
			t.Errorf("%T gives the error %v", m, err)
		}
	}
}
