package vector

import (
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

const (
	// No tree is tried above mostTreeDims, nor above cheapTreeDims with more than
	// cheapTreeSize coordinates. It would seldom win, and would double the build's time.
	mostTreeDims  = 128
	cheapTreeDims = 32
	cheapTreeSize = 1 << 23
	// Below fewItems, a tree that wins even if it prunes nothing needs no trial.
	fewItems = 4096
	// A tree that may lose is first tried on one item in previewShare.
	previewShare = 8
)

func (auto) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	n, dim := float64(sp.Len), float64(sp.Data.(bnb.Points).Dim())
	costs := model{n, dim}
	switch {
	case dim > mostTreeDims || dim > cheapTreeDims && n*dim > cheapTreeSize:
		return dds.Scan{}.Build(sp)
	case n < fewItems && costs.treeWins(n, 0):
		return trees.KD{}.Build(sp)
	case !costs.treeWins(n/previewShare, 0):
		some := &bnb.Space{Len: sp.Len / previewShare, NoTriangle: sp.NoTriangle, Data: sp.Data, From: sp.From}
		if _, wins := costs.tryTree(some); !wins { // so it would lose on all
			return dds.Scan{}.Build(sp)
		}
	}
	if tree, wins := costs.tryTree(sp); wins {
		return tree, nil
	}
	return dds.Scan{}.Build(sp)
}

func (auto) Blanks(sp *bnb.Space) []bnb.Flat {
	return slices.Concat(trees.KD{}.Blanks(sp), dds.Scan{}.Blanks(sp))
}

// A model gives the time of a query among n items of a dimension.
type model struct{ n, dim float64 }

// The model's costs, in nanoseconds. BenchmarkChoice shows where the two structures cross.
const (
	treeCoordinate = 0.07 // of a point that the tree looks at
	treeOverhead   = 3    // for each such point, in coordinates
	treeCall       = 15   // a distance
	scanStart      = 2000 // for each query
	scanCoordinate = 30   // of the query, to project and code it
	scanPoint      = 0.9  // a point that is near enough for the tree to look at
	scanItem       = 0.01 // any item, by way of its leaf's box
)

// treeWins compares the structures on a query for which the tree looks at so many points.
func (m model) treeWins(points, calls float64) bool {
	tree := treeCoordinate*(m.dim+treeOverhead)*points + treeCall*calls
	scan := scanStart + scanCoordinate*m.dim + scanPoint*points + scanItem*m.n
	return tree < scan
}

const (
	trialK      = 11     // an item, and its ten neighbours
	trialBudget = 10_000 // distances, by which the tree has long lost
	nodePoints  = 64     // in a leaf
)

// tryTree builds a tree, and counts its work for some of the items as queries.
func (m model) tryTree(sp *bnb.Space) (tree bnb.Hierarchy, wins bool) {
	tree, _ = trees.KD{}.Build(sp) // it fails only without points
	var nodes, calls float64
	for e := range drive.Trial(sp, tree, engine.Goal{K: trialK, Radius: math.Inf(1), Budget: trialBudget}) {
		nodes += float64(e.Stats.Nodes) / drive.TrialQueries
		calls += float64(e.Stats.Calls) / drive.TrialQueries
	}
	return tree, m.treeWins(min(nodePoints*nodes, float64(sp.Len)), calls)
}
