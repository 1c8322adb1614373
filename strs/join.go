package strs

import (
	"iter"
	"slices"
	"sync"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// Join implements [bnb.Joiner]. Each item looks for those of a higher rank.
// Going by rank keeps the few groups that are needed in the cache.
func (d *dictionary) Join(radius float64) []iter.Seq[bnb.Pair] {
	if !d.symmetric || d.len() == 0 {
		return nil
	}
	joiners := sync.Pool{New: func() any { return newJoiner(d, radius) }}
	size := d.taskSize(radius)
	var tasks []iter.Seq[bnb.Pair]
	for ranks := range slices.Chunk(d.order, size) {
		first := len(tasks) * size
		tasks = append(tasks, func(yield func(bnb.Pair) bool) {
			j := joiners.Get().(*joiner)
			defer joiners.Put(j)
			j.run(first, first+len(ranks), yield)
		})
	}
	return tasks
}

// taskSize returns the number of items in a task. An item's work grows with the square of the edits.
func (d *dictionary) taskSize(radius float64) int {
	median := int(d.groups[d.groupOf(d.len()/2)].length)
	edits := max(whole(radius*d.measure.scale(median)), 1)
	return max(kernel.TextBlock/edits/edits, 1)
}

// A joiner is the working memory of a task.
type joiner struct {
	finder
	prepared    query
	radius      float64
	left, right []int32 // the pairs to verify

	yield   func(bnb.Pair) bool
	stopped bool
	idle    int // the bytes that were worked on since the last yield
}

func newJoiner(d *dictionary, radius float64) *joiner {
	j := &joiner{finder: finder{dictionary: d}, radius: radius}
	j.aligner.Job = j
	j.prepared.stopped = j.Stopped
	return j
}

// run yields the pairs of the ranks from one up to another.
func (j *joiner) run(from, to int, yield func(bnb.Pair) bool) {
	j.yield = yield
	j.stopped = false
	j.idle = 0
	for rank := from; rank < to && !j.stopped; rank++ {
		if (rank-from)%overlap == 0 {
			j.prefetch(j.order[rank:to])
		}
		j.propose(rank)
		if len(j.right) >= overlap {
			j.verify()
		}
	}
	j.verify()
}

// put yields a pair, unless the join has stopped.
func (j *joiner) put(pair bnb.Pair) {
	j.stopped = j.stopped || !j.yield(pair)
	j.idle = 0
}

// Stopped gives the join a chance to stop, and reports whether it has.
func (j *joiner) Stopped() bool {
	j.put(bnb.Pair{})
	return j.stopped
}

// maxIdle is the most bytes to work on without a chance to stop. Even as one pair, they take a tenth of a millisecond.
const maxIdle = 4096

func (j *joiner) workedOn(bytes int) {
	j.idle += bytes
	if j.idle > maxIdle {
		j.put(bnb.Pair{})
	}
}

// propose pairs an item, once each, with those of a higher rank that may be within the radius.
func (j *joiner) propose(rank int) {
	item := j.order[rank]
	text := j.item(int(item))
	j.aim(text, symbols(j.symbols, text))
	own := j.groupOf(rank)
	end := j.nearEnd(own, len(j.symbols), j.radius)
	for i := own; i < end; i++ {
		g := &j.groups[i]
		rest, lowest := g.ranks, int32(0)
		if i == own {
			rest.From, lowest = int32(rank+1), item+1
		}
		if j.measure.lookUp(&j.finder, g, lowest, j.radius) {
			continue
		}
		scanned := len(j.right)
		for rest.From < rest.To && !j.Stopped() {
			j.right, rest = j.measure.scan(&j.finder, j.right, g, rest, j.radius)
		}
		j.toItems(j.right[scanned:])
	}
	found := j.sift()
	slices.Sort(found)
	j.right = append(j.right, slices.Compact(found)...)
	for len(j.left) < len(j.right) {
		j.left = append(j.left, item)
	}
	j.workedOn(len(text))
}

// verify yields the proposed pairs that are within the radius, and forgets them all.
func (j *joiner) verify() {
	for i := 0; i < len(j.left) && !j.stopped; i++ {
		if i%overlap == 0 {
			j.prefetch(j.right[i:])
		}
		a, b := int(j.left[i]), int(j.right[i])
		if i == 0 || j.left[i] != j.left[i-1] {
			j.prepared.set(j.item(a))
		}
		text := j.item(b)
		d := j.measure.distance(&j.prepared, text, j.radius)
		if d <= j.radius {
			j.put(bnb.Pair{A: min(a, b), B: max(a, b), Distance: d})
		} else {
			j.workedOn(len(j.prepared.text) + len(text))
		}
	}
	j.left = j.left[:0]
	j.right = j.right[:0]
}
