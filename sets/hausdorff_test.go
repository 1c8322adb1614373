package sets_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/vector"
)

var (
	gap     = metric.Func(func(a, b int) int { return max(a-b, b-a) })
	numbers = rapid.SliceOfN(rapid.IntRange(0, 50), 1, 8)
	shapes  = rapid.SliceOfN(rapid.SliceOfN(rapid.Float64Range(-9, 9), 2, 2), 1, 5)
)

func TestHausdorffMeetsItsDefinition(t *testing.T) {
	lopsided := metric.Similarity(func(a, b int) int { return 2*a - b + a*b%7 })
	rapid.Check(t, func(t *rapid.T) {
		a, b := numbers.Draw(t, "a"), numbers.Draw(t, "b")
		for _, m := range []metric.Metric[int]{gap, lopsided} {
			want := math.Inf(-1)
			for _, p := range a {
				nearest := math.Inf(1)
				for _, q := range b {
					nearest = min(nearest, m.Distance(p, q))
				}
				want = max(want, nearest)
			}
			for _, q := range b {
				nearest := math.Inf(1)
				for _, p := range a {
					nearest = min(nearest, m.Distance(p, q))
				}
				want = max(want, nearest)
			}
			if got := sets.Hausdorff(m).Distance(a, b); got != want {
				t.Fatalf("the distance is %v, want %v", got, want)
			}
		}
	})
}

func TestHausdorffIsExact(t *testing.T) {
	proptest.Metric(t, sets.Hausdorff(gap), numbers)
	proptest.Metric(t, sets.Hausdorff(vector.L2[float64]{}), shapes)
	proptest.Metric(t, sets.Hausdorff(jaccard), rapid.SliceOfN(smallSets, 1, 4))
	m := sets.Hausdorff(gap)
	proptest.Builder(t, nearby.Auto(m), m, numbers)
}

func TestHausdorffRefusesBadSets(t *testing.T) {
	m, good := sets.Hausdorff(vector.L2[float64]{}), [][]float64{{0, 0}, {1, 1}}
	x := build(t, [][][]float64{good}, m)
	for want, bad := range map[string][][]float64{"the set is empty": {}, "point 0: ": {{math.NaN(), 0}}, "point 1: ": {{0, 0}, {1}}} {
		_, err := nearby.New([][][]float64{good, bad, good}, m)
		wantError(t, err, "item 1: "+want)
		_, err = x.Nearest(bad, 1)
		wantError(t, err, "query: "+want)
	}
}

func TestHausdorffStopsEarly(t *testing.T) {
	calls := 0
	m := sets.Hausdorff(metric.Func(func(a, b int) int { calls++; return max(a-b, b-a) }))
	near, far := make([]int, 100), make([]int, 100)
	for i := range near {
		near[i], far[i] = i, 1000-i
	}
	store, _ := metric.TraitsOf(m).Pack([][]int{near, far})
	probe, aim := store.Probe()
	if err := aim(near); err != nil || probe.Distance(0, 5) != 0 || probe.Distance(1, 5) <= 5 || calls > 700 {
		t.Errorf("two sets of 100 points took %d calls, error %v", calls, err)
	}
}
