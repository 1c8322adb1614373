package kd

import (
	"iter"
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

const (
	// joinTask is the number of points in a task: enough to pay for its buffers.
	joinTask = 512
	// quietWords is how much of the leaves a task may read between two chances
	// to be cancelled. That takes about 0.2 ms.
	quietWords = 1 << 20
)

// Join implements [bnb.Joiner]. Each point looks only at those that lie after it
// in the leaves, so a pair is met once, and in memory that was just read.
func (t *tree) Join(radius float64) []iter.Seq[bnb.Pair] {
	if math.IsInf(radius, 1) {
		return nil
	}
	tasks := make([]iter.Seq[bnb.Pair], ceil.Div(t.space.Len, joinTask))
	for i := range tasks {
		tasks[i] = func(yield func(bnb.Pair) bool) {
			j := &joiner{walk: newWalk(t), radius: radius, yield: yield}
			j.join(i*joinTask, min(joinTask, t.space.Len-i*joinTask))
		}
	}
	return tasks
}

// A joiner finds the pairs of one point after another.
type joiner struct {
	walk
	radius float64
	yield  func(bnb.Pair) bool
	quiet  int // the words that it has read since the last zero pair

	position uint32 // of the point in hand
	probe    bnb.PointProbe

	items     []int32
	distances []float64
	ahead     [kernel.Group]int32
}

// join yields the pairs of n points from a position on.
func (j *joiner) join(from, n int) {
	j.keep = j.pairKeys
	j.poll = j.yieldNothing
	pairPoint := j.pairPoint // allocates
	for position := from; position-from < n && !j.stopped; position++ {
		if position%kernel.Group == 0 {
			j.prefetchItems(position+kernel.Group, &j.ahead)
		}
		j.position = uint32(position)
		j.from = j.position - j.position%kernel.Group
		j.space.From(int(j.item(j.position)), pairPoint)
	}
}

func (j *joiner) pairPoint(p bnb.Probe) {
	j.probe = p.(bnb.PointProbe)
	j.aim(j.probe)
	j.setLimits(j.limit(j.probe.Reach(j.radius)))
	j.run()
}

// pairKeys yields the pairs of the point in hand with the later ones among some keys.
func (j *joiner) pairKeys(keys []kernel.Key) {
	items := j.items[:0]
	for _, key := range keys {
		if position := j.tag(key); position > j.position {
			items = append(items, j.item(position))
		}
	}
	j.items = items
	if len(items) == 0 {
		return
	}
	a := int(j.item(j.position))
	distances := resize(&j.distances, len(items))
	engine.Distances(j.probe, items, distances)
	for i, b := range items {
		d := distances[i]
		if d <= j.radius && !j.yield(bnb.Pair{A: min(a, int(b)), B: max(a, int(b)), Distance: d}) {
			j.stopped = true
			return
		}
	}
}

// yieldNothing gives the consumer a chance to stop the task, if one is due.
func (j *joiner) yieldNothing() {
	j.quiet += pollVisits * j.leafWords()
	if j.quiet > quietWords {
		j.quiet = 0
		j.stopped = !j.yield(bnb.Pair{})
	}
}
