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
	r, tasks := whole(radius), make([]iter.Seq[bnb.Pair], d.blocks())
	joiners := sync.Pool{New: func() any { return &joiner{probe: probe{store: d.store}} }}
	for block := range tasks {
		tasks[block] = func(yield func(bnb.Pair) bool) {
			j := joiners.Get().(*joiner)
			defer joiners.Put(j)
			for rank, group := range d.ranks(block) {
				item := int(d.order[rank])
				_ = j.probe.aim(d.item(item)) // Pack has accepted the item
				j.finder.aim(d, j.probe.symbols)
				for _, other := range j.after(rank, group, r) {
					distance := j.probe.Distance(int(other), radius)
					if distance <= radius && !yield(bnb.Pair{A: min(item, int(other)), B: max(item, int(other)), Distance: distance}) {
						return
					}
				}
			}
		}
	}
	return tasks
}

// A joiner is the working memory of a task.
type joiner struct {
	probe probe
	finder
	candidates []int32
}

// after returns, once each, the items beyond a rank that may be within r edits of its item.
func (j *joiner) after(rank, group, r int) []int32 {
	all := j.candidates[:0]
	for i := group; i < len(j.groups) && j.groups[i].length-j.groups[group].length <= int64(r); i++ {
		g := &j.groups[i]
		if !j.lookUp(g, r) {
			for rest := (kernel.Span{From: max(g.ranks.From, int32(rank+1)), To: g.ranks.To}); rest.From < rest.To; {
				all = append(all, j.scan(g, &rest, r)...)
			}
			continue
		}
		found := j.sift()
		if i == group {
			found = slices.DeleteFunc(found, func(other int32) bool { return other <= j.order[rank] })
		}
		slices.Sort(found)
		all = append(all, slices.Compact(found)...)
	}
	j.candidates = all
	return all
}
