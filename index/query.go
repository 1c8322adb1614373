package index

import (
	"errors"
	"fmt"
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
)

// A Query says which neighbours are wanted. [Nearest] and [Within] start one,
// and each method returns a changed copy. The zero Query wants nothing, until
// its method Nearest or Within starts it.
type Query struct {
	goal     engine.Goal
	strategy bnb.Strategy
	started  bool
}

// Nearest asks for the k nearest items. Ties go to the lower id.
func Nearest(k int) Query { return Query{}.Nearest(k) }

// Within asks for all items at a distance of at most radius.
func Within(radius float64) Query { return Query{}.Within(radius) }

// Nearest keeps only the k nearest results.
func (q Query) Nearest(k int) Query {
	q.start()
	q.goal.K = k
	return q
}

// Within keeps only the results at a distance of at most radius.
func (q Query) Within(radius float64) Query {
	q.start()
	q.goal.Radius = radius
	return q
}

// start lifts the limits that a zero query has.
func (q *Query) start() {
	if q.started {
		return
	}
	q.started = true
	q.goal.K = math.MaxInt
	q.goal.Radius = math.Inf(1)
	if q.goal.Budget == 0 {
		q.goal.Budget = math.MaxInt64
	}
}

// Where searches only among the items that pass the filter, and any earlier
// one. A filter may be asked about any live id, more than once, and in a batch
// from many goroutines.
func (q Query) Where(filter func(id int) bool) Query {
	q.goal.AddWhere(filter)
	return q
}

// Among searches only among these ids, which may come in any order, and need not exist.
// It is [Query.Where] for a tenant or a category, without a call for each item. It takes
// time in proportion to the ids, and does not keep the slice, so reuse the query if you can.
func (q Query) Among(ids []int) Query {
	q.goal.AddAmong(engine.NewIDSet(ids))
	return q
}

// Strategy sets the order of the search. The default is [bnb.BestFirst].
func (q Query) Strategy(s bnb.Strategy) Query {
	q.strategy = s
	q.goal.DepthFirst = s == bnb.DepthFirst
	return q
}

// Approximate trades exactness for speed, with a guarantee: the i-th result is
// at most 1+epsilon times as far as the true i-th neighbour. Of the items within
// a radius r, only those beyond r/(1+epsilon) may be missed.
func (q Query) Approximate(epsilon float64) Query { q.goal.Epsilon = epsilon; return q }

// Budget stops the search after at most so many distance calls, with the best results
// so far. [Result.Exact] tells whether the search ended by itself.
func (q Query) Budget(calls int) Query { q.goal.Budget = int64(calls); return q }

// Recall trades exactness for speed: on average, an answer has at least this share of
// the true neighbours. The index calibrates itself to keep that promise. Where
// it has nothing to gain, and at a recall of 1, the answer is exact.
func (q Query) Recall(share float64) Query { q.goal.Miss = 1 - share; return q }

func (q *Query) check(negativeRadius bool) error {
	switch g := &q.goal; {
	case g.K < 0:
		return fmt.Errorf("k is %d, but must not be negative", g.K)
	case math.IsNaN(g.Radius):
		return errors.New("the radius is NaN")
	case g.Radius < 0 && !negativeRadius:
		return fmt.Errorf("the radius is %v, but a metric is never negative", g.Radius)
	case !(g.Epsilon >= 0) || math.IsInf(g.Epsilon, 1):
		return fmt.Errorf("epsilon is %v, but must be finite and not negative", g.Epsilon)
	case g.Budget < 0:
		return fmt.Errorf("the budget is %d, but must not be negative", g.Budget)
	case !(0 <= g.Miss && g.Miss < 1):
		return fmt.Errorf("the recall is %.6g, but must be above 0 and at most 1", 1-g.Miss)
	case q.strategy != bnb.BestFirst && q.strategy != bnb.DepthFirst:
		return fmt.Errorf("there is no strategy %d", q.strategy)
	}
	return nil
}
