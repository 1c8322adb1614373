package medoids

import (
	"context"
	"math"
	"slices"
)

// A plan is some open sites of a table, and each client's best two among them.
type plan struct {
	table
	open          []int  // rows of the table
	isOpen        []bool // by row
	first, second []float64
	by, backup    []int32   // who charges first and second, as places in open
	loss          []float64 // what closing each open site would add to the cost
	cost, scale   float64   // the sum of first, and of its magnitudes
	work          int64     // cells read
}

// noise is the share of a sum that rounding may change. A smaller gain is none, so swaps cannot cycle.
const noise = 1e-11

// The price of some steps, in cells that a pass over a row reads in the same time.
const (
	servePrice = 2 // for each open site, since a client's cells lie far apart
	swapPrice  = 6 // for each client
)

func (t table) plan(ctx context.Context, open []int) (*plan, error) {
	n := len(t[0])
	p := &plan{
		table:  t,
		open:   open,
		isOpen: make([]bool, len(t)),
		first:  make([]float64, n),
		second: make([]float64, n),
		by:     make([]int32, n),
		backup: make([]int32, n),
		loss:   make([]float64, len(open)),
	}
	for _, site := range open {
		p.isOpen[site] = true
	}
	for i := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p.serve(i)
	}
	p.total()
	return p, nil
}

// clone returns a plan that has done no work yet.
func (p *plan) clone() *plan {
	return &plan{
		table:  p.table,
		open:   slices.Clone(p.open),
		isOpen: slices.Clone(p.isOpen),
		first:  slices.Clone(p.first),
		second: slices.Clone(p.second),
		by:     slices.Clone(p.by),
		backup: slices.Clone(p.backup),
		loss:   slices.Clone(p.loss),
		cost:   p.cost,
		scale:  p.scale,
	}
}

// serve finds a client's best two sites afresh.
func (p *plan) serve(i int) {
	p.first[i], p.second[i] = math.Inf(1), math.Inf(1)
	for place, site := range p.open {
		p.offer(i, place, p.table[site][i])
	}
	p.work += servePrice * int64(len(p.open))
}

func (p *plan) offer(i, place int, cost float64) {
	if cost < p.first[i] {
		p.second[i], p.backup[i] = p.first[i], p.by[i]
		p.first[i], p.by[i] = cost, int32(place)
	} else if cost < p.second[i] {
		p.second[i], p.backup[i] = cost, int32(place)
	}
}

func (p *plan) total() {
	clear(p.loss)
	var cost, scale float64
	for i, first := range p.first {
		p.loss[p.by[i]] += p.second[i] - first
		cost += first
		scale += math.Abs(first)
	}
	p.cost, p.scale = cost, scale
}

// swap opens a site in the place of another.
func (p *plan) swap(place, site int) {
	p.isOpen[p.open[place]] = false
	p.isOpen[site] = true
	p.open[place] = site
	for i, cost := range p.table[site] {
		if int(p.by[i]) == place || int(p.backup[i]) == place {
			p.serve(i)
		} else {
			p.offer(i, place, cost)
		}
	}
	p.total()
	p.work += swapPrice * int64(len(p.first))
}

// bestSwap returns the place in which a site would do best, and whether that
// lowers the cost by more than rounding. FasterPAM's idea is to price all places
// in one pass: what the site saves a client is the same for all, except for the
// place that serves the client now.
func (p *plan) bestSwap(site int, change []float64) (place int, better bool) {
	row := p.table[site]
	saved := 0.0
	p.work += int64(len(row) + len(change))
	if len(p.open) == 1 { // no client has a second site
		for i, cost := range row {
			saved += p.first[i] - cost
		}
		return 0, saved > noise*p.scale
	}
	copy(change, p.loss)
	second := p.second[:len(row)]
	for i, cost := range row {
		if cost < second[i] {
			beyond := max(cost, p.first[i])
			saved += beyond - cost
			change[p.by[i]] -= second[i] - beyond
		}
	}
	for j, c := range change {
		if c < change[place] {
			place = j
		}
	}
	return place, saved-change[place] > noise*(p.scale+p.loss[place])
}

// descend goes round the sites from a given one, and makes each swap that helps
// at once, until none does.
func (p *plan) descend(ctx context.Context, site int) error {
	change := make([]float64, len(p.open))
	for untried := len(p.table); untried > 0; untried-- {
		if err := ctx.Err(); err != nil {
			return err
		}
		site = (site + 1) % len(p.table)
		if p.isOpen[site] {
			continue
		}
		if place, better := p.bestSwap(site, change); better {
			p.swap(place, site)
			untried = len(p.table)
		}
	}
	return nil
}
