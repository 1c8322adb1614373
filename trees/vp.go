package trees

import (
	"cmp"
	"errors"
	"slices"

	"github.com/nearby-go/nearby/bnb"
)

// VP is the vantage-point tree.
type VP struct{}

type vpTree struct {
	sp     *bnb.Space
	items  []int32
	radius []float64
}

// Build implements [bnb.Builder].
func (VP) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	if sp.NoTriangle {
		return nil, errors.New("a tree needs the triangle inequality; use trees.Linear")
	}
	t := &vpTree{sp, make([]int32, sp.Len), make([]float64, sp.Len)}
	for i := range t.items {
		t.items[i] = int32(i)
	}
	return t, t.split(0, sp.Len, make([]float64, sp.Len))
}

func (t *vpTree) split(from, to int, d []float64) error {
	if to-from < 2 {
		return nil
	}
	rest, out := t.items[from+1:to], make([]float64, to-from-1)
	if err := t.sp.Distances(int(t.items[from]), rest, out); err != nil {
		return err
	}
	for i, item := range rest {
		d[item] = out[i]
	}
	slices.SortFunc(rest, func(a, b int32) int { return cmp.Compare(d[a], d[b]) })
	mid := (from + 1 + to) / 2
	t.radius[from] = d[t.items[mid]]
	return cmp.Or(t.split(from+1, mid, d), t.split(mid, to, d))
}

func (t *vpTree) Expand(s *bnb.Search, n bnb.Node) {
	from, to := int(n>>32), int(int32(n))
	if n == bnb.Root {
		to = len(t.items)
	}
	if from == to {
		return
	}
	d, r, mid := s.Measure(int(t.items[from])), t.radius[from], (from+1+to)/2
	s.Offer(int(t.items[from]), d)
	slack := t.sp.Slack(2 * (d + r))
	s.Push(bnb.Node(from+1)<<32|bnb.Node(mid), max(s.Bound(), d-r-slack))
	s.Push(bnb.Node(mid)<<32|bnb.Node(to), max(s.Bound(), r-d-slack))
}
