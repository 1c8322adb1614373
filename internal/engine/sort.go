package engine

import (
	"math"
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/internal/counting"
)

// sortHits is a radix sort from the most significant bit in which the hits
// differ. A fast range query would spend most of its time in a comparison sort.
func sortHits(hits, spare []Hit) {
	if len(hits) > 2*few && sortWhole(hits, spare) {
		return
	}
	if len(hits) > few/2 {
		spread(hits, spare)
	}
	keepLeast(hits, 0, len(hits))
}

// spread orders the hits but for short runs.
func spread(hits, spare []Hit) {
	byID := !slices.ContainsFunc(hits, func(h Hit) bool { return h.Distance != hits[0].Distance })
	low, high := uint64(math.MaxUint64), uint64(0)
	for _, h := range hits {
		low, high = min(low, h.key(byID)), max(high, h.key(byID))
	}
	shift := max(bits.Len64(high-low)-min(bits.Len(uint(len(hits))), 8), 0)
	var ends [256]int
	for _, h := range hits {
		ends[uint8((h.key(byID)-low)>>shift)]++
	}
	buckets := ends[:(high-low)>>shift+1]
	counting.Starts(buckets, 0)
	for _, h := range hits {
		end := &ends[uint8((h.key(byID)-low)>>shift)]
		spare[*end] = h
		*end++
	}
	copy(hits, spare)
	start := 0
	for _, end := range buckets {
		if n := end - start; n > few/2 && n < len(hits) {
			spread(hits[start:end], spare)
		}
		start = end
	}
}

// key returns the id, or bits that are ordered as the distances are.
func (h Hit) key(byID bool) uint64 {
	if byID {
		return uint64(h.ID)
	}
	b := math.Float64bits(h.Distance + 0) // the sum turns -0 into 0
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

// sortWhole sorts hits whose distances are whole numbers below 256, a byte at a
// time from the end of the id. Their many ties would cost spread several levels.
func sortWhole(hits, spare []Hit) bool {
	var ids, descents, last int // the first two gather bits, of the ids and of their steps
	var distances uint8
	for _, h := range hits {
		if float64(uint8(h.Distance)) != h.Distance {
			return false
		}
		ids |= h.ID
		distances |= uint8(h.Distance)
		descents |= h.ID - last
		last = h.ID
	}
	idBits := bits.Len(uint(ids))
	if idBits > 32 {
		return false
	}
	from, to := hits, spare
	first := 0         // bit to sort by
	if descents >= 0 { // a scan has found them in order of their ids
		first = idBits
	}
	for shift := first; shift < idBits+bits.Len8(distances); shift += 8 {
		digit := func(h *Hit) uint8 {
			return uint8((uint64(int64(h.Distance))<<(idBits&63) | uint64(h.ID)) >> (shift & 63))
		}
		var next [256]int32
		for i := range from {
			next[digit(&from[i])]++
		}
		counting.Starts(next[:], 0)
		for i := range from {
			at := &next[digit(&from[i])]
			to[*at] = from[i]
			*at++
		}
		from, to = to, from
	}
	copy(hits, from)
	return true
}
