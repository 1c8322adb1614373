package trees_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/trees"
)

type direction = [3]float64

func dot[F float32 | float64](a, b direction) (sum F) {
	for i := range a {
		sum += F(a[i]) * F(b[i])
	}
	return sum
}

// grainy returns true metrics, as people write them, that cannot resolve close directions.
func grainy[F float32 | float64]() map[string]func(a, b direction) float64 {
	root := func(x F) F { return F(math.Sqrt(float64(max(x, 0)))) }
	angle := func(cosine F) float64 { return math.Acos(float64(max(-1, min(cosine, 1)))) }
	return map[string]func(a, b direction) float64{
		"metres":           func(a, b direction) float64 { return 6371e3 * angle(dot[F](a, b)) },
		"angle":            func(a, b direction) float64 { return angle(dot[F](a, b) / root(dot[F](a, a)*dot[F](b, b))) },
		"expanded squares": func(a, b direction) float64 { return float64(root(dot[F](a, a) + dot[F](b, b) - 2*dot[F](a, b))) },
	}
}

func TestTrueMetricsWithAGrainAreSearchedExactly(t *testing.T) {
	for grain, metrics := range map[float64]map[string]func(a, b direction) float64{3e-4: grainy[float32](), 1e-8: grainy[float64]()} {
		for name, f := range metrics {
			t.Run(fmt.Sprint(name, grain), func(t *testing.T) { testGrain(t, metric.Func(f), grain) })
		}
	}
}

func testGrain(t *testing.T, m metric.Metric[direction], grain float64) {
	random := rand.New(rand.NewPCG(1, 1))
	around := func(centres []direction, spread float64, n int) (items []direction) {
		for i := range n {
			v := centres[i%len(centres)]
			for j := range v {
				v[j] += spread * random.NormFloat64()
			}
			norm := math.Sqrt(dot[float64](v, v))
			items = append(items, direction{v[0] / norm, v[1] / norm, v[2] / norm})
		}
		return items
	}
	for _, spread := range []float64{1, 0.1} {
		items := around([]direction{{0.6, 0, 0.8}}, spread, 1000)
		x := build(t, items, m, trees.Adaptive{})
		for _, q := range around(items, grain, 300) { // which the build cannot have seen coming
			if hits, err := x.Within(q, m.Distance(q, items[0])); err != nil || len(hits) == 0 {
				t.Fatalf("%v finds nothing, with the error %v", q, err)
			}
			items = items[1:]
		}

		// A part with nothing but near duplicates, beside one that was loaded.
		var file bytes.Buffer
		err := x.Save(&file)
		if err == nil {
			x, err = index.Load(&file, m, trees.Adaptive{})
		}
		for _, item := range around(items[:1], grain, 70) {
			if err == nil {
				_, err = x.Insert(item)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		queries := around(items[:2], grain, 2)
		proptest.Index(t, x, queries)
		proptest.Index(t, build(t, append(around(items[:5], grain, 200), items[:200]...), m, trees.GNAT{LeafSize: 2}), queries)
	}
}

func TestTrueMetricsAreNotRefused(t *testing.T) {
	angle := grainy[float32]()["angle"]
	var arc []direction
	for _, p := range uniform(1000, 2) {
		arc = append(arc, direction{p[0], p[1]})
	}
	t.Run("float32 sides that add up to a whole number", func(t *testing.T) {
		build(t, arc, metric.Func(func(a, b direction) float32 { return float32(6371e3 * angle(a, b)) }), trees.Adaptive{})
	})
	t.Run("nearly opposite items", func(t *testing.T) {
		circle := []direction{{1, 0}, {-1, 3e-4}}
		for _, p := range arc[:14] {
			circle = append(circle, direction{p[0] - 0.5, p[1]})
		}
		build(t, circle, metric.Func(angle), trees.Adaptive{})
	})
	t.Run("a sample of nothing but copies", func(t *testing.T) {
		build(t, append(slices.Repeat(arc[:1], 10_000), arc[:200]...), metric.Func(angle), trees.Adaptive{})
	})
}

// Squared distances in many dimensions break few triangles.
func TestWritesAreCheckedAsWellAsANewIndex(t *testing.T) {
	squares := metric.Func(func(a, b []float64) float64 { return math.Pow(euclid.Distance(a, b), 2) })
	for n := 40; n < 60; n++ {
		items := uniform(n, 32)
		_, want := index.New(items, squares, trees.Linear{})
		if _, err := build(t, nil, squares, trees.Linear{}).InsertAll(items); (err == nil) != (want == nil) {
			t.Errorf("%d items: got %v, want %v", n, err, want)
		}
	}
}

func TestFaultsDoNotPassForRounding(t *testing.T) {
	type function = func(a, b float64) float64
	faults := map[string]function{
		"squares":      func(a, b float64) float64 { return (a - b) * (a - b) / 7 },
		"a power":      func(a, b float64) float64 { return math.Pow(math.Abs(a-b), 1.01) },
		"an offset":    func(a, b float64) float64 { return math.Abs(a-b) + 0.1 },
		"a similarity": func(a, b float64) float64 { return 0.9 / (1 + math.Abs(a-b)) },
		"uphill":       func(a, b float64) float64 { return max(a-b, 1.01*(b-a)) },
		"rounded down": func(a, b float64) float64 { return math.Floor(math.Abs(a - b)) },
		"squares only among neighbours": func(a, b float64) float64 {
			return math.Sqrt(math.Abs(a-b)) * min(1, math.Pow(math.Abs(a-b)/2, 1.5))
		},
	}
	items := make([]float64, 2000)
	for i, p := range uniform(len(items), 1) {
		items[i] = 1000 * p[0]
	}
	for name, f := range faults {
		for _, unit := range []float64{1, 1e-300, 1e300} {
			if name == "rounded down" && unit != 1 { // that is a grain
				continue
			}
			_, err := index.New(items, metric.Func(func(a, b float64) float64 { return unit * f(a, b) }), trees.Adaptive{})
			if !errors.Is(err, bnb.ErrNotMetric) {
				t.Errorf("%s, in units of %v: got %v", name, unit, err)
			}
		}
	}
}

func TestTheUnitOfDistanceCostsNoCalls(t *testing.T) {
	points := uniform(3020, 4)
	cost := func(unit float64) float64 {
		m := metric.Func(func(a, b []float64) float64 { return unit * euclid.Distance(a, b) })
		return calls(t, build(t, points[20:], m, trees.Adaptive{}), points[:20], index.Nearest(5))
	}
	if plain, tiny, vast := cost(1), cost(1e-300), cost(1e300); max(tiny, vast) > 1.1*plain {
		t.Errorf("%v calls, but %v and %v in extreme units", plain, tiny, vast)
	}
}
