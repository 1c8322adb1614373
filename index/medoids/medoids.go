// Package medoids solves metric facility location, also known as k-medoids or
// p-median: it chooses k sites so that the sum of the distances from each client
// to its nearest site is small.
//
// Finding the least sum is NP-hard, so this is a heuristic: the swaps of
// FasterPAM (Schubert and Rousseeuw, 2021), restarted from perturbations of the
// best choice so far. Where a table of all distances would be too large, it
// solves a weighted sample, and then improves that choice region by region.
//
// The result is repeatable, whatever the number of cores. A panic in the metric
// continues in the caller's goroutine.
package medoids

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/internal/perm"
	"github.com/nearby-go/nearby/internal/progress"
)

// A Choice is some sites, and how well they serve the clients.
type Choice struct {
	IDs     []int       // the sites, ascending
	Cost    float64     // the sum of each client's weight times its distance in Nearest
	Nearest []join.Pair // each client (Left, ascending) with its nearest site (Right)
}

// An Option adjusts a search for sites.
type Option func(*settings)

type settings struct {
	weight func(id int) float64
	seed   uint64
	meter  progress.Meter
}

// Weights makes each client count so many times, instead of once.
// A weight is finite and not negative.
func Weights(weight func(id int) float64) Option { return func(s *settings) { s.weight = weight } }

// Seed changes the random choices. The best of several seeds may cost a little less.
func Seed(seed uint64) Option { return func(s *settings) { s.seed = seed } }

// Progress has the search report the share of its work that is done, rising to 1.
// The calls come from the caller's goroutine.
func Progress(report func(done float64)) Option { return func(s *settings) { s.meter = report } }

// Find chooses k of the items as sites, or all if there are fewer. Every item is a client.
func Find[T any](ctx context.Context, x *index.Index[T], k int, options ...Option) (Choice, error) {
	x = x.Snapshot()
	return Among(ctx, x, x, k, options...)
}

// Among is [Find] with separate sites to choose from. It measures from client
// to site under the sites' metric, which the clients must share.
func Among[T any](ctx context.Context, clients, sites *index.Index[T], k int, options ...Option) (Choice, error) {
	clients, sites = clients.Snapshot(), sites.Snapshot()
	switch {
	case k < 1:
		return Choice{}, fmt.Errorf("k is %d, but must be at least 1", k)
	case sites.Len() == 0 && clients.Len() > 0:
		return Choice{}, fmt.Errorf("there are %d clients, but no sites to choose from", clients.Len())
	}
	p, err := newProblem(ctx, clients, sites, min(k, sites.Len()), options)
	if err != nil {
		return Choice{}, err
	}
	c, err := p.solve()
	if err != nil {
		return Choice{}, err
	}
	p.meter.Report(1)
	return c, nil
}

// maxCells is the size of the largest table of distances. Tests lower it.
var maxCells = 1 << 23

type problem[T any] struct {
	settings
	ctx            context.Context
	k              int
	clients, sites *index.Index[T]
	demand         []client // in order of their ids
	siteIDs        []int
	random         *rand.Rand
}

type client struct {
	id     int
	weight float64
}

func newProblem[T any](ctx context.Context, clients, sites *index.Index[T], k int, options []Option) (*problem[T], error) {
	p := &problem[T]{ctx: ctx, k: k, clients: clients, sites: sites, siteIDs: sites.IDs()}
	for _, option := range options {
		option(&p.settings)
	}
	p.random = rand.New(rand.NewPCG(p.seed, 0))
	for _, id := range clients.IDs() {
		c := client{id, 1}
		if p.weight != nil {
			c.weight = p.weight(id)
		}
		if !(c.weight >= 0) || math.IsInf(c.weight, 1) {
			return nil, fmt.Errorf("item %d: its weight is %v, but must be finite and not negative", id, c.weight)
		}
		p.demand = append(p.demand, c)
	}
	return p, nil
}

func (p *problem[T]) solve() (Choice, error) {
	if p.k == len(p.siteIDs) || len(p.demand) == 0 {
		return p.assign(p.siteIDs[:p.k])
	}
	if p.k >= len(p.demand) { // each client can have its way
		sites, err := p.sitesNear(p.clients.IDs(), 1, p.k)
		if err != nil {
			return Choice{}, err
		}
		return p.assign(sites)
	}
	if len(p.siteIDs) <= maxCells/len(p.demand) {
		return p.solveTable(p.demand, p.siteIDs, p.meter)
	}
	c, err := p.sketch(p.meter.Span(0, 0.5))
	if err != nil {
		return c, err
	}
	return p.refine(c, p.meter.Span(0.5, 1))
}

// solveTable chooses among some sites for some of the demand.
func (p *problem[T]) solveTable(demand []client, sites []int, meter progress.Meter) (Choice, error) {
	t, err := p.measure(demand, sites, meter.Span(0, 0.3))
	if err != nil {
		return Choice{}, err
	}
	work := 1e9 + 500*t.cells() // a second or a few
	best, err := t.search(p.ctx, p.random.Perm(len(sites))[:p.k], p.random.Uint64(), work, meter.Span(0.3, 1))
	if err != nil {
		return Choice{}, err
	}
	return p.assign(perm.Gather(sites, best.open))
}

// assign sends every client to the nearest of some sites.
func (p *problem[T]) assign(ids []int) (Choice, error) {
	nearest, err := p.nearestOf(p.sites, ids)
	if err != nil {
		return Choice{}, err
	}
	c := Choice{IDs: slices.Sorted(slices.Values(ids)), Nearest: nearest}
	for i, pair := range nearest {
		cost, ok := p.demand[i].cost(pair.Distance)
		if !ok {
			return Choice{}, p.demand[i].costError(pair.Right, pair.Distance)
		}
		c.Cost += cost
	}
	return c, nil
}

// nearestOf pairs each client with the nearest of some items of x.
func (p *problem[T]) nearestOf(x *index.Index[T], ids []int) ([]join.Pair, error) {
	x, err := x.Subset(ids)
	if err != nil {
		return nil, err
	}
	pairs := make([]join.Pair, 0, len(p.demand))
	for pair, err := range join.Between(p.ctx, p.clients, x, index.Nearest(1)) {
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, pair)
	}
	return pairs, nil
}

func itemsOf[T any](x *index.Index[T], ids []int) []T {
	items := make([]T, len(ids))
	for i, id := range ids {
		items[i], _ = x.Item(id)
	}
	return items
}
