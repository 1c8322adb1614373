package metric

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
)

// plain packs the items as they are.
func plain[T any](distance func(a, b T) float64) func([]T) (Store[T], error) {
	return func(items []T) (Store[T], error) {
		kept := slices.Clone(items)
		probe := func() (bnb.Probe, func(T) error) {
			p := &plainProbe[T]{distance: distance, items: kept}
			return p, func(query T) error { p.query = query; return nil }
		}
		return Store[T]{Item: func(i int) T { return kept[i] }, Probe: probe}, nil
	}
}

func keep[T any](items []T) func(int) T {
	kept := slices.Clone(items)
	return func(i int) T { return kept[i] }
}

type plainProbe[T any] struct {
	distance func(a, b T) float64
	items    []T
	query    T
}

func (p *plainProbe[T]) Distance(item int, _ float64) float64 {
	return p.distance(p.query, p.items[item])
}

func (p *plainProbe[T]) Distances(items []int32, out []float64) {
	distance, all := p.distance, p.items
	for i, item := range items {
		out[i] = distance(p.query, all[item])
	}
}

func (p *plainProbe[T]) NextWithin(radius float64, item, end int) (int, float64) {
	for ; item < end; item++ {
		if d := p.distance(p.query, p.items[item]); !(d > radius) || d > math.MaxFloat64 {
			return item, d
		}
	}
	return end, 0
}
