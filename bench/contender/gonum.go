package main

import (
	"math"

	"gonum.org/v1/gonum/spatial/kdtree"
	"gonum.org/v1/gonum/spatial/vptree"

	"github.com/nearby-go/nearby/bench/protocol"
)

func widened(row []float32) kdtree.Point {
	return converted(row, func(x float32) float64 { return float64(x) })
}

// gonumKD answers nearest queries only.
func gonumKD(w *workload[[]float32], g *protocol.Greeting) contender {
	g.Name = "gonum kdtree"
	tree, queries := kdtree.New(kdtree.Points(converted(w.base, widened)), false), converted(w.queries, widened)
	return func(r protocol.Request) protocol.Reply {
		return counted(r, queries, func(q kdtree.Point) (sum float64) {
			keep := kdtree.NewNKeeper(int(r.Arg))
			tree.NearestSet(keep, q)
			for _, c := range keep.Heap {
				sum += math.Sqrt(c.Dist)
			}
			return sum
		})
	}
}

type point []float32

func (p point) Distance(to vptree.Comparable) float64 { return euclid(p, *to.(*point)) }

func gonumVP(w *workload[[]float32], g *protocol.Greeting) contender {
	g.Name = "gonum vptree"
	boxed := func(row []float32) vptree.Comparable { return (*point)(&row) }
	tree, queries := must(vptree.New(converted(w.base, boxed), 3, nil)), converted(w.queries, boxed)
	return func(r protocol.Request) protocol.Reply {
		return counted(r, queries, func(q vptree.Comparable) (sum float64) {
			if r.Kind == "within" {
				keep := vptree.NewDistKeeper(r.Arg)
				tree.NearestSet(keep, q)
				return float64(keep.Len())
			}
			keep := vptree.NewNKeeper(int(r.Arg))
			tree.NearestSet(keep, q)
			for _, c := range keep.Heap {
				sum += c.Dist
			}
			return sum
		})
	}
}
