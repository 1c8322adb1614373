package proptest

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/bound"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/metric"
)

// groupSize is the most items of which every pair, triple and quadruple is tried.
const groupSize = 16

// Metric checks m on items from a generator, which must all be valid together:
//
//   - the axioms of [metric.Metric], unless m declares that it has none;
//   - each promise in its [metric.Traits];
//   - that no lower bound of a [metric.Bounded] exceeds its distance;
//   - that its stores return the items, and their probes measure as Distance does;
//   - the contracts of the optional probes of package bnb, such as [bnb.PointProbe].
//
// Faults hide among items that are close, so draw from a small alphabet or range.
func Metric[T any](t rapid.TB, m metric.Metric[T], items *rapid.Generator[T]) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		// In two steps, as rapid favours short slices.
		group := slices.Concat(rapid.SliceOfN(rapid.SliceOfN(items, 1, 4), 1, groupSize/4).Draw(t, "items")...)
		err := checkMetric(m, group, true)
		if err == nil { // a rare fault needs the many triples of a full group
			err = checkMetric(m, rapid.SliceOfN(items, groupSize, groupSize).Draw(t, "more items"), false)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}

// MetricOn is [Metric] for real items. It tries each of many random items
// together with its near neighbours and with others.
func MetricOn[T any](t rapid.TB, m metric.Metric[T], items []T) {
	t.Helper()
	if len(items) == 0 {
		t.Fatal("proptest.MetricOn needs at least one item")
	}
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for i := range 8 {
			if err := checkMetric(m, neighbourhood(m, items, random), i == 0); err != nil {
				t.Fatal(err)
			}
		}
	})
}

// neighbourhood returns a group, of which half is a random item with its neighbours.
// Neighbours in a slice are often alike, so it looks for them in a run of it.
func neighbourhood[T any](m metric.Metric[T], items []T, random *rand.Rand) []T {
	start, pool := random.IntN(len(items)), make([]hit, min(len(items), 256))
	for i := range pool {
		item := (start + i) % len(items)
		pool[i] = hit{item, m.Distance(items[start], items[item])}
	}
	slices.SortFunc(pool, hit.compare)
	group := make([]T, groupSize)
	for i := range group {
		group[i] = items[random.IntN(len(items))]
		if i < min(len(pool), groupSize/2) {
			group[i] = items[pool[i].ID]
		}
	}
	return group
}

// checkMetric returns the first fault, with the items that show it.
// Trying the stores too takes most of the time.
func checkMetric[T any](m metric.Metric[T], items []T, stores bool) error {
	traits, d := metric.TraitsOf(m), make(table, len(items))
	store, err := traits.Pack(items)
	if _, ofFields := store.Data.(*bound.Formula); ofFields && err == nil {
		err = bound.Check(traits.Space(store, len(items)), nil, len(items)*len(items))
	}
	if err != nil {
		return show(err, items)
	}
	for i, a := range items {
		for _, b := range items {
			d[i] = append(d[i], m.Distance(a, b))
		}
	}
	sp := traits.Space(metric.Store[T]{}, len(items))
	sp.From = func(item int, use func(bnb.Probe)) { use(d[item]) }
	if err := d.check(sp, traits.Symmetric, traits.NonNegative); err != nil || !stores {
		return show(err, items)
	}
	return show(checkStores(m, items, d), items)
}

// show puts the items that an error blames in the place of their numbers.
func show[T any](err error, items []T) error {
	blamed, ok := errors.AsType[*bnb.ItemError](err)
	if !ok {
		return err
	}
	shown := make([]string, len(blamed.Items))
	for i, item := range blamed.Items {
		shown[i] = fmt.Sprintf("%#v", items[item])
	}
	return fmt.Errorf("%s: %w", strings.Join(shown, ", "), blamed.Err)
}

func blame(items []int, format string, args ...any) error {
	return &bnb.ItemError{Items: items, Err: fmt.Errorf(format, args...)}
}

// A table holds the distances between all the items of a group.
type table []row

type row []float64

func (r row) Distance(item int, _ float64) float64 { return r[item] }

// check tries the axioms and promises with the slack that a build would allow.
func (d table) check(sp *bnb.Space, symmetric, nonNegative bool) error {
	if err := sp.Check(nil); err != nil {
		return err
	}
	for a := range d {
		for b, ab := range d[a] {
			switch pair := []int{a, b}; {
			case !engine.Valid(ab, true) || ab > math.MaxFloat64 && !sp.NoTriangle:
				return blame(pair, "their distance is %v", ab)
			case sp.Integer && ab != math.Trunc(ab):
				return blame(pair, "their distance is %v, but the metric promises integers", ab)
			case symmetric && math.Abs(ab-d[b][a]) > sp.Slack(math.Abs(ab)):
				return blame(pair, "their distance is %v one way and %v the other", ab, d[b][a])
			case ab < 0 && nonNegative:
				return blame(pair, "their distance is %v, but the metric is never negative", ab)
			case sp.NoTriangle:
				continue
			case a == b && ab > sp.Noise:
				return blame(pair[:1], "its distance to itself is %v", ab)
			}
			for c := 0; c < b && b < a; c++ {
				if err := sp.CheckTriangles(a, b, ab, []int32{int32(c)}, d[a][c:], d[b][c:]); err != nil {
					return err
				}
				for e := 0; e < c && sp.FourPoint; e++ {
					if !d.euclidean(sp, a, [3]int{b, c, e}) {
						return blame([]int{e, c, b, a}, "they break the four-point property: no tetrahedron has their distances")
					}
				}
			}
		}
	}
	return nil
}

// euclidean reports whether four items, whose triangles are sound, are the
// corners of a tetrahedron: the Gram determinant of its edges from one corner,
// which is 36 times its squared volume, is not negative.
func (d table) euclidean(sp *bnb.Space, from int, to [3]int) bool {
	scale := max(d[from][to[0]], d[from][to[1]], d[from][to[2]], sp.Noise)
	square := func(a, b int) float64 { return (d[a][b] / scale) * (d[a][b] / scale) }
	var g [3][3]float64
	for i, a := range to {
		for j, b := range to {
			g[i][j] = (square(from, a) + square(from, b) - square(a, b)) / 2
		}
	}
	det := g[0][0]*g[1][1]*g[2][2] + 2*g[0][1]*g[1][2]*g[0][2] -
		g[0][0]*g[1][2]*g[1][2] - g[1][1]*g[0][2]*g[0][2] - g[2][2]*g[0][1]*g[0][1]
	return det >= -128*sp.Slack(scale)/scale
}
