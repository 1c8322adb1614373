package join

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
)

var counts = rapid.SampledFrom([]int{0, 1, 2, 5, 70, math.MaxInt})

func TestBetween(t *testing.T) {
	property(t, func(t *rapid.T, w world) {
		left, right, k, r := w.draw(t), w.draw(t), counts.Draw(t, "k"), rapid.SampledFrom(w.radii).Draw(t, "radius")
		same(t, must(collect(Between(t.Context(), left, right, index.Nearest(k).Within(r)))),
			everyPair(left, right, k, func(p Pair) bool { return p.Distance <= r }))
	})
}

func TestGraph(t *testing.T) {
	property(t, func(t *rapid.T, w world) {
		x, k, r := w.draw(t), counts.Draw(t, "k"), rapid.SampledFrom(w.radii).Draw(t, "radius")
		step := rapid.IntRange(1, 2).Draw(t, "step")
		query := index.Nearest(k).Within(r).Where(func(id int) bool { return id%step == 0 })
		same(t, must(collect(Graph(t.Context(), x, query))),
			everyPair(x, x, k, func(p Pair) bool { return p.Distance <= r && p.Left != p.Right && p.Right%step == 0 }))
	})
}

func TestPairs(t *testing.T) {
	property(t, func(t *rapid.T, w world) {
		x, r := w.draw(t), rapid.SampledFrom(w.radii).Draw(t, "radius")
		got := must(collect(Pairs(t.Context(), x, r)))
		want := everyPair(x, x, math.MaxInt, func(p Pair) bool { return p.Distance <= r && p.Left < p.Right })
		slices.SortFunc(got, byIDs)
		slices.SortFunc(want, byIDs)
		same(t, got, want)
	})
}

func TestClosest(t *testing.T) {
	property(t, func(t *rapid.T, w world) {
		left, right, n := w.draw(t), w.draw(t), counts.Draw(t, "n")
		first := func(pairs []Pair) []Pair {
			slices.SortFunc(pairs, func(a, b Pair) int { return cmp.Or(byDistance(a, b), byIDs(a, b)) })
			return pairs[:min(n, len(pairs))]
		}
		same(t, must(collect(Closest(t.Context(), left, right, n))),
			first(everyPair(left, right, n, func(Pair) bool { return true })))
		same(t, must(collect(ClosestPairs(t.Context(), left, n))),
			first(everyPair(left, left, n, func(p Pair) bool { return p.Left < p.Right })))
	})
}

func TestClosestPairsWhereRoundingDependsOnTheDirection(t *testing.T) {
	m := metric.Func(func(a, b float64) float64 {
		if math.Abs(a) > math.Abs(b) {
			return math.Abs(a-b) * (1 + 1e-15)
		}
		return math.Abs(a - b)
	})
	x := must(index.New([]float64{-3, 3, -1, 1}, m, trees.Linear{}))
	same(t, must(collect(ClosestPairs(t.Context(), x, 1))), []Pair{{2, 3, 2}})
}

func TestGroups(t *testing.T) {
	property(t, func(t *rapid.T, w world) {
		x := w.draw(t)
		for _, r := range w.radii {
			same(t, texts(must(collect(Groups(t.Context(), x, r)))), texts(components(x, r)))
		}
	})
}

// components is a breadth-first search over every pair.
func components[T any](x *index.Index[T], radius float64) (groups [][]int) {
	var ids []int
	var items []T
	for id, item := range x.All() {
		ids, items = append(ids, id), append(items, item)
	}
	seen, m := make([]bool, len(ids)), x.Metric()
	for start := range ids {
		if seen[start] {
			continue
		}
		seen[start] = true
		var group []int
		for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
			group = append(group, ids[queue[0]])
			for j, b := range items {
				if a := items[queue[0]]; !seen[j] && min(m.Distance(a, b), m.Distance(b, a)) <= min(radius, math.MaxFloat64) {
					seen[j], queue = true, append(queue, j)
				}
			}
		}
		if slices.Sort(group); len(group) > 1 {
			groups = append(groups, group)
		}
	}
	return groups
}

func texts(groups [][]int) (all []string) {
	for _, g := range groups {
		all = append(all, fmt.Sprint(g))
	}
	return all
}

func TestReverse(t *testing.T) {
	property(t, func(t *rapid.T, w world) {
		clients, k := w.draw(t), max(counts.Draw(t, "k"), 1)
		sites, self := clients, rapid.Bool().Draw(t, "self")
		var r *Reverse[point]
		if self {
			r = must(NewReverseGraph(t.Context(), clients, k))
		} else {
			sites = w.draw(t)
			r = must(NewReverse(t.Context(), clients, sites, k))
		}
		of, from := map[int][]index.Neighbor[point]{}, map[int][]Pair{}
		for _, p := range everyPair(clients, sites, k, func(p Pair) bool { return !self || p.Left != p.Right }) {
			item, _ := clients.Item(p.Left)
			of[p.Right] = append(of[p.Right], index.Neighbor[point]{ID: p.Left, Item: item, Distance: p.Distance})
			from[p.Left] = append(from[p.Left], p)
		}
		ordered := func(hits []index.Neighbor[point]) []index.Neighbor[point] {
			slices.SortStableFunc(hits, func(a, b index.Neighbor[point]) int { return cmp.Compare(a.Distance, b.Distance) })
			return hits
		}
		for id := range 240 {
			same(t, r.Of(id), ordered(of[id]))
		}
		for _, site := range rapid.SliceOfN(points(40), 8, 8).Draw(t, "sites") {
			var want []index.Neighbor[point]
			for id, item := range clients.All() {
				if d := w.Distance(item, site); d < math.Inf(1) && (len(from[id]) < k || d <= from[id][k-1].Distance) {
					want = append(want, index.Neighbor[point]{ID: id, Item: item, Distance: d})
				}
			}
			same(t, must(r.Search(site)), ordered(want))
		}
	})
}
