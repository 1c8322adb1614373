package medoids

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/perm"
	"github.com/nearby-go/nearby/internal/progress"
)

// A problem is one call of [Among].
type problem[T any] struct {
	settings
	ctx                context.Context
	k                  int
	clients, sites     *index.Index[T] // the same one, if the caller's are
	clientIDs, siteIDs []int
	demand             []client // in order of their ids
	random             *rand.Rand
}

type client struct {
	id     int
	weight float64
}

func newProblem[T any](ctx context.Context, clients, sites *index.Index[T], k int, options []Option) (*problem[T], error) {
	p := &problem[T]{ctx: ctx, clients: clients.Snapshot()}
	p.sites = p.clients
	if sites != clients {
		p.sites = sites.Snapshot()
	}
	if p.sites.Len() == 0 && p.clients.Len() > 0 {
		return nil, fmt.Errorf("there are %d clients, but no sites to choose from", p.clients.Len())
	}
	p.k = min(k, p.sites.Len())
	p.clientIDs, p.siteIDs = p.clients.IDs(), p.sites.IDs()
	for _, option := range options {
		option(&p.settings)
	}
	p.random = rand.New(rand.NewPCG(p.seed, 0))
	p.demand = make([]client, len(p.clientIDs))
	for i, id := range p.clientIDs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		weight := 1.0
		if p.weight != nil {
			weight = p.weight(id)
		}
		if !(weight >= 0) || math.IsInf(weight, 1) {
			return nil, fmt.Errorf("item %d: its weight is %v, but must be finite and not negative", id, weight)
		}
		p.demand[i] = client{id, weight}
	}
	return p, nil
}

// maxCells is the size of the largest table of distances: 64 MB. Tests lower it.
var maxCells = 1 << 23

func (p *problem[T]) solve() (assignment, error) {
	switch {
	case p.k == len(p.siteIDs) || len(p.demand) == 0:
		return p.assign(p.siteIDs[:p.k])
	case p.k >= len(p.demand): // each client can have its way
		sites, err := p.sitesNear(p.clientIDs, 1, p.k)
		if err != nil {
			return assignment{}, err
		}
		return p.assign(sites)
	case len(p.siteIDs) <= maxCells/len(p.demand):
		return p.solveTable(p.demand, p.siteIDs, p.meter)
	}
	a, err := p.sketch(p.meter.Span(0, 0.5))
	if err != nil {
		return a, err
	}
	return p.refine(a, p.meter.Span(0.5, 1))
}

// The restarts of a search may read so many cells, each in a nanosecond or two. More
// sites have more local optima. This reaches those of the OR-Library's p-median problems.
const (
	baseWork    = 2e8
	workPerPair = 2e4 // of a client and an open site
	maxWork     = 1e9
	maxPasses   = 500 // over the table, on top of maxWork
)

// solveTable chooses among some sites for some of the demand.
func (p *problem[T]) solveTable(demand []client, sites []int, meter progress.Meter) (assignment, error) {
	t, err := p.measure(demand, sites, meter.Span(0, 0.3))
	if err != nil {
		return assignment{}, err
	}
	work := min(baseWork+workPerPair*float64(len(demand))*float64(p.k), maxWork+maxPasses*t.cells())
	first := p.random.Perm(len(sites))[:p.k]
	best, err := t.search(p.ctx, first, p.random.Uint64(), work, meter.Span(0.3, 1))
	if err != nil {
		return assignment{}, err
	}
	return p.assign(perm.Gather(sites, best.open))
}

func itemsOf[T any](x *index.Index[T], ids []int) []T {
	items := make([]T, len(ids))
	for i, id := range ids {
		items[i], _ = x.Item(id)
	}
	return items
}
