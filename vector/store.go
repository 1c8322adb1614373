package vector

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/metric"
)

// A store holds vectors row after row. It implements bnb.Points.
type store[F Element] struct {
	*geometry[F]
	flat    []F
	width   int           // 0 in an empty store that takes any query
	longest float64       // the largest length of a row, under a lifted geometry
	touch   func(row int) // see metric.Joined
}

func (g *geometry[F]) pack(items [][]F) (metric.Store[[]F], error) {
	if g.err != nil {
		return metric.Store[[]F]{}, g.err
	}
	s := &store[F]{geometry: g, width: g.dim}
	for i, item := range items { // before anything is allocated
		if err := s.checkLength(len(item)); err != nil {
			return metric.Store[[]F]{}, &bnb.ItemError{Items: []int{i}, Err: err}
		}
		s.width = len(item)
	}
	s.flat = huge.Make[F](len(items) * s.width)
	return s.accept(len(items), items)
}

func (g *geometry[F]) adopt(m metric.Joined[[]F]) (metric.Store[[]F], error) {
	if g.err != nil {
		return metric.Store[[]F]{}, g.err
	}
	s := &store[F]{geometry: g, width: g.dim}
	if err := s.checkLength(m.Width); err != nil {
		return metric.Store[[]F]{}, &bnb.ItemError{Items: []int{0}, Err: err}
	}
	s.flat, s.width = m.All, m.Width
	if m.Touch == nil {
		return s.accept(len(s.flat)/s.width, nil)
	}
	s.touch, s.longest = m.Touch, m.Scale
	return s.accept(0, nil)
}

// accept validates the first n rows, which it copies from items unless that is nil.
func (s *store[F]) accept(n int, items [][]F) (metric.Store[[]F], error) {
	var err error
	if chunk := max(1<<16/max(s.width, 1), 1); n <= chunk {
		err = s.fill(items, 0, n)
	} else {
		err = parallel.For(context.Background(), parallel.Workers(), (n+chunk-1)/chunk, func(_, i int) error {
			return s.fill(items, i*chunk, min((i+1)*chunk, n))
		})
	}
	for i := 0; s.lifted && i < n; i++ {
		s.longest = max(s.longest, length(s.row(i)))
	}
	return metric.Store[[]F]{Item: s.row, Probe: s.probe, Data: s, Scale: s.longest}, err
}

// fill validates some rows, after it has copied them from items unless that is nil.
func (s *store[F]) fill(items [][]F, from, to int) error {
	rows := s.flat[from*s.width : to*s.width]
	for i := from; items != nil && i < to; i++ {
		copy(rows[(i-from)*s.width:], items[i])
	}
	if s.transform == nil && checkFinite(rows) == nil {
		return nil
	}
	var point []float64
	for i := from; i < to; i++ {
		if s.angular && ordinary(kernel.Fold(kernel.Product, s.row(i), s.row(i))) { // so neither zero nor infinite
			continue
		}
		err := checkFinite(s.row(i))
		if err == nil && s.transform != nil {
			point = widen(point, s.row(i))
			_, err = s.transform(point)
		}
		if err != nil {
			return &bnb.ItemError{Items: []int{i}, Err: err}
		}
	}
	return nil
}

func (s *store[F]) row(i int) []F {
	if s.touch != nil {
		s.touch(i)
	}
	return s.flat[i*s.width : (i+1)*s.width : (i+1)*s.width]
}

func (s *store[F]) checkLength(n int) error {
	switch {
	case s.width != 0 && n != s.width:
		return fmt.Errorf("its dimension is %d, not %d", n, s.width)
	case n == 0:
		return errors.New("it has no coordinates")
	case n > MaxDim:
		return fmt.Errorf("its dimension is %d, above the limit of %d", n, MaxDim)
	}
	return nil
}

func checkFinite[F Element](v []F) error {
	if kernel.Fold(kernel.SquaredGap, v, v) == 0 { // x - x is NaN unless x is finite
		return nil
	}
	i := slices.IndexFunc(v, func(x F) bool { return x-x != 0 })
	return fmt.Errorf("coordinate %d is %v", i, v[i])
}

// widen copies v to dst as float64.
func widen[F Element](dst []float64, v []F) []float64 {
	dst = slices.Grow(dst[:0], len(v))[:len(v)]
	for i, x := range v {
		dst[i] = float64(x)
	}
	return dst
}

func (s *store[F]) Prefetch(items []int32) { kernel.PrefetchRows(s.flat, s.width, items) }

func (s *store[F]) Same(a, b int) bool { return slices.Equal(s.row(a), s.row(b)) }

func (s *store[F]) Norm() float64 { return s.norm }

func (s *store[F]) Dim() int {
	if s.lifted {
		return s.width + 1
	}
	return s.width
}

func (s *store[F]) Point(item int, dst []float64) {
	point := widen(dst, s.row(item))
	if s.lifted {
		lift(dst[:s.width+1], s.longest)
	} else if s.transform != nil {
		_, _ = s.transform(point) // pack has accepted the row
	}
}

// A probe implements bnb.PointProbe.
type probe[F Element] struct {
	gauge
	*store[F]
	query          []F
	point, scratch []float64
}

func (s *store[F]) probe() (bnb.Probe, func([]F) error) {
	p := &probe[F]{store: s, gauge: direct, scratch: make([]float64, s.width)}
	if raw, ok := any(p).(*probe[float32]); ok && s.transform == nil && !s.lifted {
		return rawProbe{raw}, p.aim
	}
	return p, p.aim
}

// A rawProbe implements bnb.RawProbe.
type rawProbe struct{ *probe[float32] }

func (p rawProbe) DistancesTo(points []float32, out []float64) {
	distance, query := p.distance, p.query
	if p.norm == 2 { // the squares of float32 gaps neither overflow nor underflow
		kernel.SquaredGaps(query, points, out)
		for i, squares := range out {
			out[i] = math.Sqrt(squares)
		}
		return
	}
	for i := range out {
		out[i] = distance(query, points[i*len(query):][:len(query)], nil)
	}
}

func (p *probe[F]) aim(query []F) (err error) {
	if err := p.checkLength(len(query)); err != nil {
		return err
	}
	if err := checkFinite(query); err != nil {
		return err
	}
	p.query, p.point = query, p.point[:0]
	if p.lifted {
		p.point = append(widen(p.point, query), 0)
		p.gauge = direction(p.point, p.longest)
	} else if p.transform != nil {
		p.point = widen(p.point, query)
		p.gauge, err = p.transform(p.point)
	}
	return err
}

func (p *probe[F]) Point() []float64 {
	if len(p.point) == 0 { // a metric tree never asks
		p.point = widen(p.point, p.query)
	}
	return p.point
}

// Distances keeps some rows on their way from memory, but too few to push each other out of the cache.
func (p *probe[F]) Distances(items []int32, out []float64) {
	ahead := min(1+2048/max(p.width, 1), len(items))
	p.Prefetch(items[:ahead])
	for i, item := range items {
		if i+ahead < len(items) {
			p.Prefetch(items[i+ahead:][:1])
		}
		out[i] = p.distance(p.query, p.row(int(item)), p.scratch)
	}
}

func (p *probe[F]) Distance(item int, _ float64) float64 {
	return p.distance(p.query, p.row(item), p.scratch)
}
