package medoids

import (
	"cmp"
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/perm"
	"github.com/nearby-go/nearby/internal/progress"
)

const (
	maxRounds     = 30
	maxIdleRounds = 2    // regions differ from round to round, so one without gain proves little
	minGain       = 4e-4 // the share of the cost that makes a round worthwhile
	regionPasses  = 30   // a region's search reads its table about so many times
)

// refine swaps within regions, which differ from round to round, and trades between them.
func (p *problem[T]) refine(a assignment, meter progress.Meter) (assignment, error) {
	near := nearSites{ofOpen: siteCache{}, ofClients: siteCache{}}
	idle := 0
	for round := 0; round < maxRounds && idle < maxIdleRounds; round++ {
		meter.Report(float64(round) / maxRounds)
		next, err := p.round(a, near)
		if err != nil {
			return a, err
		}
		idle++
		if next.unserved > a.unserved { // regions' penalties differ, and can mislead a trade
			continue
		}
		if next.unserved < a.unserved || a.cost-next.cost > minGain*math.Abs(a.cost) {
			idle = 0
		}
		a = next
	}
	return a, nil
}

func (p *problem[T]) round(a assignment, near nearSites) (assignment, error) {
	regions, err := p.divide(a)
	if err != nil {
		return a, err
	}
	if err := p.propose(regions, a.open, near); err != nil {
		return a, err
	}
	outcomes := make([]outcome, len(regions))
	err = parallel.For(p.ctx, parallel.Workers(), len(regions), func(_, i int) (err error) {
		outcomes[i], err = p.improve(&regions[i])
		return err
	})
	if err != nil {
		return a, err
	}
	return p.assign(trade(outcomes))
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
	closedCells := t.cells() * float64(len(t)-r.open) / float64(len(t))
	best, err := t.search(p.ctx, perm.Identity[int](r.open), r.seed, regionPasses*closedCells, nil)
	if err != nil {
		return outcome{}, err
	}
	o := outcome{open: perm.Gather(r.sites, best.open), loss: slices.Min(best.loss)}
	cheapest := slices.Index(best.loss, o.loss)
	o.open[0], o.open[cheapest] = o.open[cheapest], o.open[0]
	for site, row := range t {
		if err := p.ctx.Err(); err != nil {
			return outcome{}, err
		}
		gain := 0.0
		for i, cost := range row {
			gain += max(best.first[i]-cost, 0)
		}
		if gain > o.gain {
			o.extra = r.sites[site]
			o.gain = gain
		}
	}
	return o, nil
}

// trade returns the open sites, once the regions that can best spare one have
// given it to those that need one most. Swaps alone never change a region's share.
func trade(outcomes []outcome) (open []int) {
	takers := make([]*outcome, len(outcomes))
	for i := range outcomes {
		takers[i] = &outcomes[i]
	}
	givers := slices.Clone(takers)
	slices.SortFunc(takers, func(a, b *outcome) int { return cmp.Compare(b.gain, a.gain) })
	slices.SortFunc(givers, func(a, b *outcome) int { return cmp.Compare(a.loss, b.loss) })
	traded := map[*outcome]bool{} // a region's two offers do not hold together
	for i, taker := range takers {
		giver := givers[i]
		if taker.gain <= giver.loss {
			break
		}
		if taker != giver && !traded[taker] && !traded[giver] {
			giver.open[0] = taker.extra
			traded[taker] = true
			traded[giver] = true
		}
	}
	for _, o := range outcomes {
		open = append(open, o.open...)
	}
	return open
}
