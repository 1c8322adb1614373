package kd

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

const (
	// Beyond these a group walk gains little; see BenchmarkGraph. With more
	// dimensions the points of a group need different leaves, and with more
	// neighbours the ranking takes over.
	maxGraphDim = 3
	maxGraphK   = 2*kernel.RankBlock - tiePlaces

	// graphTask is the number of points in a task, which takes about a millisecond at most.
	graphTask = 1024
	// graphBudget keeps it so. A search that needs more distances is left to the
	// general loop, which can be cancelled.
	graphBudget = 256
)

// A grapher yields the neighbours of the group at a position, and reports whether to go on.
type grapher func(position int, yield func(int, []bnb.Hit) bool) bool

// Graph implements [bnb.Grapher].
func (t *tree) Graph(k int) []iter.Seq2[int, []bnb.Hit] {
	n := t.space.Len
	if t.norm != 2 || t.dim() > maxGraphDim || k < 1 || k > maxGraphK || k >= n {
		return nil
	}
	tasks := make([]iter.Seq2[int, []bnb.Hit], ceil.Div(n, graphTask))
	for i := range tasks {
		from := i * graphTask
		tasks[i] = func(yield func(int, []bnb.Hit) bool) {
			yieldGroup := t.grapher(k)
			var ahead [kernel.Group]int32
			for done := 0; done < min(graphTask, n-from); done += kernel.Group {
				t.prefetchItems(from+done+kernel.Group, &ahead)
				if !yieldGroup(from+done, yield) {
					return
				}
			}
		}
	}
	return tasks
}

func (t *tree) grapher(k int) grapher {
	if !t.wide() {
		return newGroupWalk(t, k).yieldGroup
	}
	goal := engine.Goal{K: k + 1, Radius: math.Inf(1), Budget: graphBudget}
	l := &searchLoop{tree: t, part: drive.Part(t.space, t), goal: goal}
	l.run = func(p bnb.Probe) {
		l.engine.Start(context.Background(), &l.goal)
		l.engine.Add(&l.part, p)
		l.engine.Run()
	}
	return l.yieldGroup
}

// A searchLoop searches from one point after another. In the order of the leaves,
// each search finds what it needs in the cache.
type searchLoop struct {
	*tree
	engine engine.Engine
	part   engine.Part
	goal   engine.Goal // counts the point itself among the nearest
	run    func(bnb.Probe)
}

// radiusGuess times the last point's k-th distance holds the next one's neighbours
// nine times in ten, even for a k of 1. Such a radius spares a search most of its sorting.
const radiusGuess = 3

// yieldGroup is a [grapher].
func (l *searchLoop) yieldGroup(position int, yield func(int, []bnb.Hit) bool) bool {
	k := l.goal.K - 1
	for lane := range min(kernel.Group, l.space.Len-position) {
		item := int(l.item(uint32(position + lane)))
		hits := l.search(item)
		if len(hits) < k {
			l.goal.Radius = math.Inf(1)
			hits = l.search(item)
		}
		if len(hits) < k {
			continue
		}
		l.goal.Radius = radiusGuess * hits[k-1].Distance
		if !yield(item, hits[:k]) {
			return false
		}
	}
	return true
}

// search returns the other items that the goal finds for one, or none if that fails.
func (l *searchLoop) search(item int) []bnb.Hit {
	l.space.From(item, l.run)
	hits, _, err := l.engine.Finish()
	if err != nil || !l.engine.Exact {
		return nil
	}
	return slices.DeleteFunc(hits, func(h bnb.Hit) bool { return h.ID == item })
}
