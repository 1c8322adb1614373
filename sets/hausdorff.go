package sets

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/metric"
)

// Hausdorff measures sets of points by the farthest that a point of either set
// is, under m, from the nearest point of the other. It is a metric if m is.
// An empty set is infinitely far from any other, so an index refuses it.
func Hausdorff[T any](m metric.Metric[T]) metric.Metric[[]T] { return hausdorff[T]{m} }

type hausdorff[T any] struct{ inner metric.Metric[T] }

func (m hausdorff[T]) Distance(a, b []T) float64 {
	if len(a) == 0 && len(b) == 0 {
		return 0
	}
	return farthest(len(a), len(b), math.Inf(1), func(i, j int, _ float64) float64 {
		return m.inner.Distance(a[i], b[j])
	})
}

// farthest returns the Hausdorff distance between sets of a and b points.
// Like the distance between two points, it may stop at any value above a limit.
func farthest(a, b int, limit float64, distance func(i, j int, limit float64) float64) float64 {
	worst := directed(a, b, math.Inf(-1), limit, distance)
	return directed(b, a, worst, limit, func(j, i int, limit float64) float64 { return distance(i, j, limit) })
}

// directed raises worst to the distance from each of a points to the nearest of
// b others. A point is done once any other lies within worst. Outlines and tracks
// list close points together, so each point begins where the last one was done.
func directed(a, b int, worst, limit float64, distance func(i, j int, limit float64) float64) float64 {
	j := 0
	for i := 0; i < a && worst <= limit; i++ {
		nearest := math.Inf(1)
		for range b {
			nearest = min(nearest, distance(i, j, min(nearest, limit)))
			if nearest <= worst {
				break
			}
			j++
			if j == b {
				j = 0
			}
		}
		worst = max(worst, nearest)
	}
	return worst
}

func (m hausdorff[T]) Traits() metric.Traits[[]T] {
	inner := metric.TraitsOf(m.inner)
	t := metric.Traits[[]T]{
		Owner: m, Integer: inner.Integer, NoTriangle: inner.NoTriangle, Symmetric: inner.Symmetric, Proven: inner.Proven,
		NonNegative: inner.NonNegative,
	}
	if inner.Name != "" {
		t.Name = fmt.Sprintf("hausdorff(%s)", inner.Name)
	}
	t.Pack = func(items [][]T) (metric.Store[[]T], error) { return packPoints(items, inner.Pack) }
	return t
}

var errEmpty = errors.New("the set is empty, so it has no Hausdorff distance")

// packPoints keeps the points of all the sets in one store of the inner metric.
func packPoints[T any](items [][]T, pack func([]T) (metric.Store[T], error)) (metric.Store[[]T], error) {
	starts := make([]int, len(items)+1)
	for i, set := range items {
		if len(set) == 0 {
			return metric.Store[[]T]{}, &bnb.ItemError{Items: []int{i}, Err: errEmpty}
		}
		starts[i+1] = starts[i] + len(set)
	}
	points := slices.Concat(items...)
	store, err := pack(points)
	if err != nil {
		return metric.Store[[]T]{}, blameSet(err, starts)
	}
	for i := range points {
		points[i] = store.Item(i)
	}
	return metric.Store[[]T]{
		Item: func(i int) []T { return points[starts[i]:starts[i+1]:starts[i+1]] },
		Probe: func() (bnb.Probe, func([]T) error) {
			p := &pointsProbe[T]{store: store, starts: starts}
			return p, p.aim
		},
	}, nil
}

// blameSet turns an error about a point into one about its set.
func blameSet(err error, starts []int) error {
	e, ok := errors.AsType[*bnb.ItemError](err)
	if !ok {
		return err
	}
	point := e.Items[len(e.Items)-1]
	next, _ := slices.BinarySearch(starts, point+1)
	return &bnb.ItemError{Items: []int{next - 1}, Err: fmt.Errorf("point %d: %w", point-starts[next-1], e.Err)}
}

// A pointsProbe has a probe of the inner metric for each point of the query.
type pointsProbe[T any] struct {
	store   metric.Store[T]
	starts  []int
	size    int // of the query; further probes are left from larger ones
	probes  []bnb.Probe
	aims    []func(T) error
	stopped func() bool // nil unless the query can be cancelled
}

// StopWith makes this an engine.SlowProbe: two long tracks take millions of distances.
func (p *pointsProbe[T]) StopWith(stopped func() bool) { p.stopped = stopped }

func (p *pointsProbe[T]) aim(query []T) error {
	p.stopped = nil
	p.size = len(query)
	if p.size == 0 {
		return errEmpty
	}
	for i, point := range query {
		if i == len(p.probes) {
			probe, aim := p.store.Probe()
			p.probes = append(p.probes, probe)
			p.aims = append(p.aims, aim)
		}
		if err := p.aims[i](point); err != nil {
			return fmt.Errorf("point %d: %w", i, err)
		}
	}
	return nil
}

func (p *pointsProbe[T]) Distance(item int, limit float64) float64 {
	first := p.starts[item]
	return farthest(p.size, p.starts[item+1]-first, limit, func(i, j int, limit float64) float64 {
		if p.stopped != nil && p.stopped() {
			return 0 // which ends each point's search at once
		}
		return p.probes[i].Distance(first+j, limit)
	})
}
