package dds

import (
	"math"
	"math/bits"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// plain reads the coordinates themselves, through a [bnb.TermProbe]. Its slots
// are the items, and its gaps are distances. No term is negative, so
//
//	the sum of the first terms ≤ the distance.
type plain struct{ items int }

func (p *plain) String() string          { return "plain coordinates" }
func (p *plain) layout() (string, []any) { return "dds-plain/1", nil }
func (p *plain) fill(sp *bnb.Space) int  { return sp.Data.(bnb.Terms).Terms() }
func (p *plain) slots() int              { return p.items }

func (p *plain) begin(q *query) {
	for leaf := range ceilDiv(p.items, leafSize) {
		q.leaves[leaf] = key(1, uint32(leaf))
	}
}

func (p *plain) limits(q *query) (float64, kernel.Key) {
	if q.radius < 0 {
		return q.radius, 0
	}
	return q.radius, key(1, math.MaxUint32)
}

func (p *plain) sift(leaf, stage int, tile []*query, sieves []kernel.Sieve) {
	for i, q := range tile {
		probe, masks, dims := q.search.Probe().(bnb.TermProbe), &sieves[i].Masks, q.predictor.end(stage)
		clear(masks[:])
		for j := range min(p.items-leaf*leafSize, leafSize) {
			// A NaN goes on, for the search to report.
			if item := leaf*leafSize + j; q.search.Admits(item) && !(probe.Partial(item, dims) > q.reach) {
				masks[j/kernel.Block] |= 1 << (j % kernel.Block)
			}
		}
	}
}

// finish leaves the remaining dimensions to the distance itself.
func (p *plain) finish(q *query, block, _ int, survivors uint64, _ *kernel.Sieve) (reread, failed int) {
	for i := range eachBit(survivors) {
		q.nominate(block*kernel.Block+i, 0)
	}
	return 0, bits.OnesCount64(survivors)
}

func (p *plain) measure(q *query, candidates []kernel.Key) {
	for _, c := range candidates {
		q.search.Scan(int(uint32(c)))
	}
}
