package trees

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
)

// A spy keeps the tree that it builds.
type spy struct {
	bnb.Builder
	*tree
}

func (s *spy) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	h, err := s.Builder.Build(sp)
	s.tree, _ = h.(*tree)
	return h, err
}

func built[T any](t *testing.T, items []T, m metric.Metric[T], b bnb.Builder) *tree {
	s := &spy{Builder: b}
	if _, err := index.New(items, m, s); err != nil {
		t.Fatal(err)
	}
	return s.tree
}

func inPlane(t *testing.T, n int, b bnb.Builder) *tree {
	random, points := rand.New(rand.NewPCG(1, 1)), make([][2]float64, n)
	for i := range points {
		points[i] = [2]float64{random.NormFloat64(), random.NormFloat64()}
	}
	return built(t, points, metric.Func(func(a, b [2]float64) float64 { return math.Hypot(a[0]-b[0], a[1]-b[1]) }), b)
}

// edges calls f with each node but the root and its parent, from the top down.
func (t *tree) edges(f func(parent, child int32)) {
	for parent := range int32(len(t.nodes) - 1) {
		for child := t.nodes[parent].Children; child < t.nodes[parent+1].Children; child++ {
			f(parent, child)
		}
	}
}

func (t *tree) firstFence(n int32) fence { return t.fences[t.nodes[n].Fences] }

// An item of a branch is no farther from the branch's pivot than from the other
// one. One of the two is the parent's, which has the item within its covering radius.
func TestCoveringRadiiNeverGrowInAMonotonousTree(t *testing.T) {
	growths := func(monotone bool) (n int) {
		tree := inPlane(t, 3000, Bisector{LeafSize: 1, Monotone: monotone})
		tree.edges(func(parent, child int32) {
			if parent > 0 && tree.firstFence(child).High > tree.firstFence(parent).High {
				n++
			}
			if pivots := tree.nodes[parent+1].Items - tree.nodes[parent].Items; monotone && parent > 0 && pivots != 1 {
				t.Fatalf("node %d measures %d pivots", parent, pivots)
			}
		})
		return n
	}
	if monotone, plain := growths(true), growths(false); monotone > 0 || plain == 0 {
		t.Errorf("radii grow %d times in the monotonous tree and %d in the plain one", monotone, plain)
	}
}

func TestPostOfficeOverlapsWithinTwiceTheSize(t *testing.T) {
	for _, n := range []int{500, 1023, 5000} {
		size := func(delta float64) int { return len(inPlane(t, n, PostOffice{LeafSize: 1, Delta: delta}).items) }
		if narrow, wide, widest := size(1e-3), size(1e9), size(0); narrow >= wide || wide != widest || wide > 2*n {
			t.Errorf("%d items become %d, %d and %d", n, narrow, wide, widest)
		}
	}
}

func TestBKHasARingForEachDistance(t *testing.T) {
	items := make([]int, 2000)
	for i := range items {
		items[i] = i % 100
	}
	tree := built(t, items, metric.Func(func(a, b int) int { return max(a-b, b-a) }), BK{})
	if rings := tree.nodes[1].Children - 1; rings <= 50 {
		t.Errorf("the root has %d rings", rings)
	}
	tree.edges(func(_, child int32) {
		if f := tree.firstFence(child); f.Low != f.High {
			t.Fatalf("a ring reaches from %v to %v", f.Low, f.High)
		}
	})
}

func TestMVPHasOnePivotForALevel(t *testing.T) {
	tree := inPlane(t, 3000, MVP{LeafSize: 4, Pivots: 20})
	depth := map[int32]int32{}
	tree.edges(func(parent, child int32) {
		if depth[child] = depth[parent] + 1; tree.firstFence(child).Pivot != depth[parent] || tree.inner > 0 {
			t.Fatalf("a node of level %d splits around pivot %d", depth[parent], tree.firstFence(child).Pivot)
		}
	})
}
