package vector

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A probe implements bnb.PointProbe.
type probe[F Element] struct {
	gauge
	*store[F]
	query       []F
	point       []float64
	wide        []float64 // the query as float64, once it is needed
	querySquare float64   // if the store has squares
}

func (s *store[F]) probe() (bnb.Probe, func([]F) error) {
	p := &probe[F]{store: s, gauge: direct(s.width)}
	if raw, ok := any(p).(*probe[float32]); ok && s.transform == nil && !s.lifted {
		return &rawProbe{probe: raw}, p.aim
	}
	return p, p.aim
}

// A rawProbe implements engine.RawProbe.
type rawProbe struct {
	*probe[float32]
	item []float32
}

func (p *rawProbe) DistancesTo(words []uint32, starts []int, stride int, out []float64) {
	if p.norm == 2 && len(p.query) <= kernel.ShortFold { // the squares of float32 gaps neither overflow nor underflow
		kernel.Euclidean(p.Point(), words, starts, stride, out)
		return
	}
	for i, start := range starts {
		p.item = p.item[:0]
		for axis := range p.query {
			p.item = append(p.item, math.Float32frombits(words[start+axis*stride]))
		}
		out[i] = p.owner.Distance(p.query, p.item)
	}
}

func (p *probe[F]) aim(query []F) (err error) {
	if err := p.checkLength(len(query)); err != nil {
		return err
	}
	if err := checkFinite(query); err != nil {
		return err
	}
	p.query = query
	p.wide = p.wide[:0]
	if p.squares != nil {
		p.querySquare = square(query)
	}
	if p.lifted {
		p.point = append(widen(p.point, query), 0)
		p.gauge = p.lift.aim(p.point)
	} else if p.transform != nil {
		p.point = widen(p.point, query)
		p.gauge, err = p.transform(p.point)
	}
	return err
}

func (p *probe[F]) Point() []float64 {
	if p.lifted || p.transform != nil {
		return p.point
	}
	return p.widened()
}

func (p *probe[F]) widened() []float64 {
	if len(p.wide) == 0 { // a metric tree never asks
		p.wide = widen(p.wide, p.query)
	}
	return p.wide
}

// coordinatesAtOnce make a call of the kernel that lasts about a millisecond at most.
const coordinatesAtOnce = 1 << 21

func (p *probe[F]) Distances(items []int32, out []float64) {
	term, folds := p.term()
	if !folds {
		p.measureEach(items, out)
		return
	}
	if p.squares != nil {
		kernel.PrefetchRows(p.squares, 1, items)
	}
	for from, n := 0, 1+coordinatesAtOnce/max(p.width, 1); from < len(items); from += n {
		kernel.FoldRows(term, p.widened(), p.flat, items[from:min(from+n, len(items))], out[from:])
	}
	switch term {
	case kernel.SquaredGap:
		p.takeRoots(items, out)
	case kernel.Product:
		p.takeCosines(items, out)
	default: // the fold is the distance
	}
}

// term returns that of which a distance is made, if the kernel can reach the rows by itself.
func (s *store[F]) term() (term kernel.Term, ok bool) {
	plain := s.transform == nil && !s.lifted
	switch {
	case s.picked != nil || s.touch != nil:
	case s.squares != nil:
		return kernel.Product, true
	case plain && s.norm == 2:
		return kernel.SquaredGap, true
	case plain && s.norm == 1:
		return kernel.AbsoluteGap, true
	case plain && math.IsInf(s.norm, 1):
		return kernel.LargestGap, true
	}
	return 0, false
}

// takeRoots finishes Euclidean distances.
func (p *probe[F]) takeRoots(items []int32, sums []float64) {
	for i, sum := range sums[:len(items)] {
		if ordinary(sum) {
			sums[i] = math.Sqrt(sum)
		} else {
			sums[i] = p.Distance(int(items[i]), 0)
		}
	}
}

// takeCosines finishes cosine distances.
func (p *probe[F]) takeCosines(items []int32, products []float64) {
	for i, item := range items {
		if square := p.squares[item]; ordinary(square) && ordinary(p.querySquare) {
			products[i] = cosineOf(products[i], p.querySquare, square)
		} else {
			products[i] = p.Distance(int(item), 0)
		}
	}
}

// coordinatesAhead are on their way from memory at once: too few to push each other out of the cache.
const coordinatesAhead = 2048

func (p *probe[F]) measureEach(items []int32, out []float64) {
	ahead := min(1+coordinatesAhead/max(p.width, 1), len(items))
	p.Prefetch(items[:ahead])
	for i, item := range items {
		if i+ahead < len(items) {
			p.Prefetch(items[i+ahead:][:1])
		}
		out[i] = p.Distance(int(item), 0)
	}
}

func (p *probe[F]) Distance(item int, _ float64) float64 {
	if p.squares != nil {
		return cosine(p.query, p.row(item), p.querySquare, p.squares[item])
	}
	return p.owner.Distance(p.query, p.row(item))
}
