package index_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
)

// stating is the distance between numbers, with any traits.
type stating struct {
	traits func(stating) metric.Traits[float64]
}

func (stating) Distance(a, b float64) float64 { return math.Abs(a - b) }

func (m stating) Traits() metric.Traits[float64] { return m.traits(m) }

type (
	bareTerms  struct{}
	barePoints struct{ bnb.Points }
)

func (bareTerms) Terms() int { return 1 }

func TestHalfMadeMetricsAreRefused(t *testing.T) {
	withData := func(data any) stating {
		return stating{func(m stating) metric.Traits[float64] {
			return metric.Traits[float64]{Owner: m, Pack: func(items []float64) (metric.Store[float64], error) {
				store, err := metric.TraitsOf(metric.Func(m.Distance)).Pack(items)
				store.Data = data
				return store, err
			}}
		}}
	}
	for want, m := range map[string]metric.Metric[float64]{
		"the method Partial":       withData(bareTerms{}),
		"the methods Point, Reach": withData(barePoints{}),
		"no Owner":                 stating{func(stating) metric.Traits[float64] { return metric.Traits[float64]{NoTriangle: true} }},
	} {
		if _, err := index.New([]float64{1, 2}, m, trees.Linear{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}

func TestInfinityMeansNever(t *testing.T) {
	sameParity := metric.NonMetric(func(a, b int) float64 {
		if (a-b)%2 != 0 || b == 4 {
			return math.Inf(1)
		}
		return math.Abs(float64(a - b))
	})
	x := must(index.New(count(0, 8, 1), sameParity, trees.Linear{}))
	all := func(int) bool { return true }
	for _, query := range []index.Query{index.Nearest(5), index.Within(math.Inf(1)), index.Nearest(5).Where(all)} {
		if got := ids(must(x.Search(2, query))); !slices.Equal(got, []int{2, 0, 6}) || must(x.Count(2, query)) != 3 {
			t.Errorf("got the ids %v", got)
		}
	}
}
