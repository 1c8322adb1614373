package nearby_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

type person struct {
	Name, Street string
	Home         vector.LatLon
	Born         int
}

func somePerson(r *rand.Rand) person {
	return person{letters(r, "a b c d e", r.IntN(7)), letters(r, "s t r é", 2*r.IntN(5)), somePlace(r), r.IntN(90)}
}

func yearsApart(a, b int) int { return max(a-b, b-a) }

var (
	byName   = metric.By(func(p person) string { return p.Name }, strs.Levenshtein{})
	byStreet = metric.By(func(p person) string { return p.Street }, strs.Damerau{})
	byHome   = metric.By(func(p person) vector.LatLon { return p.Home }, vector.Haversine{})
	byBirth  = metric.By(func(p person) int { return p.Born }, metric.Func(yearsApart))

	personMetric = metric.Sum(metric.Capped(3, byName), metric.Scaled(0.7, metric.Capped(4, byStreet)),
		metric.Capped(2, metric.Scaled(1e-3, byHome)), metric.Scaled(0.1, byBirth))
	partialPersonMetric = metric.Sum(
		metric.Optional(2, func(p person) (string, bool) { return p.Name, p.Name != "" }, metric.Capped(4, strs.Levenshtein{})),
		metric.Optional(1.5, func(p person) (int, bool) { return p.Born, p.Born%7 != 0 }, metric.Func(yearsApart)),
		metric.NonNegative(func(a, b person) float64 { return float64(len(a.Street)) / float64(1+len(b.Street)) }))
)

// dearerEdits is no metric, but is never below the edit distance.
func dearerEdits(a, b string) float64 {
	return strs.Levenshtein{}.Distance(a, b) * (1 + float64(len(b)%3)/3)
}

// uphill is no metric, but is never below L2.
func uphill(a, b []float32) float64 {
	return vector.L2[float32]{}.Distance(a, b) + float64(max(b[0]-a[0], 0))
}

// someFormula draws any nest of the combinators.
func someFormula(t *rapid.T, depth int) metric.Metric[person] {
	leaves := []metric.Metric[person]{
		byName, byStreet, metric.Scaled(1e-3, byHome), byBirth,
		metric.By(func(p person) sets.Set[string] { return sets.Grams(p.Street, 2) }, sets.Jaccard[string]{}),
		metric.By(func(p person) []float64 { return []float64{float64(p.Born) / 30, p.Home.Lat / 90} }, vector.InnerProduct[float64]{}),
		metric.NonMetric(func(a, b person) float64 { return float64(a.Born%5*(b.Born%3)) / 3 }),
		metric.NonNegative(func(a, b person) float64 { return 1 / float64((a.Born+b.Born)%4) }), // often +Inf
		metric.NonMetric(func(a, b person) int { return a.Born%4 - b.Born%3 }),
		metric.Similarity(func(a, b person) int { return max(a.Born+b.Born-170, 0) }),
	}
	number := rapid.SampledFrom([]float64{0, 0.3, 1, 2, 2.5, 6}).Draw(t, "number")
	switch rapid.IntRange(0, 6).Draw(t, "form") * min(depth, 1) {
	case 0:
		return leaves[rapid.IntRange(0, len(leaves)-1).Draw(t, "leaf")]
	case 1:
		return metric.Scaled(number, someFormula(t, depth-1))
	case 2:
		return metric.Capped(number, someFormula(t, depth-1))
	case 3:
		every := rapid.IntRange(1, 9).Draw(t, "missing")
		return metric.Optional(number, func(p person) (person, bool) { return p, (p.Born+len(p.Name))%every != 0 }, someFormula(t, depth-1))
	case 4:
		lower := someFormula(t, depth-1)
		return metric.Bounded(metric.NonMetric(func(a, b person) float64 { return lower.Distance(a, b) + number*float64(b.Born%2) }), lower)
	}
	parts := make([]metric.Metric[person], rapid.IntRange(1, 4).Draw(t, "parts"))
	for i := range parts {
		parts[i] = someFormula(t, depth-1)
	}
	return metric.Sum(parts...)
}

