package sets

import (
	"context"
	"iter"
	"math"
	"sync"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
)

// A joiner runs the searches of one task at a time.
type joiner struct {
	engine.Engine
	query *probe
}

// Join searches from each set among those of lower rank. It leaves a radius
// that takes in disjoint sets, and so all pairs, to the general loop.
func (x *inverted) Join(radius float64) (tasks []iter.Seq[bnb.Pair]) {
	const taskSize = 128 // ranks
	part := drive.Part(x.space, x)
	goal := &engine.Goal{K: math.MaxInt, Radius: radius, Budget: math.MaxInt64}
	joiners := &sync.Pool{New: func() any { return &joiner{query: x.family.newProbe()} }}
	for from := 0; from < len(x.items) && radius < 1; from += taskSize {
		tasks = append(tasks, func(yield func(bnb.Pair) bool) {
			j := joiners.Get().(*joiner)
			defer joiners.Put(j)
			for rank, set := range x.sets(from, taskSize) {
				j.query.reset(len(set))
				for _, token := range set {
					j.query.add(token)
				}
				j.query.end = rank
				j.Start(context.Background(), goal)
				j.Add(&part, j.query)
				j.Run()
				hits, _, _ := j.Finish() // no distance is invalid
				for _, h := range hits {
					if a := int(x.items[rank]); !yield(bnb.Pair{A: min(a, h.ID), B: max(a, h.ID), Distance: h.Distance}) {
						return
					}
				}
			}
		})
	}
	return tasks
}
