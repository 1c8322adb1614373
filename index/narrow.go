package index

import (
	"context"
	"math"
)

const (
	// buildCost is about how many calls of a filter take as long as to index one item.
	buildCost = 256
	// fewResults are found sooner than a filter is sampled and an index built.
	fewResults = 128
	// narrowRejectCost makes a filter count as sparse only if well fewer items pass than the batch has results.
	narrowRejectCost = 0.25
	// pollEvery is how many calls of a filter lie between two looks at the context.
	pollEvery = 1024
)

// narrow turns a batch whose filter passes few items into one over an index of
// just those. The filter is then asked about each id once, not once for each query.
func (r *recipe[T]) narrow(ctx context.Context, parts []part[T], queries int, query *Query) []part[T] {
	g, n := &query.goal, parts[0].Slots()
	// To find k of m items, a search asks about k·n/m ids. So an index of m pays if m is well below the results' number.
	results := int64(queries) * int64(min(g.K, n))
	if g.Where == nil || !query.goal.Exact() || !math.IsInf(g.Radius, 1) || results < fewResults ||
		!parts[0].Sparse(g.Where, int(min(results, math.MaxInt32)), narrowRejectCost) {
		return parts
	}
	var items []T
	var ids []int
	most := int64(queries) * int64(n) / buildCost
	asked := 0
	for p, slot := range slots(parts) {
		asked++
		if asked%pollEvery == 0 && ctx.Err() != nil {
			return parts
		}
		if id := p.ID(slot); g.Where(id) {
			items = append(items, p.store.Item(slot))
			ids = append(ids, id)
		}
		if int64(len(ids)) > most { // as when it passes the newest items, which the sample does not see
			return parts
		}
	}
	if len(ids) == 0 { // only the whole index can tell a bad query
		g.K = 0
	} else if p, err := r.buildContext(ctx, items, ids, parts[0].Space); err == nil {
		g.Where, g.Among = nil, nil
		g.Miss = 0 // one batch would not pay for a calibration
		parts = []part[T]{p}
	}
	return parts
}
