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
	r := whole(radius)
	size := max(kernel.TextBlock/max(r, 1)/max(r, 1), 1) // an item's work grows with the radius
	joiners := sync.Pool{New: func() any { return &joiner{finder: finder{dictionary: d}, probe: probe{store: d.store}} }}
	var tasks []iter.Seq[bnb.Pair]
	for items := range slices.Chunk(d.order, size) {
		first := len(tasks) * size
		tasks = append(tasks, func(yield func(bnb.Pair) bool) {
			j := joiners.Get().(*joiner)
			defer joiners.Put(j)
			j.left, j.right = j.left[:0], j.right[:0]
			for i := range items {
				j.propose(first+i, r)
				if (len(j.right) >= overlap || i == len(items)-1) && !j.verify(radius, yield) {
					return
				}
			}
		})
	}
	return tasks
}

// A joiner is the working memory of a task.
type joiner struct {
	finder
	probe       probe
	left, right []int32 // the pairs to verify
}

// propose pairs an item, once each, with those of a higher rank that may be within r edits.
func (j *joiner) propose(rank, r int) {
	item := j.order[rank]
	j.aim(symbols(j.symbols, j.item(int(item))))
	groups := j.from(len(j.symbols))
	for i := 0; i < len(groups) && int(groups[i].length)-len(j.symbols) <= r; i++ {
		g, lowest := &groups[i], int32(0)
		if i == 0 {
			lowest = item + 1
		}
		if !j.lookUp(g, lowest, r) {
			for rest := (kernel.Span{From: max(g.ranks.From, int32(rank+1)), To: g.ranks.To}); rest.From < rest.To; {
				j.right, rest = j.scan(j.right, g, rest, r)
			}
		}
	}
	found := j.sift()
	slices.Sort(found)
	j.right = append(j.right, slices.Compact(found)...)
	for len(j.left) < len(j.right) {
		j.left = append(j.left, item)
	}
}

// verify yields the proposed pairs that are within the radius.
func (j *joiner) verify(radius float64, yield func(bnb.Pair) bool) bool {
	j.prefetch(j.right)
	for i, a := range j.left {
		if i == 0 || a != j.left[i-1] {
			_ = j.probe.aim(j.item(int(a))) // Pack has accepted the item
		}
		b := j.right[i]
		if d := j.probe.Distance(int(b), radius); d <= radius && !yield(bnb.Pair{A: int(min(a, b)), B: int(max(a, b)), Distance: d}) {
			return false
		}
	}
	j.left, j.right = j.left[:0], j.right[:0]
	return true
}
