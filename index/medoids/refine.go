package medoids

import (
	"cmp"
	"math"
	"slices"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/perm"
	"github.com/nearby-go/nearby/internal/progress"
)

const (
	maxRounds     = 30
	minGain       = 4e-4    // the share of the cost that makes a round worthwhile
	regionClients = 1024    // a typical region has so many clients,
	regionSites   = 32      // or else so many open sites
	minCandidates = 32      // a region tries at least so many closed sites,
	perOpenSite   = 8       // or so many for each open one,
	regionCells   = 1 << 23 // as far as they fit a table of this size,
	regionPasses  = 30      // which it reads about so many times
)

// A region is some open sites that lie together, their clients, and other sites
// to try. Whatever lowers its cost lowers the whole cost at least as much.
type region struct {
	open   int   // the first so many sites
	sites  []int // ids
	demand []client
	seed   uint64
}

// refine swaps within regions, which differ from round to round, and trades between them.
func (p *problem[T]) refine(c Choice, meter progress.Meter) (Choice, error) {
	around, homes := atlas{}, atlas{} // of open sites, and of clients
	for round, idle := 0, 0; round < maxRounds && idle < 2; round++ {
		meter.Report(float64(round) / float64(maxRounds))
		regions, err := p.divide(c)
		if err == nil {
			err = p.propose(regions, c.IDs, around, homes)
		}
		if err != nil {
			return c, err
		}
		chosen := make([]outcome, len(regions))
		err = parallel.For(p.ctx, parallel.Workers(), len(regions), func(_, i int) (err error) {
			chosen[i], err = p.improve(&regions[i])
			return err
		})
		if err != nil {
			return c, err
		}
		before := c.Cost
		if c, err = p.assign(trade(chosen)); err != nil {
			return c, err
		}
		if idle++; before-c.Cost > minGain*math.Abs(before) {
			idle = 0
		}
	}
	return c, nil
}

// regions returns about how many there are in a round.
func (p *problem[T]) regions() int {
	return min(max(len(p.demand)/regionClients, p.k/regionSites, 1), p.k)
}

// divide gathers the open sites around a random few of them.
func (p *problem[T]) divide(c Choice) ([]region, error) {
	served := map[int][]client{}
	for i, pair := range c.Nearest {
		served[pair.Right] = append(served[pair.Right], p.demand[i])
	}
	centres, err := p.sites.Subset(perm.Gather(c.IDs, p.random.Perm(p.k)[:p.regions()]))
	if err != nil {
		return nil, err
	}
	nearest, err := centres.Batch(p.ctx, itemsOf(p.sites, c.IDs), index.Nearest(1))
	if err != nil {
		return nil, err
	}
	var regions []region
	filling := map[int]int{} // the region of each centre
	for j, site := range c.IDs {
		centre := nearest[j][0].ID
		i, ok := filling[centre]
		if !ok || regions[i].open >= 2*regionSites || len(regions[i].demand)+len(served[site]) > 2*regionClients {
			i, regions = len(regions), append(regions, region{seed: p.random.Uint64()})
			filling[centre] = i
		}
		r := &regions[i]
		r.open, r.sites, r.demand = r.open+1, append(r.sites, site), append(r.demand, served[site]...)
	}
	return regions, nil
}

// An outcome is a region's best sites, and its offers to have one fewer or one more.
type outcome struct {
	open       []int // ids; closing the first would cost the least
	extra      int   // the id of the site whose opening would gain the most
	loss, gain float64
}

func (p *problem[T]) improve(r *region) (outcome, error) {
	if len(r.demand) == 0 {
		return outcome{open: r.sites[:r.open]}, nil
	}
	t, err := p.measure(r.demand, r.sites, nil)
	if err != nil {
		return outcome{}, err
	}
	best, err := t.search(p.ctx, perm.Identity[int](r.open), r.seed, regionPasses*t.cells()*float64(len(t)-r.open)/float64(len(t)), nil)
	if err != nil {
		return outcome{}, err
	}
	o := outcome{open: perm.Gather(r.sites, best.open), loss: slices.Min(best.loss)}
	cheapest := slices.Index(best.loss, o.loss)
	o.open[0], o.open[cheapest] = o.open[cheapest], o.open[0]
	for site, row := range t {
		gain := 0.0
		for i, cost := range row {
			gain += max(best.first[i]-cost, 0)
		}
		if gain > o.gain {
			o.extra, o.gain = r.sites[site], gain
		}
	}
	return o, nil
}

// trade returns the open sites, once the regions that can best spare one have
// given it to those that need one most. Swaps alone never change a region's share.
func trade(outcomes []outcome) (open []int) {
	needy := make([]*outcome, len(outcomes))
	for i := range outcomes {
		needy[i] = &outcomes[i]
	}
	donors := slices.Clone(needy)
	slices.SortFunc(needy, func(a, b *outcome) int { return cmp.Compare(b.gain, a.gain) })
	slices.SortFunc(donors, func(a, b *outcome) int { return cmp.Compare(a.loss, b.loss) })
	traded := map[*outcome]bool{} // a region's two offers do not hold together
	for i := 0; i < len(needy) && needy[i].gain > donors[i].loss; i++ {
		if to, from := needy[i], donors[i]; to != from && !traded[to] && !traded[from] {
			from.open[0], traded[to], traded[from] = to.extra, true, true
		}
	}
	for _, o := range outcomes {
		open = append(open, o.open...)
	}
	return open
}
