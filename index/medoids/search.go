package medoids

import (
	"context"
	"math/rand/v2"

	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/progress"
)

const (
	trials          = 8  // perturbations of one plan, which run at the same time
	patience        = 60 // the most rounds of trials with no gain
	patiencePerSite = 2  // few sites have few local optima
	minKick         = 2  // the fewest sites that a perturbation moves; one swap would undo one
	maxKick         = 10 // and about the most
)

// search is an iterated local search from some open sites. It stops after
// reading about budget cells, which unlike time is repeatable.
func (t table) search(ctx context.Context, open []int, seed uint64, budget float64, meter progress.Meter) (*plan, error) {
	best, err := t.plan(ctx, open)
	if err != nil {
		return nil, err
	}
	if err := best.descend(ctx, 0); err != nil {
		return nil, err
	}
	if len(open) == 1 { // it has been compared with all
		return best, nil
	}
	work := float64(best.work)
	for idle := 0; work < budget && idle < min(patiencePerSite*len(open), patience); {
		meter.Report(work / budget)
		seed++
		plans, err := best.restarts(ctx, seed)
		if err != nil {
			return nil, err
		}
		idle++
		for _, p := range plans {
			work += float64(p.work)
			if p.cost < best.cost {
				idle = 0
			}
			if p.cost <= best.cost { // drifting over a plateau finds its exits
				best = p
			}
		}
	}
	return best, nil
}

// restarts returns the local optima of some perturbations of a plan.
func (p *plan) restarts(ctx context.Context, seed uint64) ([]*plan, error) {
	plans := make([]*plan, trials)
	err := parallel.For(ctx, parallel.Workers(), trials, func(_, i int) error {
		random := rand.New(rand.NewPCG(seed, uint64(i)))
		plans[i] = p.clone()
		plans[i].perturb(ctx, random)
		return plans[i].descend(ctx, random.IntN(len(p.table)))
	})
	return plans, err
}

func (p *plan) perturb(ctx context.Context, random *rand.Rand) {
	for range minKick + random.IntN(min(len(p.open), maxKick)) {
		site := random.IntN(len(p.table))
		if !p.isOpen[site] && ctx.Err() == nil {
			p.swap(random.IntN(len(p.open)), site)
		}
	}
}
