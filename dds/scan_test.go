package dds_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/vector"
)

func TestProperties(t *testing.T) {
	for name, m := range map[string]metric.Metric[[]float64]{
		"l2": vector.L2[float64]{}, "l1": vector.L1[float64]{}, "linf": vector.LInf[float64]{}, "l3": vector.Lp[float64]{P: 3},
		"ip":  vector.InnerProduct[float64]{},
		"sum": vector.Sum[float64]{Term: func(_ int, a, b float64) float64 { return math.Abs(a - b) }},
	} {
		t.Run(name, func(t *testing.T) {
			proptest.Builder(t, dds.Scan{}, m, rapid.SliceOfN(rapid.Float64Range(-100, 100), 19, 19))
		})
	}
}
