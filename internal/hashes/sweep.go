package hashes

import (
	"math"
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// Sweep scans all the hashes.
func (x *index) Sweep(tile []*bnb.Search) { x.sweep(tile, math.MaxInt) }

// sweep offers the items up to a limit, a block at a time for the whole tile.
// The first blocks are short, since they meet the radius at its widest.
func (x *index) sweep(tile []*bnb.Search, limit int) {
	st, w := x.store, bnb.Scratch[scratch](tile[0])
	longest := max(blockSize/st.words/kernel.BitsPadding, 1) * kernel.BitsPadding
	for from, size := 0, 0; from < st.n; from += size {
		size = min(max(from, kernel.BitsPadding), longest, st.n-from)
		block := []kernel.Span{{From: int32(from), To: int32(from + size)}}
		for _, s := range tile {
			query := s.Probe().(*Probe).query
			w.found = kernel.NearBits(w.found[:0], x.columns, st.n, block, query, min(limit, x.reachFrom(s, from)))
			for _, item := range w.found {
				d := 0
				for i, word := range query {
					d += bits.OnesCount64(word ^ x.columns[i*st.n+int(item)])
				}
				if float64(d) <= s.Radius() && (x.fixed(s) || !s.Seen(int(item))) {
					s.Offer(int(item), float64(d))
				}
			}
		}
	}
}

// A search for so many results, and for at least one item in so many, is done in rings.
const manyResults, rareResults = 128, 2048

// sweepRings serves a large k, where replacing results costs more than scanning.
// From a sample it guesses a distance that holds fewer than k items and one that
// holds more, and sweeps up to each. What remains is left to the last sweep.
func (x *index) sweepRings(s *bnb.Search) {
	const expected = 32 // results in the sample
	w, p := bnb.Scratch[scratch](s), s.Probe().(*Probe)
	w.found = append(w.found[:0], make([]int32, 8*x.store.size+1)...)
	for item := range (x.store.n-1)/(s.K()/expected) + 1 {
		w.found[p.distance(item*(s.K()/expected))]++
	}
	for d := 1; d < len(w.found); d++ {
		w.found[d] += w.found[d-1]
	}
	inner, _ := slices.BinarySearch(w.found, expected*3/4)
	outer, _ := slices.BinarySearch(w.found, expected*3/2)
	x.sweep([]*bnb.Search{s}, inner-1)
	if float64(inner) <= s.Radius() {
		x.sweep([]*bnb.Search{s}, outer)
		s.Defer(float64(outer + 1))
	}
}
