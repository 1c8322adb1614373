package medoids

import (
	"cmp"
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/progress"
)

// sketch makes a first choice for a problem that is too large for a table. A few
// clients stand in for those around them, and choose among the sites near them.
func (p *problem[T]) sketch(meter progress.Meter) (Choice, error) {
	size := min(int(math.Sqrt(float64(maxCells))), len(p.demand))
	room := maxCells / size // for sites
	if p.k > size/4 {       // too few to choose k sites well, so k clients take one each
		size, room = p.k, p.k
	}
	agents, ids, err := p.spread(size, meter.Span(0, 0.3))
	sites := p.siteIDs
	if err == nil && len(sites) > room {
		sites, err = p.sitesNear(ids, min(room/size, 64), min(room, 2*p.k))
	}
	switch {
	case err != nil:
		return Choice{}, err
	case len(sites) == p.k:
		return p.assign(sites)
	}
	return p.solveTable(agents, sites, meter.Span(0.3, 1))
}

// spread draws n clients, each with the weight of all that are nearest to it.
// As in k-means++, a client's chance is its cost under the earlier draws, so a
// remote few are not overlooked. Each round doubles the draws.
func (p *problem[T]) spread(n int, meter progress.Meter) (agents []client, ids []int, err error) {
	agentOf, distance := make([]int, len(p.demand)), make([]float64, len(p.demand))
	keys, order := make([]float64, len(p.demand)), p.random.Perm(len(p.demand))
	for drawn := 0; drawn < n; drawn = len(ids) {
		meter.Report(float64(drawn) / float64(n))
		// The least exponential variates are a draw without replacement.
		floor, rest := min(slices.Min(distance), 0), order[drawn:]
		for _, i := range rest {
			chance := p.demand[i].weight
			if drawn > 0 {
				chance *= distance[i] - floor
			}
			keys[i] = p.random.ExpFloat64() / chance
		}
		slices.SortFunc(rest, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
		for _, i := range rest[:min(drawn+1, n-drawn)] {
			ids = append(ids, p.demand[i].id)
		}
		nearest, err := p.nearestOf(p.clients, ids[drawn:])
		if err != nil {
			return nil, nil, err
		}
		for i, pair := range nearest {
			if drawn == 0 || pair.Distance < distance[i] {
				agentOf[i], distance[i] = pair.Right, pair.Distance
			}
		}
	}
	weights := map[int]float64{}
	for i, c := range p.demand {
		weights[agentOf[i]] += c.weight
	}
	for _, id := range ids {
		agents = append(agents, client{id, weights[id]})
	}
	return agents, ids, nil
}
