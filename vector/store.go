package vector

import (
	"errors"
	"fmt"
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
	lift    lift          // under a lifted geometry
	squares []float64     // of the rows under the cosine, unless they are mapped
	touch   func(row int) // see metric.Joined
	picked  []int32       // if not nil, the row of each item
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
	s.flat = m.All
	s.width = m.Width
	if m.Touch == nil {
		return s.accept(len(s.flat)/s.width, nil)
	}
	s.touch = m.Touch
	s.lift = liftOf(m.Scale)
	return s.public(), nil
}

// fillChunk is the number of coordinates that are worth a task of their own.
const fillChunk = 1 << 16

// accept validates the first n rows, which it copies from items unless that is nil.
func (s *store[F]) accept(n int, items [][]F) (metric.Store[[]F], error) {
	var err error
	if s.angular && !s.lifted && n > 0 {
		s.squares = make([]float64, n)
	}
	if chunk := max(fillChunk/max(s.width, 1), 1); n <= chunk {
		err = s.fill(items, 0, n)
	} else {
		err = parallel.TryChunks(n, chunk, func(from, to int) error { return s.fill(items, from, to) })
	}
	if s.lifted && err == nil {
		s.lift = s.chooseLift(n)
	}
	return s.public(), err
}

func (s *store[F]) public() metric.Store[[]F] {
	public := metric.Store[[]F]{Item: s.row, Probe: s.probe, Data: s, Scale: s.lift.scale()}
	if s.lift.outliers { // a structure that was saved under another lift must not be used
		public.Keys = func() any { return []float64{s.lift.length} }
	}
	return public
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
		if s.squares != nil {
			s.squares[i] = square(s.row(i))
			if ordinary(s.squares[i]) { // so neither zero nor infinite
				continue
			}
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

// Owner returns the metric that Pick's stores measure by.
func (s *store[F]) Owner() metric.Metric[[]F] { return s.owner }

// Pick returns a store of some items, which shares their rows. An index uses it to leave out copies.
func (s *store[F]) Pick(items []int32) metric.Store[[]F] {
	some := *s
	some.picked = items
	if s.squares != nil {
		some.squares = make([]float64, len(items))
		for i, item := range items {
			some.squares[i] = s.squares[item]
		}
	}
	return some.public()
}

func (s *store[F]) row(i int) []F {
	if s.picked != nil {
		i = int(s.picked[i])
	}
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
	i := slices.IndexFunc(v, func(x F) bool { return kernel.Value(x)*0 != 0 })
	return fmt.Errorf("coordinate %d is %v", i, kernel.Value(v[i]))
}

// widen copies v to dst as float64.
func widen[F Element](dst []float64, v []F) []float64 {
	dst = slices.Grow(dst[:0], len(v))[:len(v)]
	kernel.Widen(dst, v)
	return dst
}

func (s *store[F]) Prefetch(items []int32) {
	if s.picked == nil {
		kernel.PrefetchRows(s.flat, s.width, items)
		return
	}
	for _, item := range items {
		kernel.PrefetchRows(s.flat, s.width, s.picked[item:item+1])
	}
}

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
		s.lift.place(dst[:s.width+1])
	} else if s.transform != nil {
		_, _ = s.transform(point) // pack has accepted the row
	}
}