func TestFormulas(t *testing.T) {
	largest := 3000
	if testing.Short() {
		largest = 300
	}
	rapid.Check(t, func(t *rapid.T) {
		m := someFormula(t, 3)
		items := sample(rapid.Uint64().Draw(t, "seed"), rapid.SampledFrom([]int{0, 1, 20, 200, largest}).Draw(t, "n")+2, somePerson)
		x := indexOf(t, items[2:], m, nearby.Auto(m))
		if rapid.Bool().Draw(t, "saved") {
			x = loaded(t, saved(t, x), m)
		}
		proptest.Index(t, x, []person{items[0], items[len(items)-1]})
	})
}

func TestFormulasKeepTheirPromises(t *testing.T) {
	persons := rapid.Map(rapid.Uint64(), func(seed uint64) person { return sample(seed, 1, somePerson)[0] })
	proptest.Metric(t, personMetric, persons)
	proptest.Metric(t, partialPersonMetric, persons)
	proptest.Metric(t, metric.Sum(metric.Scaled(2, byName), metric.Capped(9, byBirth)), persons)
	if traits := metric.TraitsOf(personMetric); traits.NoTriangle {
		t.Error("a sum of true metrics is not declared to be one")
	}
}

func TestBadFormulas(t *testing.T) {
	for want, m := range map[string]metric.Metric[person]{
		"weight -1":      metric.Sum(byName, metric.Scaled(-1, byStreet)),
		"limit NaN":      metric.Capped(math.NaN(), byName),
		"cost +Inf":      metric.Optional(math.Inf(1), func(p person) (person, bool) { return p, true }, byName),
		"at least one":   metric.Sum[person](),
		"that is nil":    metric.Bounded(byName, nil),
		"not a metric":   metric.Capped(1e9, metric.Sum(byName, metric.Func(func(a, b person) int { return (a.Born - b.Born) * (a.Born - b.Born) }))),
		"be negative":    metric.Sum(byName, metric.NonNegative(func(a, b person) int { return a.Born - b.Born })),
		"lower bound is": metric.Bounded(byName, byBirth),
	} {
		if _, err := nearby.New(sample(1, 100, somePerson), m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}

// The costly distance is measured for just the items whose bound is within the k-th distance.
func TestBoundedCountsCostlyCalls(t *testing.T) {
	var calls atomic.Int64
	l1, l2 := vector.L1[float64]{}, vector.L2[float64]{}
	costly := metric.NonMetric(func(a, b []float64) float64 { calls.Add(1); return l1.Distance(a, b) })
	items := sample(1, 5020, func(r *rand.Rand) []float64 { return []float64{r.Float64(), r.Float64(), r.Float64()} })
	for _, lower := range []metric.Metric[[]float64]{l2, metric.Func(l2.Distance), metric.NonMetric(l2.Distance)} {
		calls.Store(0)
		m := metric.Bounded(costly, lower)
		x := indexOf(t, items[20:], m, nearby.Auto(m))
		if calls.Load() > 100 {
			t.Errorf("%s: the build took %d costly calls", x.Structure(), calls.Load())
		}
		for _, q := range items[:20] {
			var r index.Result[[]float64]
			calls.Store(0)
			if err := x.SearchInto(&r, q, index.Nearest(5)); err != nil {
				t.Fatal(err)
			}
			var needed int64
			for _, item := range items[20:] {
				if l2.Distance(q, item) <= r.Neighbors[4].Distance+0.002 { // the slack
					needed++
				}
			}
			if r.Calls != calls.Load() || r.Calls > needed {
				t.Errorf("%s: %d calls were reported, %d made and %d needed", x.Structure(), r.Calls, calls.Load(), needed)
			}
		}
	}
}

func TestASearchNoticesAFalseBound(t *testing.T) {
	const odd = 1000 // a query under which the bound fails
	exact := metric.NonMetric(func(a, b int) int { return yearsApart(a%odd, b) })
	x, err := nearby.New([]int{10, 20, 30}, metric.Bounded(exact, metric.Func(yearsApart)))
	if err != nil {
		t.Fatal(err)
	}
	_, err = x.Nearest(odd+29, 1)
	if e, ok := errors.AsType[*bnb.ItemError](err); !ok || e.Items[0] != 2 || !strings.Contains(err.Error(), "is 1, but the lower bound is 999") {
		t.Errorf("got the error %v", err)
	}
}

func TestABadBoundIsNamedByItsID(t *testing.T) {
	const odd = 1000 // a query from which the bound of 30 is NaN
	lower := metric.NonMetric(func(a, b int) float64 {
		if a == odd && b == 30 {
			return math.NaN()
		}
		return 0
	})
	x, err := nearby.New([]int{10, 20, 30, 40}, metric.Bounded(metric.NonMetric(yearsApart), lower))
	if err = errors.Join(err, x.Delete(0), x.Compact()); err != nil {
		t.Fatal(err)
	}
	_, err = x.Search(odd, index.Nearest(1).Among([]int{2, 3}))
	if e, ok := errors.AsType[*bnb.ItemError](err); !ok || !slices.Equal(e.Items, []int{2}) {
		t.Errorf("got the error %v", err)
	}
}

// A part that is only measured takes nothing from the other parts' structures.
func TestSumsMeasureFewItems(t *testing.T) {
	var calls atomic.Int64
	unindexed := metric.NonNegative(func(a, b person) float64 { calls.Add(1); return float64(a.Born%2 + b.Born%2) })
	items := sample(1, 20_000, func(r *rand.Rand) person {
		return person{Name: fmt.Sprint(r.Uint32()), Street: fmt.Sprint(r.Uint32()), Born: r.IntN(90)}
	})
	m := metric.Sum(metric.Capped(4, byName), metric.Capped(4, byStreet), unindexed)
	x := indexOf(t, items, m, nearby.Auto(m))
	for id, q := range items[:20] {
		q.Name += "x"
		calls.Store(0)
		if hits, err := x.Nearest(q, 1); err != nil || hits[0].ID != id || calls.Load() > 200 {
			t.Errorf("%v found %v, %v in %d calls", q, hits, err, calls.Load())
		}
	}
}

// No sample shows that the part can be negative, and the other part rules the item out.
func TestARareNegativePartIsFound(t *testing.T) {
	const stranger, favourite = -1, 1234
	var calls atomic.Int64
	bonus := metric.NonMetric(func(a, b int) int {
		if a == stranger && b == favourite {
			return -2 * favourite
		}
		return 0
	})
	gap := metric.Func(func(a, b int) int { calls.Add(1); return yearsApart(a, b) })
	x, err := nearby.New(rand.New(rand.NewPCG(1, 1)).Perm(2000), metric.Sum(gap, bonus))
	if err != nil {
		t.Fatal(err)
	}
	for query, want := range map[int]int{stranger: favourite, 7: 7} {
		calls.Store(0)
		if hits, err := x.Nearest(query, 1); err != nil || hits[0].Item != want || calls.Load() > 200 {
			t.Errorf("%d found %v, %v, in %d calls of the other part", query, hits, err, calls.Load())
		}
	}
}

// The item that a write is checked against may lack the field.
func TestWritesAreCheckedInOptionalFields(t *testing.T) {
	m := metric.Optional(1, func(v []float64) ([]float64, bool) { return v, v != nil }, vector.L2[float64]{})
	zero := metric.Func(func(_, _ []float64) int { return 0 })
	for _, m := range []metric.Metric[[]float64]{m, metric.Bounded(m, zero), metric.Bounded(zero, metric.Scaled(0, m))} {
		checkOptionalWrites(t, m)
	}
}

func checkOptionalWrites(t *testing.T, m metric.Metric[[]float64]) {
	for _, first := range [][][]float64{{nil, {1, 2}, nil}, {nil}} {
		x := indexOf(t, first, m, nearby.Auto(m))
		for _, v := range [][]float64{nil, {3, 4}}[:3-min(len(first), 2)] {
			if _, err := x.Insert(v); err != nil {
				t.Fatal(err)
			}
		}
		for _, missing := range []int{0, 300} {
			next := x.Len() + missing
			_, err := x.InsertAll(append(make([][]float64, missing), []float64{1, 2, 3}))
			if e, ok := errors.AsType[*bnb.ItemError](err); !ok || e.Items[0] != next {
				t.Errorf("a vector of the wrong length, as id %d, gave the error %v", next, err)
			}
		}
	}
}

func TestASumNoticesAFalseBound(t *testing.T) {
	exact := metric.NonMetric(func(a, b int) int { return yearsApart(a%1000, b) })
	x, err := nearby.New([]int{10, 20, 30}, metric.Sum(metric.Bounded(exact, metric.Func(yearsApart)), metric.Func(yearsApart)))
	if err == nil {
		_, err = x.Nearest(1029, 1)
	}
	if err == nil || !strings.Contains(err.Error(), "but the lower bound is") {
		t.Errorf("got the error %v", err)
	}
}

// The distances between the items are the same under both metrics, but not their structures.
func TestLoadNoticesOtherFields(t *testing.T) {
	along := func(axis int) metric.Metric[[2]int] {
		return metric.Func(func(a, b [2]int) int { return yearsApart(a[axis], b[axis]) })
	}
	cells := sample(1, 1000, func(r *rand.Rand) [2]int { return [2]int{r.IntN(1e8), r.IntN(1e8)} })
	for _, over := range []func(metric.Metric[[2]int]) metric.Metric[[2]int]{
		func(m metric.Metric[[2]int]) metric.Metric[[2]int] { return metric.Bounded(metric.Func(blocks), m) },
		func(m metric.Metric[[2]int]) metric.Metric[[2]int] { return metric.Capped(2, m) },
	} {
		was := over(along(0))
		proptest.Index(t, loaded(t, saved(t, indexOf(t, cells, was, nearby.Auto(was))), over(along(1))), cells[500:503])
	}
}

// The whole has no name, so nothing else tells the two bounds apart.
func TestLoadNoticesAnotherBuiltInBound(t *testing.T) {
	points, l1 := sample(1, 1000, someVector[float64](3)), vector.L1[float64]{}
	was := metric.Bounded(metric.Func(l1.Distance), vector.L2[float64]{})
	file := saved(t, indexOf(t, points, was, trees.VP{}))
	proptest.Index(t, loaded(t, file, metric.Bounded(metric.Func(l1.Distance), l1)), points[500:503])
}

// eager is the distance between numbers, with a probe that gives up with the largest number there is.
type eager struct{}

func (eager) Distance(a, b float64) float64 { return math.Abs(a - b) }

type eagerProbe struct {
	query *float64
	items []float64
}

func (p eagerProbe) Distance(item int, limit float64) float64 {
	if d := math.Abs(*p.query - p.items[item]); d <= limit {
		return d
	}
	return math.MaxFloat64
}

func (m eager) Traits() metric.Traits[float64] {
	return metric.Traits[float64]{Owner: m, Pack: func(items []float64) (metric.Store[float64], error) {
		items = slices.Clone(items)
		return metric.Store[float64]{Item: func(i int) float64 { return items[i] }, Probe: func() (bnb.Probe, func(float64) error) {
			p := eagerProbe{new(float64), items}
			return p, func(query float64) error { *p.query = query; return nil }
		}}, nil
	}}
}

func TestAPartMayGiveUpWithAnyNumber(t *testing.T) {
	m, items := metric.Sum(eager{}, metric.Scaled(2, eager{})), sample(1, 50, (*rand.Rand).Float64)
	proptest.Index(t, indexOf(t, items, m, nearby.Auto(m)), items[:2])
}

// Past its limit a distance may give up with any number, which must not count against an infinite bound.
func TestAnInfiniteBoundIsNoFault(t *testing.T) {
	never := func(a, b string) float64 {
		if a[0] != b[0] {
			return math.Inf(1)
		}
		return 0
	}
	exact := metric.Sum(strs.Levenshtein{}, metric.NonNegative(never))
	m := metric.Sum(metric.Capped(1, strs.Levenshtein{}), metric.Bounded(exact, metric.NonNegative(never)))
	x := indexOf(t, []string{"apple", "banana"}, m, nearby.Auto(m))
	if hits, err := x.Search("apply", index.Within(2).Among([]int{0, 1})); err != nil || len(hits) != 1 {
		t.Errorf("found %v, with the error %v", hits, err)
	}
}

// The joins widen their own bounds by an index's slack.
func TestScalingScalesTheGrain(t *testing.T) {
	const weight = 1000
	angle := metric.Func(func(a, b float64) float64 { return math.Acos(float64(float32(math.Cos(a - b)))) })
	items := sample(1, 500, func(r *rand.Rand) float64 { return float64(r.IntN(10))/4 + r.Float64()/1000 })
	slack := func(m metric.Metric[float64]) float64 { return hooks.Of(indexOf(t, items, m, nearby.Auto(m))).Slack(0) }
	if own, scaled := slack(angle), slack(metric.Scaled(weight, angle)); own == 0 || scaled < weight*own/2 {
		t.Errorf("the slack is %v, and %v once scaled", own, scaled)
	}
}
