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
	querySquare float64 // if the store has squares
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
	p.point = p.point[:0]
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
	if len(p.point) == 0 { // a metric tree never asks
		p.point = widen(p.point, p.query)
	}
	return p.point
}

// coordinatesAhead are on their way from memory at once: too few to push each other out of the cache.
const coordinatesAhead = 2048

func (p *probe[F]) Distances(items []int32, out []float64) {
	ahead := min(1+coordinatesAhead/max(p.width, 1), len(items))
	p.Prefetch(items[:ahead])
	if p.squares != nil {
		kernel.PrefetchRows(p.squares, 1, items)
	}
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
