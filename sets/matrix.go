package sets

import (
	"cmp"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/metric"
)

// A matrix is some sparse vectors: a family with a weight for each token of each set.
type matrix struct {
	*family
	weights []float32
	squares []float64 // each vector's squared length
}

func packVectors[E cmp.Ordered](items []Weighted[E]) (metric.Store[Weighted[E]], error) {
	var none metric.Store[Weighted[E]]
	elements := make([]Set[E], len(items))
	weights := make([][]float32, len(items))
	for i, item := range items {
		v, err := item.canonical()
		if err != nil {
			return none, &bnb.ItemError{Items: []int{i}, Err: err}
		}
		elements[i], weights[i] = v.Elements, v.Weights
	}
	st, err := newStore(elements)
	if err != nil {
		return none, err
	}
	m := &matrix{family: &st.family, weights: huge.Make[float32](len(st.tokens)), squares: make([]float64, len(items))}
	for i, own := range weights {
		copy(m.weights[m.starts[i]:], own)
		m.squares[i] = squaredLength(own)
	}
	return metric.Store[Weighted[E]]{
		Item:  func(i int) Weighted[E] { return Weighted[E]{st.item(i), row(m.weights, m.starts, i)} },
		Probe: func() (bnb.Probe, func(Weighted[E]) error) { return st.cosineProbe(m) },
		Data:  m,
	}, nil
}

func (st *store[E]) cosineProbe(m *matrix) (bnb.Probe, func(Weighted[E]) error) {
	p := m.newProbe()
	return p, func(query Weighted[E]) error {
		query, err := query.canonical()
		if err != nil {
			return err
		}
		p.reset(squaredLength(query.Weights))
		for i, e := range query.Elements {
			if token, ok := st.find(e); ok {
				p.add(token, query.Weights[i])
			}
		}
		return nil
	}
}

// prefetch asks for what it takes to measure an item.
func (m *matrix) prefetch(item int) {
	kernel.Prefetch(m.set(item))
	kernel.Prefetch(row(m.weights, m.starts, item))
}

// A cosineProbe measures from a query to the vectors of a matrix.
type cosineProbe struct {
	matrix  *matrix
	square  float64   // the query's squared length, with the elements that no vector has
	tokens  []int32   // of the other elements
	weights []float32 // for every token
	end     int       // a join leaves out the items from this one on
}

func (m *matrix) newProbe() *cosineProbe {
	return &cosineProbe{matrix: m, weights: make([]float32, m.distinct), end: len(m.squares)}
}

// reset begins a query of the given squared length.
func (p *cosineProbe) reset(square float64) {
	for _, token := range p.tokens {
		p.weights[token] = 0
	}
	p.tokens = p.tokens[:0]
	p.square = square
}

func (p *cosineProbe) add(token int32, weight float32) {
	p.tokens = append(p.tokens, token)
	p.weights[token] = weight
}

// Distance adds the products in the order of the elements, as [Cosine.Distance]
// does. Those of the elements that the query lacks are 0, and change no bit.
func (p *cosineProbe) Distance(item int, _ float64) float64 {
	m, query := p.matrix, p.weights
	tokens := m.set(item)
	weights := m.weights[m.starts[item]:][:len(tokens)]
	dot := 0.0
	for i, token := range tokens {
		dot += float64(query[token]) * float64(weights[i])
	}
	return cosine(dot, p.square, m.squares[item])
}
