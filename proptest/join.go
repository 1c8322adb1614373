package proptest

import (
	"fmt"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/hooks"
)

// checkJoin checks the [bnb.Joiner] of a new index, if it has one. It reads all
// the pairs, and compares those of some items, spread evenly, with brute force.
func checkJoin[T any](x *index.Index[T], items []T) error {
	if len(items) < 2 {
		return nil
	}
	m, step := x.Metric(), 1+len(items)/16
	// The radius is a true distance, so that pairs lie exactly on it.
	first := make([]float64, len(items)-1)
	for i, item := range items[1:] {
		first[i] = m.Distance(items[0], item)
	}
	slices.Sort(first)
	for _, radius := range slices.Compact([]float64{first[0], first[len(first)/16]}) {
		tasks, _ := hooks.Of(x).SelfJoin(radius)
		got := make([][]hit, len(items))
		for _, task := range tasks {
			for p := range task {
				if p == (bnb.Pair{}) {
					continue
				}
				if p.A < 0 || p.A >= p.B || p.B >= len(items) {
					return fmt.Errorf("%s, Join(%v) yields %+v, but needs 0 ≤ A < B < %d", x.Structure(), radius, p, len(items))
				}
				if p.A%step == 0 {
					got[p.A] = append(got[p.A], hit{p.B, p.Distance})
				}
			}
		}
		for a := 0; tasks != nil && a < len(items); a += step {
			var want []hit
			for b := a + 1; b < len(items); b++ {
				if d := m.Distance(items[a], items[b]); d <= radius {
					want = append(want, hit{b, d})
				}
			}
			slices.SortFunc(want, hit.compare)
			slices.SortFunc(got[a], hit.compare)
			if !slices.Equal(got[a], want) {
				return fmt.Errorf("%s, Join(%v) pairs item %d with %v, but brute force with %v", x.Structure(), radius, a, got[a], want)
			}
		}
	}
	return nil
}
