package medoids

import (
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/perm"
)

// A region's table should fit the cache, and yet hold enough sites to move together.
const (
	regionClients = 1024    // a typical region has so many clients,
	regionSites   = 32      // or else so many open sites, and any at most twice as many
	minCandidates = 32      // a region tries at least so many closed sites,
	perOpenSite   = 8       // or so many for each open one,
	regionCells   = 1 << 23 // as far as they fit a table of this size
)

// A region is some open sites that lie together, their clients, and other sites
// to try. Whatever lowers its cost lowers the whole cost at least as much.
type region struct {
	open     int   // the first so many sites
	sites    []int // ids
	demand   []client
	unserved []int // the ids of those of the demand that have no site yet
	seed     uint64
}

// room returns how many sites a region may try for each of the two kinds of move.
func (r *region) room() int {
	if len(r.demand) == 0 {
		return 0
	}
	wanted := max(minCandidates, perOpenSite*r.open)
	return max(min(wanted, regionCells/len(r.demand))/2, 1)
}

func (r *region) canTake(clients int) bool {
	return r.open < 2*regionSites && len(r.demand)+clients <= 2*regionClients
}

// regions returns about how many there are in a round.
func (p *problem[T]) regions() int {
	return min(max(len(p.demand)/regionClients, p.k/regionSites, 1), p.k)
}

// divide gathers the open sites around a random few of them.
func (p *problem[T]) divide(a assignment) ([]region, error) {
	served := map[int][]client{}
	for i, pair := range a.nearest {
		if err := p.ctx.Err(); err != nil {
			return nil, err
		}
		served[pair.Right] = append(served[pair.Right], p.demand[i])
	}
	centres, err := p.subset(p.sites, perm.Gather(a.open, p.random.Perm(p.k)[:p.regions()]))
	if err != nil {
		return nil, err
	}
	nearest, err := centres.Batch(p.ctx, itemsOf(p.sites, a.open), index.Nearest(1))
	if err != nil {
		return nil, err
	}
	var regions []region
	filling := map[int]int{} // the region of each centre
	for j, site := range a.open {
		centre := noSite
		if len(nearest[j]) > 0 {
			centre = nearest[j][0].ID
		}
		i, ok := filling[centre]
		if !ok || !regions[i].canTake(len(served[site])) {
			i = len(regions)
			regions = append(regions, region{seed: p.random.Uint64()})
			filling[centre] = i
		}
		r := &regions[i]
		r.open++
		r.sites = append(r.sites, site)
		r.demand = append(r.demand, served[site]...)
	}
	// The clients with no site lie near none. They stay together, so that one site can win many.
	if unserved := served[noSite]; len(unserved) > 0 {
		r := &regions[p.random.IntN(len(regions))]
		r.demand = append(r.demand, unserved...)
		for _, c := range unserved {
			r.unserved = append(r.unserved, c.id)
		}
	}
	return regions, nil
}
