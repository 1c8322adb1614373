package vector_test

import (
	"bytes"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/x448/float16"
	"pgregory.net/rapid"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func allMetrics[F vector.Element](dim int) map[string]metric.Metric[[]F] {
	weights, matrix := make([]float64, dim), make([][]float64, dim)
	for i := range dim {
		weights[i], matrix[i] = float64(i%3)*1.7, make([]float64, dim)
		for j := range dim {
			matrix[i][j] = math.Pow(0.9, math.Abs(float64(i-j)))
		}
	}
	return map[string]metric.Metric[[]F]{
		"l2": vector.L2[F]{}, "l1": vector.L1[F]{}, "linf": vector.LInf[F]{},
		"l3": vector.Lp[F]{P: 3}, "l1.5": vector.Lp[F]{P: 1.5},
		"cosine": vector.Cosine[F]{}, "inner": vector.InnerProduct[F]{},
		"weighted": must(vector.WeightedL2[F](weights)), "mahalanobis": must(vector.Mahalanobis[F](matrix)),
	}
}

func nonZero[F vector.Element](element *rapid.Generator[F], dim int) *rapid.Generator[[]F] {
	return rapid.Map(rapid.SliceOfN(element, dim, dim), func(v []F) []F {
		if v[0] == 0 {
			v[0] = 1
		}
		return v
	})
}

func checkPromises[F vector.Element](t *testing.T, kind string, element *rapid.Generator[F], dim int) {
	for name, m := range allMetrics[F](dim) {
		t.Run(kind+"/"+name, func(t *testing.T) { proptest.Metric(t, m, nonZero(element, dim)) })
	}
}

func TestPromises(t *testing.T) {
	t.Parallel()
	checkPromises(t, "float32", rapid.Float32(), 3)
	checkPromises(t, "uint8", rapid.Uint8(), 19)
	checkPromises(t, "int8", rapid.Int8(), 19)
	checkPromises(t, "wide float64", rapid.Float64Range(-1e150, 1e150), 2)
	checkPromises(t, "offset float64", rapid.Float64Range(1e9, 1e9+1e-3), 4)
}

func TestEveryMetricUnderEachVectorStructure(t *testing.T) {
	t.Parallel()
	element := rapid.Map(rapid.IntRange(-300, 300), func(i int) float32 { return float32(i) / 7 })
	for name, m := range allMetrics[float32](3) {
		for _, b := range []bnb.Builder{trees.KD{LeafSize: 16}, dds.Scan{}} {
			t.Run(name, func(t *testing.T) {
				if t.Parallel(); testing.Short() && name != "l2" && name != "inner" {
					t.Skip("short")
				}
				proptest.Builder(t, b, m, nonZero(element, 3))
			})
		}
	}
}

// Narrow vectors give the very distances, and so the neighbours, of the same numbers in float64.
func TestNarrowElements(t *testing.T) {
	t.Run("int8", func(t *testing.T) {
		checkNarrow(t, func(x float32) int8 { return int8(max(min(40*x, 127), -128)) }, func(x int8) float64 { return float64(x) })
	})
	t.Run("half", func(t *testing.T) {
		checkNarrow(t, float16.Fromfloat32, func(x vector.Float16) float64 { return float64(x.Float32()) })
	})
	_, err := nearby.New([][]vector.Float16{{0, 0}, {0, float16.Inf(-1)}}, vector.L2[vector.Float16]{})
	if err == nil || !strings.Contains(err.Error(), "item 1: coordinate 1 is -Inf") {
		t.Errorf("an infinite half gives the error %v", err)
	}
}

func checkNarrow[F vector.Element](t *testing.T, round func(float32) F, value func(F) float64) {
	for _, dim := range []int{3, 37} {
		var narrow [][]F
		var wide [][]float64
		for _, row := range normals(1, 400, dim) {
			a, b := make([]F, dim), make([]float64, dim)
			for i, x := range row {
				a[i] = round(x)
				b[i] = value(a[i])
			}
			narrow, wide = append(narrow, a), append(wide, b)
		}
		wideMetrics := allMetrics[float64](dim)
		for name, m := range allMetrics[F](dim) {
			want := must(must(nearby.New(wide[1:], wideMetrics[name])).Nearest(wide[0], 5))
			for _, b := range []bnb.Builder{trees.KD{}, dds.Scan{}} {
				var file bytes.Buffer
				must(0, must(index.New(narrow[1:], m, b)).Save(&file))
				for i, hit := range must(must(nearby.Load(&file, m)).Nearest(narrow[0], 5)) {
					if hit.ID != want[i].ID || hit.Distance != want[i].Distance {
						t.Errorf("%s, %T, dimension %d: result %d is %v, want %v", name, b, dim, i, hit, want[i])
					}
				}
			}
		}
	}
}

func TestHaversineProperties(t *testing.T) {
	t.Parallel()
	degrees := func(limit float64) *rapid.Generator[float64] {
		return rapid.OneOf(rapid.Float64Range(-limit, limit), rapid.Float64Range(48, 48.01),
			rapid.Map(rapid.IntRange(-100, 100), func(i int) float64 { return float64(i) * limit / 100 }))
	}
	places := rapid.Custom(func(t *rapid.T) vector.LatLon {
		return vector.LatLon{Lat: degrees(90).Draw(t, "lat"), Lon: degrees(360).Draw(t, "lon")}
	})
	m := metric.Metric[vector.LatLon](vector.Haversine{})
	proptest.Metric(t, m, places)
	for _, b := range []bnb.Builder{nearby.Auto(m), dds.Scan{}, trees.VP{}} {
		proptest.Builder(t, b, m, places)
	}
	rapid.Check(t, func(t *rapid.T) {
		a, b := places.Draw(t, "a"), places.Draw(t, "b")
		sin, cos := func(x float64) float64 { return math.Sin(x * math.Pi / 180) }, func(x float64) float64 { return math.Cos(x * math.Pi / 180) }
		// Vincenty's formula for a sphere, which is well conditioned everywhere.
		east, north := cos(b.Lat)*sin(b.Lon-a.Lon), cos(a.Lat)*sin(b.Lat)-sin(a.Lat)*cos(b.Lat)*cos(b.Lon-a.Lon)
		want := 6371.0088 * math.Atan2(math.Hypot(east, north), sin(a.Lat)*sin(b.Lat)+cos(a.Lat)*cos(b.Lat)*cos(b.Lon-a.Lon))
		if got := m.Distance(a, b); math.Abs(got-want) > 1e-10 {
			t.Fatalf("got %v km, want %v", got, want)
		}
	})
}

func TestValues(t *testing.T) {
	a, b := []float64{1, 2}, []float64{4, 6}
	for name, c := range map[string][2]float64{
		"l1":           {vector.L1[float64]{}.Distance(a, b), 7},
		"l2":           {vector.L2[float64]{}.Distance(a, b), 5},
		"linf":         {vector.LInf[float64]{}.Distance(a, b), 4},
		"l3":           {vector.Lp[float64]{P: 3}.Distance(a, b), math.Cbrt(91)},
		"l1000":        {vector.Lp[float64]{P: 1000}.Distance(a, b), 4},
		"uint8":        {vector.L1[uint8]{}.Distance([]uint8{0, 255}, []uint8{255, 0}), 510},
		"weighted":     {must(vector.WeightedL2[float64]([]float64{4, 0.25})).Distance(a, b), math.Sqrt(40)},
		"mahalanobis":  {must(vector.Mahalanobis[float64]([][]float64{{2, 1}, {1, 3}})).Distance(a, b), math.Sqrt(90)},
		"mixed scales": {must(vector.Mahalanobis[float64]([][]float64{{1e40, 0.5}, {0.5, 1e-40}})).Distance(a, b), 3e20},
		"inner":        {vector.InnerProduct[float64]{}.Distance(a, b), -16},
		"parallel":     {vector.Cosine[float64]{}.Distance(a, []float64{3, 6}), 0},
		"orthogonal":   {vector.Cosine[float64]{}.Distance(a, []float64{-2, 1}), 1},
		"opposite":     {vector.Cosine[float64]{}.Distance([]float64{1e300, 0}, []float64{-1e-320, 0}), 2},
		"date line":    {vector.Haversine{}.Distance(vector.LatLon{Lon: 179.5}, vector.LatLon{Lon: -179.5}), 6371.0088 * math.Pi / 180},
		"one meridian": {vector.Haversine{}.Distance(vector.LatLon{Lat: 7, Lon: 180}, vector.LatLon{Lat: 7, Lon: -180}), 0},
		"one pole":     {vector.Haversine{}.Distance(vector.LatLon{Lat: 90, Lon: 12}, vector.LatLon{Lat: 90, Lon: -99}), 0},
	} {
		if !(math.Abs(c[0]-c[1]) <= 1e-13*math.Abs(c[1])) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

func TestL2IsRightToRoundingAtEveryScale(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, exponent := rapid.IntRange(1, 40).Draw(t, "n"), rapid.IntRange(-1074, 1000).Draw(t, "exponent")
		element := rapid.Map(rapid.Float64Range(-1e4, 1e4), func(x float64) float64 { return math.Ldexp(x, exponent) })
		a, b := rapid.SliceOfN(element, n, n).Draw(t, "a"), rapid.SliceOfN(element, n, n).Draw(t, "b")
		sum := new(big.Float).SetPrec(200)
		for i := range a {
			gap := new(big.Float).SetPrec(200).Sub(big.NewFloat(a[i]), big.NewFloat(b[i]))
			sum.Add(sum, gap.Mul(gap, gap))
		}
		want, _ := sum.Sqrt(sum).Float64()
		if got := (vector.L2[float64]{}).Distance(a, b); !(math.Abs(got-want) <= 1e-14*want+math.SmallestNonzeroFloat64) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestCloseFloat32VectorsFarFromZero(t *testing.T) {
	for _, dim := range []int{3, 64} {
		items := make([][]float32, 300)
		for i := range items {
			items[i] = make([]float32, dim)
			for j := range dim {
				items[i][j] = 10000
			}
			items[i][i%dim] += float32(300-i) * 0.01
		}
		query := append([]float32(nil), items[0]...)
		query[0] = 10000
		hits := must(must(nearby.New(items, vector.L2[float32]{})).Nearest(query, 5))
		for rank := range 5 {
			id := 299 - rank
			if want := float64(items[id][id%dim]) - 10000; hits[rank].ID != id || hits[rank].Distance != want {
				t.Errorf("dimension %d: result %d is id %d at %v, want %d at %v", dim, rank, hits[rank].ID, hits[rank].Distance, id, want)
			}
		}
	}
}

func failure[T any](_ T, err error) error { return err }

func TestErrors(t *testing.T) {
	l2, two := vector.L2[float64]{}, [][]float64{{1, 2}, {0, 0}}
	weighted := must(vector.WeightedL2[float64]([]float64{1, 1e300}))
	for want, err := range map[string]error{
		"item 1: its dimension is 1, not 2": failure(nearby.New([][]float64{{1, 2}, {3}}, l2)),
		"item 0: it has no coordinates":     failure(nearby.New([][]float64{{}}, l2)),
		"above the limit":                   failure(nearby.New([][]uint8{make([]uint8, vector.MaxDim+1)}, vector.L2[uint8]{})),
		"query: its dimension is 3, not 2":  failure(must(nearby.New(two, l2)).Nearest([]float64{1, 2, 3}, 1)),
		"item 0: its distance from the query is +Inf": failure(
			must(nearby.New([][]float64{{-1.7e308}}, l2)).Nearest([]float64{1.7e308}, 1)),
		"item 1: it is a zero vector":       failure(nearby.New(two, vector.Cosine[float64]{})),
		"query: it is a zero vector":        failure(must(nearby.New(two[:1], vector.Cosine[float64]{})).Nearest(two[1], 1)),
		"triangle inequality":               failure(index.New(two[:1], vector.Cosine[float64]{}, trees.VP{})),
		"P = 0.5 is no metric":              failure(nearby.New(nil, vector.Lp[float64]{P: 0.5})),
		"weight 1 is -1":                    failure(vector.WeightedL2[float64]([]float64{1, -1})),
		"item 0: its dimension is 1, not 2": failure(nearby.New([][]float64{{1}}, weighted)),
		"its length overflows":              failure(nearby.New([][]float64{{1, 1e200}}, weighted)),
		"not positive definite":             failure(vector.Mahalanobis[float64]([][]float64{{1, 2}, {2, 1}})),
		"not symmetric":                     failure(vector.Mahalanobis[float64]([][]float64{{2, 1}, {0, 2}})),
		"not square":                        failure(vector.Mahalanobis[float64]([][]float64{{2, 1}})),
		"item 0: latitude 120 is not between -90 and 90; are latitude and longitude swapped?": failure(
			nearby.New([]vector.LatLon{{Lat: 120, Lon: 30}}, vector.Haversine{})),
		"longitude NaN":             failure(nearby.New([]vector.LatLon{{Lon: math.NaN()}}, vector.Haversine{})),
		"a metric with coordinates": failure(index.New(two, metric.Func(l2.Distance), trees.KD{})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestDistancePanicsOnUnequalLengths(t *testing.T) {
	for name, m := range allMetrics[float32](2) {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%s did not panic", name)
				}
			}()
			m.Distance([]float32{1, 2}, []float32{1, 2, 3})
		}()
	}
}
