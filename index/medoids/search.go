package medoids

import (
	"context"
	"math/rand/v2"

	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/progress"
)

const (
	trials   = 8  // perturbations of one plan, which run at the same time
	patience = 60 // the most rounds of trials with no gain; few sites have few local optima, and get two each
	maxKick  = 10 // about the most sites that a perturbation moves
)

// search is an iterated local search from some open sites. It stops after
// reading about maxWork cells, which unlike time is repeatable.
func (t table) search(ctx context.Context, open []int, seed uint64, maxWork float64, meter progress.Meter) (*plan, error) {
	best := t.plan(open)
	if err := best.descend(ctx, 0); err != nil || len(open) == 1 { // one site has been compared with all
		return best, err
	}
	plans := make([]*plan, trials)
	for work, idle := float64(best.work), 0; work < maxWork && idle < min(2*len(open), patience); idle++ {
		meter.Report(work / maxWork)
		seed++
		err := parallel.For(ctx, parallel.Workers(), trials, func(_, i int) error {
			random := rand.New(rand.NewPCG(seed, uint64(i)))
			plans[i] = best.clone()
			plans[i].perturb(random)
			return plans[i].descend(ctx, random.IntN(len(t)))
		})
		if err != nil {
			return nil, err
		}
		for _, p := range plans {
			if work += float64(p.work); p.cost < best.cost {
				idle = -1
			}
			if p.cost <= best.cost { // drifting over a plateau finds its exits
				best = p
			}
		}
	}
	return best, nil
}

func (p *plan) perturb(random *rand.Rand) {
	for range 2 + random.IntN(min(len(p.open), maxKick)) {
		if site := random.IntN(len(p.table)); !p.isOpen[site] {
			p.swap(random.IntN(len(p.open)), site)
		}
	}
}
