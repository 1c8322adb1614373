package proptest

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	gocmp "github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
)

// Index checks that x answers the queries as a loop over its items would, to
// the bit: k-nearest, range and both together, with true distances as radii,
// under each strategy, with a filter or a list of ids, in a batch, counted and streamed. An
// approximate answer must keep its guarantee, and a budget must hold.
func Index[T any](t rapid.TB, x *index.Index[T], queries []T) {
	t.Helper()
	if len(queries) == 0 {
		t.Fatal("proptest.Index needs at least one query")
	}
	if err := checkIndex(x, x.All(), queries); err != nil {
		t.Fatal(err)
	}
}

type hit struct {
	ID       int
	Distance float64
}

func (h hit) compare(other hit) int {
	return cmp.Or(cmp.Compare(h.Distance, other.Distance), cmp.Compare(h.ID, other.ID))
}

// A question is a query in a form that brute force can read.
type question struct {
	K        int
	Radius   float64
	Filtered bool
	Among    []int // if not nil, ascending
	Strategy bnb.Strategy
}

func admitted(id int) bool { return id%3 == 1 }

func (q question) query() index.Query {
	query := index.Nearest(q.K).Within(q.Radius).Strategy(q.Strategy)
	if q.Among != nil {
		query = query.Among(q.Among)
	}
	if q.Filtered {
		query = query.Where(admitted)
	}
	return query
}

func (q question) admits(id int) bool {
	_, listed := slices.BinarySearch(q.Among, id)
	return (listed || q.Among == nil) && (!q.Filtered || admitted(id))
}

// answer picks from all the items in order.
func (q question) answer(ranking []hit) (hits []hit) {
	for _, h := range ranking {
		if len(hits) == q.K || h.Distance > q.Radius {
			break
		}
		if q.admits(h.ID) {
			hits = append(hits, h)
		}
	}
	return hits
}

// questions returns what to ask, with radii that fall on and just below true distances.
func questions(ranking []hit) []question {
	const all = math.MaxInt
	inf := math.Inf(1)
	radius := func(rank int) float64 {
		if len(ranking) == 0 {
			return 1
		}
		return ranking[min(rank, len(ranking)-1)].Distance
	}
	every := func(step int) (ids []int) {
		for id := 1; id <= len(ranking)+step; id += step {
			ids = append(ids, id)
		}
		return ids
	}
	return []question{
		{K: 1, Radius: inf},
		{K: 2, Radius: inf, Strategy: bnb.DepthFirst},
		{K: 10, Radius: inf},
		{K: 70, Radius: inf, Strategy: bnb.DepthFirst},
		{K: 5, Radius: inf, Filtered: true},
		{K: all, Radius: 0},
		{K: all, Radius: radius(0)},
		{K: all, Radius: radius(4), Strategy: bnb.DepthFirst},
		{K: all, Radius: math.Nextafter(radius(12), 0)},
		{K: all, Radius: radius(len(ranking) / 4), Filtered: true},
		{K: 4, Radius: radius(2)},
		{K: 3, Radius: radius(20), Filtered: true, Strategy: bnb.DepthFirst},
		{K: len(ranking) + 1, Radius: inf},
		{K: 3, Radius: inf, Among: every(2 + len(ranking)/40), Filtered: true},
		{K: 6, Radius: radius(len(ranking) / 2), Among: every(2)},
	}
}

// checkIndex takes the items that x should have, by id.
func checkIndex[T any](x *index.Index[T], items iter.Seq2[int, T], queries []T) error {
	rankings := make([][]hit, len(queries))
	for i, q := range queries {
		for id, item := range items {
			if d := x.Metric().Distance(q, item); !math.IsInf(d, 1) { // else it is no result
				rankings[i] = append(rankings[i], hit{id, d})
			}
		}
		slices.SortFunc(rankings[i], hit.compare)
		for j, question := range questions(rankings[i]) {
			err := checkSearch(x, q, question, rankings[i])
			if err == nil && (i+j)%3 == 0 { // the variants are slow, so they take turns
				err = cmp.Or(checkCountAndStream(x, q, question, rankings[i]), checkInexact(x, q, question, rankings[i]))
			}
			if err != nil {
				return fmt.Errorf("%s, query %#v, %+v: %w", x.Structure(), q, question, err)
			}
		}
	}
	for _, question := range questions(rankings[len(queries)-1]) {
		answers, err := x.Batch(context.Background(), queries, question.query())
		for i := 0; i < len(queries) && err == nil; i++ {
			err = compare(fmt.Sprintf("the answer for %#v", queries[i]), answers[i], question.answer(rankings[i]))
		}
		if err != nil {
			return fmt.Errorf("%s, Batch, %+v: %w", x.Structure(), question, err)
		}
	}
	return nil
}

