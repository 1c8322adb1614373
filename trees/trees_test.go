package trees_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/trees"
)

func TestVP(t *testing.T) {
	m := metric.Func(func(a, b [2]float64) float64 { return math.Hypot(a[0]-b[0], a[1]-b[1]) })
	x := rapid.Float64Range(-10, 10)
	points := rapid.Custom(func(t *rapid.T) [2]float64 { return [2]float64{x.Draw(t, "x"), x.Draw(t, "y")} })
	proptest.Metric(t, m, points)
	proptest.MetricOn(t, m, rapid.SliceOfN(points, 50, 50).Example(1))
	proptest.Builder(t, trees.VP{}, m, points)
	proptest.Builder(t, trees.Linear{}, m, points)
}
