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
func (p *plain) alike(_, _ int) int      { return 1 }
func (p *plain) failureCost(int) float64 { return 2 }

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

func (p *plain) sift(w *sweep, tile []*query) {
	for _, q := range tile {
		probe, passed := q.search.Probe().(bnb.TermProbe), &w.first[0]
		passed.Blocks, passed.Masks = 0, [kernel.Blocks]uint64{}
		for i := range w.items {
			// A NaN goes on, for the search to report.
			if item := w.leaf*leafSize + i; q.search.Admits(item) && !(probe.Partial(item, w.end(w.stage)) > q.reach) {
				passed.Blocks |= 1 << (i / kernel.Block)
				passed.Masks[i/kernel.Block] |= 1 << (i % kernel.Block)
			}
		}
		w.revisit(q, passed)
	}
}

// finish leaves the remaining dimensions to the distance itself.
func (p *plain) finish(_ *sweep, q *query, first int, survivors uint64, _ *[kernel.Block]int32) int {
	for i := range eachBit(survivors) {
		q.nominate(first+i, 0)
	}
	return bits.OnesCount64(survivors)
}

func (p *plain) measure(q *query, candidates []kernel.Key) {
	for _, c := range candidates {
		q.search.Scan(int(uint32(c)))
	}
}
