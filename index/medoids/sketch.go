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
	tooFew := p.k > size/4 // to choose k sites well, so k clients take one each
	if tooFew {
		size = p.k
	}
	agents, err := p.spread(size, meter.Span(0, 0.3))
	if err != nil {
		return Choice{}, err
	}
	sites, room := p.siteIDs, maxCells/size
	if tooFew {
		room = p.k
	}
	if len(sites) > room {
		var ids []int
		for _, agent := range agents {
			ids = append(ids, agent.id)
		}
		if sites, err = p.sitesNear(ids, min(room/size, 64), min(room, 2*p.k)); err != nil {
			return Choice{}, err
		}
	}
	if len(sites) == p.k {
		return p.assign(sites)
	}
	return p.solveTable(agents, sites, meter.Span(0.3, 1))
}

// sitesNear returns so many nearest sites of each of some clients, and random others to make at least n.
func (p *problem[T]) sitesNear(clients []int, each, n int) ([]int, error) {
	near := p.newAtlas(p.clients, each)
	if err := near.learn(p.ctx, clients); err != nil {
		return nil, err
	}
	taken, sites := siteSet{}, []int(nil)
	for _, id := range clients {
		sites = taken.appendNew(sites, near.sites[id]...)
	}
	for _, i := range p.random.Perm(len(p.siteIDs)) {
		if len(sites) < n {
			sites = taken.appendNew(sites, p.siteIDs[i])
		}
	}
	return sites, nil
}

// spread draws n clients, each with the weight of all that are nearest to it.
// As in k-means++, a client's chance is its cost under the earlier draws, so a
// remote few are not overlooked. Each round doubles the draws.
func (p *problem[T]) spread(n int, meter progress.Meter) ([]client, error) {
	var agents []client
	agent, distance := make([]int, len(p.demand)), make([]float64, len(p.demand))
	keys, rest := make([]float64, len(p.demand)), p.random.Perm(len(p.demand))
	for len(agents) < n {
		meter.Report(float64(len(agents)) / float64(n))
		// The least exponential variates are a draw without replacement.
		floor := min(slices.Min(distance), 0)
		for _, i := range rest {
			chance := p.demand[i].weight
			if len(agents) > 0 {
				chance *= distance[i] - floor
			}
			keys[i] = p.random.ExpFloat64() / chance
		}
		slices.SortFunc(rest, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
		var ids []int
		first, place := len(agents) == 0, map[int]int{}
		for _, i := range rest[:min(len(agents)+1, n-len(agents))] {
			id := p.demand[i].id
			place[id], ids, agents = len(agents), append(ids, id), append(agents, client{id: id})
		}
		rest = rest[len(ids):]
		nearest, err := p.nearestOf(p.clients, ids)
		if err != nil {
			return nil, err
		}
		for i, pair := range nearest {
			if first || pair.Distance < distance[i] {
				agent[i], distance[i] = place[pair.Right], pair.Distance
			}
		}
	}
	for i, c := range p.demand {
		agents[agent[i]].weight += c.weight
	}
	return agents, nil
}
