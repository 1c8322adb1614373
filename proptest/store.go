package proptest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/metric"
)

// checkStore compares a metric's fast paths with its distances d.
func checkStore[T any](m metric.Metric[T], all metric.Store[T], items []T, d table) error {
	// A query may be unlike anything stored, so half of the items are packed too.
	half := (len(items) + 1) / 2
	some, err := metric.TraitsOf(m).Pack(items[:half])
	if err != nil {
		return err
	}
	for i, store := range []metric.Store[T]{all, some} {
		stored := []int{len(items), half}[i]
		probe, aim := store.Probe()
		for q, query := range items {
			if err := aim(query); err != nil {
				return blame([]int{q}, "Pack takes it, but a probe refuses it: %w", err)
			}
			for item, want := range d[q][:stored] {
				if got := m.Distance(query, store.Item(item)); got != want {
					return blame([]int{q, item}, "their distance is %v, but %v once the store has held the second", want, got)
				}
				if err := checkProbe(probe, q, item, d[q]); err != nil {
					return err
				}
			}
			if points, ok := store.Data.(bnb.Points); ok {
				if err := checkPoints(points, probe, q, d[q][:stored]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func checkProbe(probe bnb.Probe, q, item int, d row) error {
	want := d[item]
	limits := []float64{math.Inf(1), want, math.Nextafter(want, math.Inf(-1)), want - 1, want + 1, want / 2, 0, d[(item+1)%len(d)]}
	for _, limit := range limits {
		if limit < 0 && want >= 0 {
			continue
		}
		got := probe.Distance(item, limit)
		if abandoned := want > limit && got > limit && !math.IsInf(got, 1); got != want && !abandoned {
			return blame([]int{q, item}, "their distance is %v, but a probe with the limit %v gives %v", want, limit, got)
		}
	}
	return nil
}

func checkPoints(points bnb.Points, probe bnb.Probe, q int, d row) error {
	p, ok := probe.(bnb.PointProbe)
	if !ok {
		return blame([]int{q}, "the store has Points, but its probe, a %T, is no PointProbe", probe)
	}
	// The gaps computed here are rounded too.
	low, high := make([]float64, len(d)), make([]float64, len(d))
	for item := range d {
		point := make([]float64, points.Dim())
		points.Point(item, point)
		gap, margin := lp(p.Point(), point, points.Norm()), float64(len(point)+8)*0x1p-52
		low[item], high[item] = max(0, gap*(1-margin)-math.SmallestNonzeroFloat64), gap*(1+margin)
	}
	for item, distance := range d {
		pair := []int{q, item}
		if reach := p.Reach(distance); !(reach >= low[item]) {
			return blame(pair, "their gap is %v, but Reach of their distance %v is %v", low[item], distance, reach)
		}
		if bound := p.Bound(low[item]); !(bound <= distance) {
			return blame(pair, "their distance is %v, but Bound of their gap %v is %v", distance, low[item], bound)
		}
		for other := range d {
			if low[other] > high[item]*(1+0x1p-30)+p.Blur() && d[other] <= distance {
				return blame([]int{q, item, other}, "the gaps from the first, %v and %v, differ by more than Blur %v, but the distances are %v and %v",
					high[item], low[other], p.Blur(), distance, d[other])
			}
		}
	}
	return nil
}

// lp returns the Lp distance, scaled on the way so that no power overflows.
func lp(a, b []float64, p float64) float64 {
	diff := floats.SubTo(slices.Clone(a), a, b)
	largest := floats.Norm(diff, math.Inf(1))
	if largest == 0 || math.IsInf(largest, 1) {
		return largest
	}
	for i := range diff {
		diff[i] /= largest
	}
	return largest * floats.Norm(diff, p)
}
