package medoids

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/interrupt"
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

// cost returns the weight times a distance, and whether that is fit for sums or stands for "never".
func (c *client) cost(distance float64) (cost float64, ok bool) {
	if distance > math.MaxFloat64 {
		if c.weight == 0 {
			return 0, true
		}
		return distance, true
	}
	cost = float64(c.weight * distance) // the conversion forbids a fused multiply-add
	return cost, math.Abs(cost) <= maxCost
}

func (c *client) costError(site int, distance float64) error {
	return fmt.Errorf("item %d: its distance to site %d is %v and its weight %v, but their product must be a number within ±%v",
		c.id, site, distance, c.weight, maxCost)
}

const (
	stripe       = 32 // clients to a task, which then writes whole cache lines
	roundStripes = 8  // for each core, between two reports of progress
	pollSites    = 16 // distances between two looks at the context
)

// measure makes the table of some sites for some of the demand.
func (p *problem[T]) measure(demand []client, sites []int, meter progress.Meter) (table, error) {
	traits := metric.TraitsOf(p.sites.Metric())
	store, err := interrupt.Call(p.ctx, func() (metric.Store[T], error) { return traits.Pack(itemsOf(p.sites, sites)) })
	if err != nil {
		return nil, err
	}
	t := table(slices.Collect(slices.Chunk(make([]float64, len(sites)*len(demand)), len(demand))))
	m := measurer[T]{problem: p, table: t, store: store, signed: traits.NoTriangle, rows: perm.Identity[int32](len(sites)), ids: sites}
	step := roundStripes * stripe * parallel.Workers()
	for from := 0; from < len(demand); from += step {
		meter.Report(float64(from) / float64(len(demand)))
		stripes := ceil.Div(min(step, len(demand)-from), stripe)
		err := parallel.For(p.ctx, parallel.Workers(), stripes, func(_, i int) error {
			first := from + i*stripe
			return m.fill(first, demand[first:min(first+stripe, len(demand))])
		})
		if err != nil {
			return nil, err
		}
	}
	if m.signed {
		return t, t.penalize(p.ctx)
	}
	return t, nil
}

// A measurer fills a table.
type measurer[T any] struct {
	*problem[T]
	table  table
	store  metric.Store[T] // of the table's sites
	signed bool
	rows   []int32
	ids    []int // of the rows
}

// fill measures some clients, whose columns begin at first.
func (m *measurer[T]) fill(first int, clients []client) error {
	probe, aim := m.store.Probe()
	distances := make([]float64, pollSites)
	for i, c := range clients {
		item, _ := m.clients.Item(c.id)
		if err := aim(item); err != nil {
			return fmt.Errorf("item %d: %w", c.id, err)
		}
		for rows := range slices.Chunk(m.rows, pollSites) {
			if err := m.ctx.Err(); err != nil {
				return err
			}
			engine.Distances(probe, rows, distances[:len(rows)])
			for j, row := range rows {
				cost, ok := c.cost(distances[j])
				if !ok || !m.signed && distances[j] > math.MaxFloat64 {
					return c.costError(m.ids[row], distances[j])
				}
				m.table[row][first+i] = cost
			}
		}
	}
	return nil
}

// penalize replaces +Inf, which the swaps cannot subtract, with a cost that outweighs
// all others. The finite costs of two choices differ by at most twice the largest, for each client.
func (t table) penalize(ctx context.Context) error {
	largest := 0.0
	for _, row := range t {
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, cost := range row {
			if cost <= maxCost && math.Abs(cost) > largest {
				largest = math.Abs(cost)
			}
		}
	}
	penalty := 4 * float64(len(t[0])) * cmp.Or(largest, 1)
	for _, row := range t {
		for i, cost := range row {
			if cost > maxCost {
				row[i] = penalty
			}
		}
	}
	return nil
}
