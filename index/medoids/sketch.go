package medoids

import (
	"cmp"
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/interrupt"
	"github.com/nearby-go/nearby/internal/progress"
)

// A sample's table costs the square of its size, so that grows with the root of the clients.
const (
	cellsPerClient = 64 // of that table; solving it then takes about as long as refining does
	samplePerSite  = 48 // clients in the sample for each open site, as far as they fit
	minPerSite     = 4  // fewer cannot choose the sites well
	maxNearSites   = 64 // that one client of the sample brings into the table
)

// sketch makes a first choice for a problem that is too large for a table. A few
// clients stand in for those around them, and choose among the sites near them.
func (p *problem[T]) sketch(meter progress.Meter) (assignment, error) {
	size, room := p.sketchSize()
	sample, ids, err := p.sample(size, meter.Span(0, 0.3))
	if err != nil {
		return assignment{}, err
	}
	sites := p.siteIDs
	if len(sites) > room {
		sites, err = p.sitesNear(ids, min(room/size, maxNearSites), min(room, 2*p.k))
		if err != nil {
			return assignment{}, err
		}
	}
	if len(sites) == p.k {
		return p.assign(sites)
	}
	return p.solveTable(sample, sites, meter.Span(0.3, 1))
}

// sketchSize returns the number of clients in the sample, and the most sites for them to choose among.
func (p *problem[T]) sketchSize() (clients, sites int) {
	forSites := math.Pow(samplePerSite*float64(p.k), 2)
	forItems := cellsPerClient * float64(max(len(p.demand), len(p.siteIDs)))
	cells := min(max(forSites, forItems), float64(maxCells))
	clients = min(int(math.Sqrt(cells)), len(p.demand))
	if p.k > clients/minPerSite { // so k clients take one site each
		return p.k, p.k
	}
	return clients, int(cells) / clients
}

// sample draws n clients, each with the weight of all that are nearest to it.
// As in k-means++, a client's chance is its cost under the earlier draws, so a
// remote few are not overlooked. Each round doubles the draws.
func (p *problem[T]) sample(n int, meter progress.Meter) (sample []client, ids []int, err error) {
	standIn := make([]int, len(p.demand))      // for each client, the nearest that is drawn
	distance := make([]float64, len(p.demand)) // to that
	order := p.random.Perm(len(p.demand))      // those that are drawn come first
	for drawn := 0; drawn < n; drawn = len(ids) {
		meter.Report(float64(drawn) / float64(n))
		rest := order[drawn:]
		if err := p.shuffle(rest, distance, drawn == 0); err != nil {
			return nil, nil, err
		}
		for _, i := range rest[:min(drawn+1, n-drawn)] {
			ids = append(ids, p.demand[i].id)
		}
		nearest, err := p.nearestOf(p.clients, ids[drawn:])
		if err != nil {
			return nil, nil, err
		}
		for i, pair := range nearest {
			if drawn == 0 || pair.Distance < distance[i] {
				standIn[i] = pair.Right
				distance[i] = pair.Distance
			}
		}
	}
	weights := make(map[int]float64, n)
	for i, c := range p.demand {
		if err := p.ctx.Err(); err != nil {
			return nil, nil, err
		}
		if standIn[i] == noSite {
			standIn[i] = c.id
		}
		weights[standIn[i]] += c.weight
	}
	for _, id := range ids {
		sample = append(sample, client{id, weights[id]})
	}
	return sample, ids, nil
}

// shuffle orders some places in the demand as a draw without replacement, which is by
// exponential variates over their chances. The first draw has no distances to go by.
func (p *problem[T]) shuffle(places []int, distance []float64, first bool) error {
	floor := min(slices.Min(distance), 0)
	keys := make([]float64, len(distance))
	for _, i := range places {
		if err := p.ctx.Err(); err != nil {
			return err
		}
		chance := p.demand[i].weight
		if !first && chance > 0 {
			chance *= distance[i] - floor
		}
		keys[i] = p.random.ExpFloat64() / chance
	}
	return interrupt.Sort(p.ctx, places, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
}
