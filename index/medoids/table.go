package medoids

import (
	"fmt"
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/progress"
	"github.com/nearby-go/nearby/metric"
)

// A table has a row for each site, of what it would cost each client.
type table [][]float64

func (t table) cells() float64 { return float64(len(t)) * float64(len(t[0])) }

// maxCost leaves room for sums.
const maxCost = 1e290

func (c *client[T]) cost(site int, distance float64) (float64, error) {
	if cost := float64(c.weight * distance); math.Abs(cost) <= maxCost {
		return cost, nil
	}
	return 0, fmt.Errorf("item %d: its distance to site %d is %v and its weight %v, but their product must be a number within ±%v",
		c.id, site, distance, c.weight, maxCost)
}

func (p *problem[T]) measure(demand []client[T], sites []int, meter progress.Meter) (table, error) {
	items := make([]T, len(sites))
	for i, id := range sites {
		items[i], _ = p.sites.Item(id)
	}
	store, err := metric.TraitsOf(p.sites.Metric()).Pack(items)
	if err != nil {
		return nil, err
	}
	t := table(slices.Collect(slices.Chunk(make([]float64, len(sites)*len(demand)), len(demand))))
	const stripe = 16 // clients to a task: whole cache lines
	for from, step := 0, 16*stripe*parallel.Workers(); from < len(demand); from += step {
		meter.Report(float64(from) / float64(len(demand)))
		err := parallel.For(p.ctx, parallel.Workers(), (min(step, len(demand)-from)+stripe-1)/stripe, func(_, task int) error {
			probe, aim := store.Probe()
			for i := from + task*stripe; i < min(from+(task+1)*stripe, len(demand)) && p.ctx.Err() == nil; i++ {
				c := &demand[i]
				err := aim(c.item)
				if err != nil {
					return fmt.Errorf("item %d: %w", c.id, err)
				}
				for j, id := range sites {
					if t[j][i], err = c.cost(id, probe.Distance(j, math.Inf(1))); err != nil {
						return err
					}
				}
			}
			return p.ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}
