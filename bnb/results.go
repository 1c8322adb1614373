package bnb

import (
	"math"
	"math/bits"
	"slices"
)

// A Hit is one result: an item of the part that was added in that place.
type Hit struct {
	Distance   float64
	ID         int
	Part, Item int32
}

func (h Hit) before(other Hit) bool {
	return h.Distance < other.Distance || h.Distance == other.Distance && h.ID < other.ID
}

// few is the most hits that insertion keeps in order faster than a heap or a radix sort.
const few = 48

// results keeps the k best hits. For a small k they are always in order.
// Otherwise they pile up until there are k, and then form a max-heap, unless
// they have all come in order.
type results struct {
	hits, spare []Hit
	k           int
	radius      float64 // the query's radius, then the k-th distance
	lastID      int     // the highest id that wins a tie at the radius
	shuffled    bool    // the hits are out of order
	counting    bool
	counted     int
}

func (r *results) reset(goal *Goal) {
	r.hits, r.k, r.radius, r.lastID = r.hits[:0], goal.K, goal.Radius, math.MaxInt
	r.shuffled, r.counting, r.counted = false, goal.Count && goal.K == math.MaxInt, 0
}

func (r *results) wants(distance float64, id int) bool {
	return distance < r.radius || distance == r.radius && id <= r.lastID
}

func (r *results) add(h Hit) {
	switch {
	case !r.wants(h.Distance, h.ID):
	case r.counting:
		r.counted++
	case r.k <= few:
		if len(r.hits) < r.k {
			r.hits = append(r.hits, h)
		}
		insert(r.hits, h)
		if len(r.hits) == r.k {
			r.limit(r.hits[r.k-1])
		}
	case len(r.hits) < r.k:
		r.shuffled = r.shuffled || len(r.hits) > 0 && h.before(r.hits[len(r.hits)-1])
		r.hits = append(r.hits, h)
		if len(r.hits) == r.k && r.shuffled {
			r.heapify()
		} else if len(r.hits) == r.k {
			r.limit(h)
		}
	default:
		if !r.shuffled {
			r.heapify()
		}
		sink(r.hits, 0, h)
		r.limit(r.hits[0])
	}
}

func (r *results) heapify() {
	for i := r.k/2 - 1; i >= 0; i-- {
		sink(r.hits, i, r.hits[i])
	}
	r.shuffled = true
	r.limit(r.hits[0])
}

func (r *results) limit(worst Hit) { r.radius, r.lastID = worst.Distance, worst.ID }

// insert puts h in its place among sorted hits, overwriting the last.
func insert(hits []Hit, h Hit) {
	i := len(hits) - 1
	for ; i > 0 && h.before(hits[i-1]); i-- {
		hits[i] = hits[i-1]
	}
	hits[i] = h
}

// sink puts h in a max-heap, in or below the place i.
func sink(heap []Hit, i int, h Hit) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child].before(heap[child+1]) {
			child++
		}
		if heap[child].before(h) {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = h
}

func (r *results) sorted() []Hit {
	if r.shuffled {
		r.spare = slices.Grow(r.spare[:0], len(r.hits))[:len(r.hits)]
		sortHits(r.hits, r.spare)
	}
	return r.hits
}

// sortHits is a radix sort from the most significant bit in which the hits
// differ. A fast range query would spend most of its time in a comparison sort.
func sortHits(hits, spare []Hit) {
	if len(hits) > 2*few && sortWhole(hits, spare) {
		return
	}
	if len(hits) > few/2 {
		spread(hits, spare)
	}
	for i := 1; i < len(hits); i++ {
		if hits[i].before(hits[i-1]) {
			insert(hits[:i+1], hits[i])
		}
	}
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
	buckets, sum := ends[:(high-low)>>shift+1], 0
	for i, n := range buckets {
		buckets[i], sum = sum, sum+n
	}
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
	ids, distances, last, descents := 0, uint8(0), 0, 0
	for _, h := range hits {
		if float64(uint8(h.Distance)) != h.Distance {
			return false
		}
		ids, distances = ids|h.ID, distances|uint8(h.Distance)
		descents, last = descents|(h.ID-last), h.ID
	}
	idBits := bits.Len(uint(ids))
	if idBits > 32 {
		return false
	}
	from, to, first := hits, spare, 0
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
		sum := int32(0)
		for i, n := range &next {
			next[i], sum = sum, sum+n
		}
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
