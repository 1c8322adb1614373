package engine

import (
	"math"
	"slices"
)

// A Hit is one result: the slot Item of the part that was added in the place Part.
type Hit struct {
	Distance   float64
	ID         int
	Part, Item int32
}

func (h Hit) before(other Hit) bool {
	return h.Distance < other.Distance || h.Distance == other.Distance && h.ID < other.ID
}

func (h Hit) compare(other Hit) int {
	if h.before(other) {
		return -1
	}
	return 1 // no two are equal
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
	r.hits = r.hits[:0]
	r.k = goal.K
	r.radius = goal.Radius
	r.lastID = math.MaxInt
	r.shuffled = false
	r.counting = goal.Count && goal.K == math.MaxInt
	r.counted = 0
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

// absorb takes in the hits that were appended from a place on, as add would one by one.
func (r *results) absorb(from int) {
	hits := r.hits
	switch fresh := hits[from:]; {
	case len(fresh) == 0:
		return
	case len(fresh) > max(r.k/4, few/2) && r.k > few/3 && len(hits) >= r.k: // cheaper to sort them all
		r.shuffled = r.shuffled || !slices.IsSortedFunc(hits, Hit.compare)
		r.sorted()
		r.shuffled = false
	case r.k <= few:
		keepLeast(hits, from, r.k)
	case len(hits) < r.k && !r.counting: // all stay, as in a range query
		r.shuffled = r.shuffled || !slices.IsSortedFunc(hits[max(from-1, 0):], Hit.compare)
	default:
		r.hits = hits[:from]
		for _, h := range fresh {
			r.add(h)
		}
		return
	}
	if len(hits) >= r.k {
		r.hits = hits[:r.k]
		r.limit(hits[r.k-1])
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

// keepLeast puts the k least hits first and in order, given that those before from are in order.
func keepLeast(hits []Hit, from, k int) {
	for i := ascendingUntil(hits, max(from, 1)); i < len(hits); i++ {
		if hits[i].before(hits[min(i, k)-1]) {
			insert(hits[:min(i+1, k)], hits[i])
		}
	}
}

// ascendingUntil returns the first place, from one on, whose hit is no farther than the
// one before. Most hierarchies offer their shortlists in order.
func ascendingUntil(hits []Hit, from int) int {
	if from >= len(hits) {
		return from
	}
	last := hits[from-1].Distance
	for i := uint(from); i < uint(len(hits)); i++ {
		if hits[i].Distance <= last {
			return int(i)
		}
		last = hits[i].Distance
	}
	return len(hits)
}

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
