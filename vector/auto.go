package vector

import (
	"context"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/trees"
)

// auto chooses between a k-d tree and a DDS scan. The dimension alone cannot
// tell, as clustered points behave as if it were lower. So where a tree is cheap
// to build, auto builds one and counts the work of a few searches.
type auto struct{}

func (auto) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	n, dim := float64(sp.Len), float64(sp.Data.(bnb.Points).Dim())
	// The costs are nanoseconds for a query that looks at so many points. The tree
	// measures each copy of an item, and the scan only one.
	treeWins := func(points, calls float64) bool {
		return 0.07*(dim+3)*points+15*calls < 2000+30*dim+0.9*points+0.01*n
	}
	try := func(sp *bnb.Space) (tree bnb.Hierarchy, wins bool) {
		tree, _ = trees.KD{}.Build(sp) // it fails only without points
		nodes, calls := trial(sp, tree)
		return tree, treeWins(min(64*nodes, float64(sp.Len)), calls)
	}
	switch {
	case dim > 128 || dim > 32 && n*dim > 1<<23:
		return dds.Scan{}.Build(sp)
	case n < 4096 && treeWins(n, 0):
		return trees.KD{}.Build(sp)
	case !treeWins(n/8, 0): // a tree that loses on some of the items would lose on all
		if _, wins := try(&bnb.Space{Len: sp.Len / 8, NoTriangle: sp.NoTriangle, Data: sp.Data, From: sp.From}); !wins {
			return dds.Scan{}.Build(sp)
		}
	}
	if tree, wins := try(sp); wins {
		return tree, nil
	}
	return dds.Scan{}.Build(sp)
}

// trial returns the mean work of finding the 10 neighbours of some of the items.
func trial(sp *bnb.Space, h bnb.Hierarchy) (nodes, calls float64) {
	const queries = 16
	var e engine.Engine
	part := drive.Part(sp, h)
	for i := range queries {
		sp.From(i*(sp.Len/queries), func(probe bnb.Probe) {
			e.Start(context.Background(), &engine.Goal{K: 11, Radius: math.Inf(1), Budget: 10_000})
			e.Add(&part, probe)
			e.Run()
		})
		nodes, calls = nodes+float64(e.Stats.Nodes)/queries, calls+float64(e.Stats.Calls)/queries
	}
	return nodes, calls
}

func (auto) Blanks(sp *bnb.Space) []bnb.Flat {
	return slices.Concat(trees.KD{}.Blanks(sp), dds.Scan{}.Blanks(sp))
}
