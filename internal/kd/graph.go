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
	maxGraphK   = 5*kernel.RankBlock - tiePlaces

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
	return (&searchLoop{tree: t, part: drive.Part(t.space, t), goal: goal}).yieldGroup
}

// A searchLoop searches from one point after another. In the order of the leaves,
// each search finds what it needs in the cache.
type searchLoop struct {
	*tree
	engine engine.Engine
	part   engine.Part
	goal   engine.Goal // counts the point itself among the nearest
}

// yieldGroup is a [grapher].
func (l *searchLoop) yieldGroup(position int, yield func(int, []bnb.Hit) bool) bool {
	search := func(p bnb.Probe) {
		l.engine.Start(context.Background(), &l.goal)
		l.engine.Add(&l.part, p)
		l.engine.Run()
	}
	for lane := range min(kernel.Group, l.space.Len-position) {
		item := int(l.item(uint32(position + lane)))
		l.space.From(item, search)
		hits, _, err := l.engine.Finish()
		hits = slices.DeleteFunc(hits, func(h bnb.Hit) bool { return h.ID == item })
		k := l.goal.K - 1
		if err == nil && l.engine.Exact && len(hits) >= k && !yield(item, hits[:k]) {
			return false
		}
	}
	return true
}
