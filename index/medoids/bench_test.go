package medoids

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/vector"
)

// The time should follow the number of points, across the change from a table to a
// sample, and whether or not half of them are copies. The mean distance shows the quality.
func BenchmarkFind(b *testing.B) {
	for _, n := range []int{900, 2800, 9000, 90_000} {
		for _, copies := range []int{0, n / 2} {
			b.Run(fmt.Sprintf("n=%d/copies=%d", n, copies), func(b *testing.B) {
				random := rand.New(rand.NewPCG(1, 2))
				items := make([][]float64, n)
				for i := range items {
					items[i] = make([]float64, 3)
					if i >= copies {
						items[i] = []float64{random.Float64(), random.Float64(), random.Float64()}
					}
				}
				x := must(nearby.New(items, vector.L2[float64]{}))
				for b.Loop() {
					b.ReportMetric(must(Find(b.Context(), x, 10)).Cost/float64(n), "distance")
				}
			})
		}
	}
}