func checkSearch[T any](x *index.Index[T], q T, question question, ranking []hit) error {
	got, err := x.Search(q, question.query())
	if err != nil {
		return err
	}
	for _, n := range got[:min(len(got), 3)] {
		if d := x.Metric().Distance(q, n.Item); d != n.Distance {
			return fmt.Errorf("id %d is reported at %v, with an item that is at %v", n.ID, n.Distance, d)
		}
	}
	return compare("Search", got, question.answer(ranking))
}

func checkCountAndStream[T any](x *index.Index[T], q T, question question, ranking []hit) error {
	query, want := question.query(), question.answer(ranking)
	if n, err := x.Count(q, query); err != nil || n != len(want) {
		return fmt.Errorf("counting gives %d and the error %v, want %d", n, err, len(want)) //nolint:errorlint // it may be nil
	}

	const enough = 50
	var streamed []index.Neighbor[T]
	for n, err := range x.Stream(q, query) {
		if err != nil {
			return err
		}
		streamed = append(streamed, n)
		if len(streamed) == enough {
			break
		}
	}
	return compare("Stream", streamed, want[:min(len(want), enough)])
}

// checkInexact asks with a budget, and then with an epsilon.
func checkInexact[T any](x *index.Index[T], q T, question question, ranking []hit) error {
	query, want := question.query(), question.answer(ranking)
	var r index.Result[T]
	budget := len(ranking) / 16
	if err := x.SearchInto(&r, q, query.Budget(budget)); err != nil {
		return err
	}
	if r.Calls > int64(budget) || r.Exact && !slices.Equal(hits(r.Neighbors), want) || !genuine(hits(r.Neighbors), question, ranking) {
		return fmt.Errorf("a budget of %d calls gives %v after %d, with Exact %v; want %v", budget, hits(r.Neighbors), r.Calls, r.Exact, want)
	}

	const epsilon = 0.5
	if err := x.SearchInto(&r, q, query.Approximate(epsilon)); err != nil {
		return err
	}
	got := hits(r.Neighbors)
	if !genuine(got, question, ranking) {
		return fmt.Errorf("an epsilon of %v gives %v, which are not all true results in order", epsilon, got)
	}
	for i, h := range want {
		found := question.Radius
		if i < len(got) {
			found = got[i].Distance
		}
		if allowed := max(h.Distance*(1+epsilon), h.Distance/(1+epsilon)); found > allowed+math.Abs(allowed)*0x1p-50+0x1p-1072 {
			return fmt.Errorf("an epsilon of %v gives %v, but result %d should be near %v", epsilon, got, i, h)
		}
	}
	return nil
}

// genuine reports whether the hits are in order, and each fits the question.
func genuine(hits []hit, q question, ranking []hit) bool {
	for i, h := range hits {
		_, known := slices.BinarySearchFunc(ranking, h, hit.compare)
		if !known || i >= q.K || h.Distance > q.Radius || !q.admits(h.ID) || i > 0 && hits[i-1].compare(h) >= 0 {
			return false
		}
	}
	return true
}

func compare[T any](what string, got []index.Neighbor[T], want []hit) error {
	if slices.Equal(hits(got), want) {
		return nil
	}
	return fmt.Errorf("%s differs from brute force (-want +got):\n%s", what, gocmp.Diff(want, hits(got)))
}

func hits[T any](neighbors []index.Neighbor[T]) (hits []hit) {
	for _, n := range neighbors {
		hits = append(hits, hit{n.ID, n.Distance})
	}
	return hits
}
