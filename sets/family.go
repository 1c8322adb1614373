package sets

import (
	"cmp"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/metric"
)

// A family is some sets whose elements have been replaced by the tokens of a [vocabulary].
type family struct {
	tokens   []int32 // of one set after another
	starts   []int32 // where each set begins, and the last one ends
	distinct int
}

func (f *family) set(item int) []int32 { return f.tokens[f.starts[item]:f.starts[item+1]] }

func packSets[E cmp.Ordered](items []Set[E]) (metric.Store[Set[E]], error) {
	st, err := newStore(items)
	if err != nil {
		return metric.Store[Set[E]]{}, err
	}
	return metric.Store[Set[E]]{Item: st.item, Probe: st.probe, Data: &st.family}, nil
}

func (st *store[E]) probe() (bnb.Probe, func(Set[E]) error) {
	p := st.newProbe()
	var spare Set[E]
	return p, func(query Set[E]) error {
		query = query.ascending(&spare)
		if hasNaN(query) {
			return errNaN
		}
		p.reset(len(query))
		for _, e := range query {
			if token, ok := st.find(e); ok {
				p.add(token)
			}
		}
		return nil
	}
}

// A probe measures the Jaccard distance from a query to the sets of a family.
type probe struct {
	family *family
	size   int      // of the query, with the elements that no set has
	tokens []int32  // of the other elements, in any order
	has    []uint64 // a bit for each token
	end    int      // a join leaves out the sets from this rank on
	byRank []int32  // the items, for a join
}

func (f *family) newProbe() *probe {
	return &probe{family: f, has: make([]uint64, (f.distinct+63)/64), end: len(f.starts) - 1}
}

// reset begins a query of the given size.
func (p *probe) reset(size int) {
	for _, token := range p.tokens {
		p.has[token>>6] = 0
	}
	p.tokens = p.tokens[:0]
	p.size = size
}

func (p *probe) add(token int32) {
	p.tokens = append(p.tokens, token)
	p.has[token>>6] |= 1 << (token & 63)
}

// bound returns the least distance to a set of some size that shares at most so many elements.
func (p *probe) bound(most, size int) float64 { return jaccard(min(most, size), p.size, size) }

// Distance gives up once the item would be too far even if it shared all its remaining elements.
func (p *probe) Distance(item int, limit float64) float64 {
	const stretch = 32 // elements, beside which the bound's division costs little
	set, has := p.family.set(item), p.has
	shared := 0
	for rest := set; ; {
		bound := jaccard(min(shared+len(rest), len(p.tokens)), p.size, len(set))
		if len(rest) == 0 || bound > limit {
			return bound
		}
		n := min(len(rest), stretch)
		for _, token := range rest[:n] {
			shared += int(has[token>>6] >> (token & 63) & 1)
		}
		rest = rest[n:]
	}
}
