package medoids

import (
	"fmt"
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/perm"
	"github.com/nearby-go/nearby/internal/progress"
	"github.com/nearby-go/nearby/metric"
)

// A table has a row for each site, of what it would cost each client.
type table [][]float64

func (t table) cells() float64 { return float64(len(t)) * float64(len(t[0])) }

// maxCost leaves room for sums.
const maxCost = 1e290

func (c *client) costError(site int, distance float64) error {
	return fmt.Errorf("item %d: its distance to site %d is %v and its weight %v, but their product must be a number within ±%v",
		c.id, site, distance, c.weight, maxCost)
}

// cost returns the weight times a distance, and whether that is fit for sums.
func (c *client) cost(distance float64) (float64, bool) {
	cost := float64(c.weight * distance)
	return cost, math.Abs(cost) <= maxCost
}

// measure makes the table of some sites for some of the demand.
func (p *problem[T]) measure(demand []client, sites []int, meter progress.Meter) (table, error) {
	store, err := metric.TraitsOf(p.sites.Metric()).Pack(itemsOf(p.sites, sites))
	if err != nil {
		return nil, err
	}
	t := table(slices.Collect(slices.Chunk(make([]float64, len(sites)*len(demand)), len(demand))))
	rows := perm.Identity[int32](len(sites))
	const stripe = 32 // clients to a task: whole cache lines
	fill := func(from int) error {
		probe, aim := store.Probe()
		distances := make([]float64, len(sites))
		for i := from; i < min(from+stripe, len(demand)) && p.ctx.Err() == nil; i++ {
			c := &demand[i]
			item, _ := p.clients.Item(c.id)
			if err := aim(item); err != nil {
				return fmt.Errorf("item %d: %w", c.id, err)
			}
			engine.Distances(probe, rows, distances)
			for row, distance := range distances {
				cost, ok := c.cost(distance)
				if !ok {
					return c.costError(sites[row], distance)
				}
				t[row][i] = cost
			}
		}
		return p.ctx.Err()
	}
	for from, step := 0, 8*stripe*parallel.Workers(); from < len(demand) && err == nil; from += step {
		meter.Report(float64(from) / float64(len(demand)))
		tasks := ceil.Div(min(step, len(demand)-from), stripe)
		err = parallel.For(p.ctx, parallel.Workers(), tasks, func(_, task int) error { return fill(from + task*stripe) })
	}
	return t, err
}
