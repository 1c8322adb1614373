package vector

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/trees"
)

// auto chooses between a k-d tree and a DDS scan. The dimension alone cannot
// tell, as clustered points behave as if it were lower. So where a tree is cheap
// to build, auto builds one and counts the work of a few searches.
type auto struct{}

func (auto) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	points := sp.Data.(bnb.Points)
	n, dim := float64(sp.Len), float64(points.Dim())
	if dim > 8 && (dim > 128 || n*dim > 1<<23) {
		return dds.Scan{}.Build(sp)
	}
	// Nanoseconds for a query that has to look at so many points.
	treeCost := func(points float64) float64 { return points * 0.07 * (dim + 3) }
	scanCost := func(points float64) float64 { return 2000 + 30*dim + 0.9*points + 0.01*n }
	tree, err := trees.KD{}.Build(sp)
	if err != nil || treeCost(n) < scanCost(n) && n < 4096 {
		return tree, err
	}
	nodes, calls := trial(sp, tree)
	// The tree measures each copy of an item, and the scan only one.
	if looked := min(64*nodes, n); treeCost(looked)+15*calls < scanCost(looked) {
		return tree, nil
	}
	return dds.Scan{}.Build(sp)
}

// trial returns the mean work of finding the 10 neighbours of some of the items.
func trial(sp *bnb.Space, h bnb.Hierarchy) (nodes, calls float64) {
	const queries = 16
	var engine bnb.Engine
	for i := range queries {
		sp.From(i*(sp.Len/queries), func(probe bnb.Probe) {
			engine.Start(&bnb.Goal{K: 11, Radius: math.Inf(1), Budget: 10_000})
			engine.Add(&bnb.Part{Space: sp, Hierarchy: h}, probe)
			engine.Run()
		})
		nodes, calls = nodes+float64(engine.Stats.Nodes)/queries, calls+float64(engine.Stats.Calls)/queries
	}
	return nodes, calls
}

func (auto) Blanks(sp *bnb.Space) []bnb.Flat {
	return slices.Concat(trees.KD{}.Blanks(sp), dds.Scan{}.Blanks(sp))
}
