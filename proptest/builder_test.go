package proptest_test

import (
	"cmp"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/trees"
)

// layered is the tree of the manual, with a choice of faults.
type layered struct {
	size                     int  // of a layer
	noSlack, ignoresTriangle bool // the faults
	refuses                  bool // instead of scanning

	space  *bnb.Space
	radius []float64
	layers [][]int32
}

func (l layered) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	switch {
	case sp.NoTriangle && l.refuses:
		return nil, errors.New("no triangle")
	case sp.Len == 0 || sp.NoTriangle && !l.ignoresTriangle:
		return trees.Linear{}.Build(sp)
	}
	items := make([]int32, sp.Len)
	for i := range items {
		items[i] = int32(i)
	}
	l.space = sp
	l.radius = make([]float64, sp.Len)
	err := sp.Distances(0, items, l.radius)
	slices.SortFunc(items, func(a, b int32) int { return cmp.Compare(l.radius[a], l.radius[b]) })
	l.layers = slices.Collect(slices.Chunk(items, l.size))
	return l, err
}

func (l layered) Expand(s *bnb.Search, n bnb.Node) {
	if n != bnb.Root {
		for _, item := range l.layers[n-1] {
			s.Scan(int(item))
		}
		return
	}
	d := s.Measure(0)
	for i, layer := range l.layers {
		low, high := l.radius[layer[0]], l.radius[layer[len(layer)-1]]
		bound := max(d-high, low-d)
		if !l.noSlack {
			bound -= l.space.Slack(4 * (d + high))
		}
		s.Push(bnb.Node(i+1), bound)
	}
}

// Edit distances are exact and obey the axioms, so they alone show neither fault.
func TestBuilderFindsWhatTheGivenMetricHides(t *testing.T) {
	check := func(b bnb.Builder) func(rapid.TB) {
		return func(t rapid.TB) { proptest.Builder(t, b, strs.Levenshtein{}, rapid.StringMatching("[abc]{0,8}")) }
	}
	check(layered{size: 4, refuses: true})(t)
	for _, size := range []int{4, 64} {
		bites(t, "no slack", `Space\.Slack`, check(layered{size: size, noSlack: true}))
	}
	bites(t, "no triangle", `Space\.NoTriangle`, check(layered{size: 4, ignoresTriangle: true}))
}
