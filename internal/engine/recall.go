package engine

import "math"

// Recall returns the number of neighbours that the goal's recall is about, and
// the share of them that it may miss on average.
func (g *Goal) Recall() (k int, miss float64) {
	if g.FromItem {
		return g.K - 1, g.Miss
	}
	return g.K, g.Miss
}

// Recall is the goal's. A hierarchy that cannot vouch for the share ignores it, and is exact.
func (s *Search) Recall() (k int, miss float64) { return s.engine.goal.Recall() }

// HasRadius reports whether the query came with a radius.
func (s *Search) HasRadius() bool { return !math.IsInf(s.engine.goal.Radius, 1) }

// InFirstPart reports whether the search is of the part that holds most of the items.
func (s *Search) InFirstPart() bool { return s.number == 0 }

// Usual describes the results for which an epsilon was calibrated. Seen from far away,
// or through a narrow filter, many more items are about as near as the k-th. The
// same epsilon would lose them, so it holds only while the results look usual.
type Usual struct {
	Radius float64 // at most
	Spread float64 // at least
}

// leastForSpread is the number of results from which their spread is more than noise.
const leastForSpread = 4

// Spread returns by what share of the last distance the middle one is less, for hits in order.
func Spread(hits []Hit) float64 {
	if len(hits) < leastForSpread || hits[len(hits)-1].Distance == 0 {
		return math.Inf(1)
	}
	last := hits[len(hits)-1].Distance
	return (last - hits[len(hits)/2-1].Distance) / math.Abs(last)
}

func (e *Engine) isUsual() bool {
	usual, r := e.goal.Usual, &e.results
	return usual == nil || r.radius <= usual.Radius && (r.shuffled || Spread(r.hits) >= usual.Spread)
}
