package sets

import (
	"iter"
	"math"
	"sync"

	"github.com/nearby-go/nearby/bnb"
)

// taskSize is about the most pairs that one task of a join can yield.
const taskSize = 1 << 18

// Join searches from each set among those of lower rank. It leaves a radius
// that takes in disjoint sets, and so all pairs, to the general loop.
func (x *inverted) Join(radius float64) []iter.Seq[bnb.Pair] {
	if !(radius < 1) {
		return nil
	}
	joins := &sync.Pool{New: func() any { return x.newJoin(radius) }}
	tasks, from, pairs := []iter.Seq[bnb.Pair]{}, 0, 0
	for rank := range x.items {
		// A search costs something even if it can find nothing.
		if pairs += x.mostPairs(rank, radius) + taskSize/1024; pairs < taskSize && rank < len(x.items)-1 {
			continue
		}
		first := from
		tasks = append(tasks, func(yield func(bnb.Pair) bool) {
			j := joins.Get().(*join)
			j.run(first, rank+1, yield)
			joins.Put(j)
		})
		from, pairs = rank+1, 0
	}
	return tasks
}

// mostPairs bounds the number of lower ranks within the radius. They have a fitting
// size, and unless the common tokens alone are enough, they are in one of the lists.
func (x *inverted) mostPairs(rank int, radius float64) int {
	set := x.family.set(int(x.items[rank]))
	from, _, _ := window(x.sizes[:rank], &probe{size: len(set), tokens: set}, radius)
	listed, common := int64(0), 0
	for _, token := range set {
		n := len(x.list(token))
		if listed += int64(n); n == 0 {
			common++
		}
	}
	if jaccard(common, len(set), common) > radius {
		return int(min(listed, int64(rank-from)))
	}
	return rank - from
}

// A join is the sink of one task's searches.
type join struct {
	search  search
	radius  float64
	item    int      // the query
	queries uint64   // so far
	met     []uint64 // the last query to meet each item
	pairs   []bnb.Pair
}

func (x *inverted) newJoin(radius float64) *join {
	j := &join{radius: radius, met: make([]uint64, len(x.items))}
	j.search = search{inverted: x, sink: j, query: x.family.newProbe()}
	return j
}

func (j *join) run(from, to int, yield func(bnb.Pair) bool) {
	w := &j.search
	for w.end = from; w.end < to; w.end++ {
		j.item, j.queries, j.pairs = int(w.items[w.end]), j.queries+1, j.pairs[:0]
		w.query.reset(int(w.sizes[w.end]))
		for _, token := range w.family.set(j.item) {
			w.query.add(token)
		}
		w.run()
		for _, pair := range j.pairs {
			if !yield(pair) {
				return
			}
		}
	}
}

func (j *join) Radius() float64 { return j.radius }

func (j *join) K() int { return math.MaxInt }

func (j *join) Spend(int) bool { return true }

func (j *join) Seen(item int) (seen bool) {
	seen, j.met[item] = j.met[item] == j.queries, j.queries
	return seen
}

func (j *join) Scan(item int) { j.Offer(item, j.search.query.Distance(item, j.radius)) }

func (j *join) Offer(item int, distance float64) {
	if distance <= j.radius {
		j.pairs = append(j.pairs, bnb.Pair{A: min(item, j.item), B: max(item, j.item), Distance: distance})
	}
}
