package dds

import (
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// plain reads the coordinates of so many items, through a [bnb.TermProbe].
// No term is negative, so
//
//	the sum of the first terms ≤ the distance.
type plain int

func (plain) String() string          { return "plain coordinates" }
func (plain) layout() (string, []any) { return "dds-plain/1", nil }
func (plain) fill(sp *bnb.Space) int  { return sp.Data.(bnb.Terms).Terms() }
func (n plain) slots() int            { return int(n) }
func (plain) alike(_, _ int) int      { return 1 }
func (plain) failureCost(int) float64 { return 1.5 }
func (plain) end(*query)              {}

// begin has no bound for a leaf.
func (n plain) begin(q *query) {
	q.last = kernel.NewKey(1, 0)
	for leaf := range ceilDiv(int(n), leafSize) {
		q.leaves[leaf] = kernel.NewKey(0, uint32(leaf))
	}
}

func (plain) read(r *run, tile []*query) (failures int) {
	predicted := r.end(r.stage)
	for _, q := range tile {
		s, probe := q.search, q.search.Probe().(bnb.TermProbe)
		for item := r.leaf * leafSize; item < r.leaf*leafSize+r.items && s.Radius() >= 0; item++ {
			if !s.Admits(item) {
				continue
			}
			q.dimensions += int64(predicted)
			if probe.Partial(item, predicted) > s.Radius() { // a NaN goes on, for the search to report
				continue
			}
			q.dimensions += int64(r.total - predicted)
			if s.Scan(item); predicted < r.total {
				failures++
			}
		}
	}
	return failures
}
