package medoids

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/metric"
)

// noSite is the site of a client that has all of them at +Inf.
const noSite = -1

// An assignment is some open sites, and each client's nearest among them.
type assignment struct {
	open     []int       // ids, ascending
	nearest  []join.Pair // for each of the demand
	cost     float64     // of the clients that have a site
	unserved int         // those that have weight, but no site
}

// assign sends every client to the nearest of some sites.
func (p *problem[T]) assign(open []int) (assignment, error) {
	nearest, err := p.nearestOf(p.sites, open)
	if err != nil {
		return assignment{}, err
	}
	return p.price(slices.Sorted(slices.Values(open)), nearest)
}

func (p *problem[T]) price(open []int, nearest []join.Pair) (assignment, error) {
	a := assignment{open: open, nearest: nearest}
	for i, pair := range nearest {
		cost, ok := p.demand[i].cost(pair.Distance)
		switch {
		case !ok:
			return assignment{}, p.demand[i].costError(pair.Right, pair.Distance)
		case math.IsInf(cost, 1):
			a.unserved++
		default:
			a.cost += cost
		}
	}
	return a, nil
}

// nearestOf pairs each client with the nearest of some items of x, or with noSite.
func (p *problem[T]) nearestOf(x *index.Index[T], ids []int) ([]join.Pair, error) {
	x, err := p.subset(x, ids)
	if err != nil {
		return nil, err
	}
	pairs := make([]join.Pair, len(p.demand))
	for i, id := range p.clientIDs {
		pairs[i] = join.Pair{Left: id, Right: noSite, Distance: math.Inf(1)}
	}
	i := 0
	for pair, err := range join.Between(p.ctx, p.clients, x, index.Nearest(1)) {
		if err != nil {
			return nil, err
		}
		for pairs[i].Left != pair.Left {
			i++
		}
		pairs[i] = pair
	}
	return pairs, nil
}

func (p *problem[T]) subset(x *index.Index[T], ids []int) (*index.Index[T], error) {
	some, err := hooks.Of(x).Subset(p.ctx, ids)
	return some.(*index.Index[T]), err
}

// choice turns the last assignment into the answer.
func (p *problem[T]) choice(a assignment) (Choice, error) {
	if p.clients == p.sites {
		if err := p.serveThemselves(a); err != nil {
			return Choice{}, err
		}
	}
	a, err := p.price(a.open, a.nearest)
	if err != nil {
		return Choice{}, err
	}
	c := Choice{IDs: a.open, Cost: a.cost}
	c.Nearest = slices.DeleteFunc(a.nearest, func(pair join.Pair) bool { return pair.Right == noSite })
	if a.unserved > 0 {
		c.Cost = math.Inf(1)
	}
	return c, nil
}

// serveThemselves takes back the medoids that a tie has given to another.
// Under a metric, only rounding can put another nearer.
func (p *problem[T]) serveThemselves(a assignment) error {
	m := p.sites.Metric()
	isMetric := !metric.TraitsOf(m).NoTriangle
	for _, id := range a.open {
		if err := p.ctx.Err(); err != nil {
			return err
		}
		i, _ := slices.BinarySearch(p.clientIDs, id)
		pair := &a.nearest[i]
		if pair.Right == id || pair.Right == noSite {
			continue
		}
		item, _ := p.sites.Item(id)
		if distance := m.Distance(item, item); isMetric || distance == pair.Distance {
			*pair = join.Pair{Left: id, Right: id, Distance: distance}
		}
	}
	return nil
}
