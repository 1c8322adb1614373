package metric_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

// halved inherits a Traits method whose promises are false of it.
type halved struct{ strs.Levenshtein }

func (m halved) Distance(a, b string) float64 { return m.Levenshtein.Distance(a, b) / 2 }

var words = rapid.StringOfN(rapid.RuneFrom([]rune("abé")), 0, 8, -1)

func TestPromisesAreNotInherited(t *testing.T) {
	if traits := metric.TraitsOf(halved{}); traits.Integer || traits.Proven || traits.Builder != nil || traits.Name != "" {
		t.Errorf("an embedding type has the traits %+v", traits)
	}
	if !metric.TraitsOf(&strs.Levenshtein{}).Integer {
		t.Error("a pointer to a metric has lost its traits")
	}
	proptest.Builder(t, nearby.Auto(halved{}), halved{}, words)
}

func TestFuncKnowsWholeNumbers(t *testing.T) {
	whole := metric.Func(func(a, b uint8) uint8 { return max(a, b) - min(a, b) })
	fraction := metric.Func(func(a, b float32) float32 { return max(a, b) - min(a, b) })
	if !metric.TraitsOf(whole).Integer || metric.TraitsOf(fraction).Integer || whole.Distance(1, 200) != 199 {
		t.Error("Func has the wrong idea of its result")
	}
	if d := metric.Similarity(func(a, b int) int { return a * b }).Distance; d(2, 3) != -6 || math.Signbit(d(0, 3)) {
		t.Errorf("the scores 6 and 0 are the distances %v and %v", d(2, 3), d(0, 3))
	}
}

type record struct {
	Name string
	At   []float32
}

func TestByKeepsTheFastPath(t *testing.T) {
	records := rapid.Custom(func(t *rapid.T) record {
		return record{words.Draw(t, "name"), rapid.SliceOfN(rapid.Float32Range(-9, 9), 2, 2).Draw(t, "at")}
	})
	checkBy(t, records, func(r record) string { return r.Name }, strs.Levenshtein{})
	checkBy(t, records, func(r record) []float32 { return r.At }, vector.L2[float32]{})
}

func checkBy[K any](t *testing.T, records *rapid.Generator[record], key func(record) K, inner metric.Metric[K]) {
	m := metric.By(key, inner)
	proptest.Metric(t, m, records)
	proptest.Builder(t, nearby.Auto(m), m, records)
	items, keys := make([]record, 2000), make([]K, 2000)
	for i := range items {
		items[i] = records.Example(i)
		keys[i] = key(items[i])
	}
	x, err := nearby.New(items, m)
	y, err2 := nearby.New(keys, inner)
	if err != nil || err2 != nil {
		t.Fatal(err, err2)
	}
	if x.Structure() != y.Structure() {
		t.Errorf("records get a %s, but their keys a %s", x.Structure(), y.Structure())
	}
}
