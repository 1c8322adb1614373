package dds

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/recall"
)

// Calibration finds the neighbours of some queries exactly. Each neighbour tells the
// least depth, or the least cosine, at which a [rule] would find it. The setting for a
// recall is then a quantile of those. Items as queries set the depth. Three kinds of
// query that are unlike the items then set the cosine.

const (
	// itemQueries know a recall of 0.95 at k = 10 to about 0.003.
	itemQueries = 896
	// unlikeQueries, of each kind, are harder than most that users ask.
	unlikeQueries = 64
	// unlikeDoubt is the number of standard errors by which their recall must exceed the promised one.
	unlikeDoubt = 0.5
	// mostRatio bounds the ratio where items have near copies, whose gaps say nothing of other queries'.
	mostRatio = 2
	// usualShare of the items count as usual queries. The rest pay little for being wary.
	usualShare = 0.99
)

// calibrate makes the promise, from items that the centres have not seen.
func (c *coded) calibrate(sp *bnb.Space, items []int32, r *residuals) {
	t := &teacher{c, drive.Part(sp, c), r}
	exercises := t.asQueries(sp, items)
	alike := t.lessons(exercises)
	var unlike [][]lesson
	for _, mix := range []func(sources []*exercise) *exercise{t.halfway, t.foreign, t.elsewhere} {
		mixed := make([]*exercise, unlikeQueries)
		for i := range mixed {
			mixed[i] = mix(exercises[i*(len(exercises)-foreignSources)/unlikeQueries:])
		}
		unlike = append(unlike, t.lessons(mixed))
	}
	p := &c.promise
	p.Usual = quantile(alike, usualShare, func(l lesson) float64 { return l.nearest })
	for class, k := range classes {
		// With less than the median, filters that pass only far items get less than their recall.
		ratio := quantile(alike, 0.5, func(l lesson) float64 { return l.nearest / l.square(k-1) })
		p.Ratios[class] = min(ratio, mostRatio)
		for i := range alike {
			alike[i].findRadii(k)
		}
		for level := range levels {
			miss := missAt(level)
			r := rule{ratio: p.Ratios[class], deviations: deviationsFor(miss)}
			r.depth = depthFor(alike, k, miss, r)
			for _, lessons := range unlike {
				r.cosine = max(r.cosine, p.cosineFor(lessons, k, miss, r))
			}
			p.Depths[class][level] = r.depth
			p.Cosines[class][level] = r.cosine
		}
	}
	t.race(exercises[:raceQueries])
}

func quantile(lessons []lesson, share float64, of func(lesson) float64) float64 {
	values := make([]float64, len(lessons))
	for i, l := range lessons {
		values[i] = of(l)
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)))]
}

// square returns the squared gap of the neighbour in a place.
func (l lesson) square(place int) float64 { return l.neighbours[place].gap * l.neighbours[place].gap }

// findRadii sets the radius with which a search for k neighbours starts each wave. It knows
// only the neighbours of the waves before. Where those are too few, the radius is at least the last gap.
func (l *lesson) findRadii(k int) {
	for wave := range l.radii {
		found := 0
		for _, n := range l.neighbours {
			l.radii[wave] = n.gap
			if n.wave < wave {
				found++
			}
			if found == k {
				break
			}
		}
	}
}

// loses reports whether the signs would rule out one of k neighbours, in favour of the next.
func (l lesson) loses(n neighbour, k int, r rule) bool {
	return n.estimate-r.deviations*n.deviation > l.square(k)
}

// allowance returns how many of some lessons' neighbours may be lost, with a margin for the sample's standard error.
func allowance(lessons []lesson, k int, miss float64, margin func(standardError float64) float64) int {
	neighbours := float64(max(len(lessons), 1) * k)
	variance := min(float64(k), 2) * miss / neighbours // misses come about two to a query
	return int((miss - margin(math.Sqrt(variance))) * neighbours)
}

func unlikeMargin(standardError float64) float64 { return unlikeDoubt * standardError }

// leastFor returns the least setting that meets all but so many of some needs.
func leastFor(needs []float64, allowed int) float64 {
	if allowed >= len(needs) {
		return 0
	}
	slices.Sort(needs)
	return needs[len(needs)-1-allowed]
}

// depthFor returns the least depth that a rule needs, or +Inf if the lessons vouch for none.
func depthFor(lessons []lesson, k int, miss float64, r rule) float64 {
	allowed := allowance(lessons, k, miss, recall.Margin)
	var needs []float64
	for _, l := range lessons {
		for _, n := range l.neighbours[:k] {
			if l.loses(n, k, r) {
				allowed--
			} else if h := r.at(l.nearest, l.radii[n.wave]); !h.holds(n.centre, n.size) {
				needs = append(needs, (n.centre-h.near)/h.square)
			}
		}
	}
	if allowed < 1 {
		return math.Inf(1)
	}
	return leastFor(needs, allowed)
}

// cosineFor returns the least cosine that a rule needs besides its depth.
func (p *promise) cosineFor(lessons []lesson, k int, miss float64, r rule) float64 {
	allowed := max(allowance(lessons, k, miss, unlikeMargin), 0)
	lost := 0
	var needs []float64
	for _, l := range lessons {
		own := p.adapt(r, l.nearest)
		radius := l.neighbours[k-1].gap
		h := own.at(l.nearest, radius)
		for _, n := range l.neighbours[:k] {
			if l.loses(n, k, own) {
				lost++
			} else if n.centre > h.near {
				needs = append(needs, (n.centre+n.size*n.size-h.square)/(2*radius*max(n.size, underflow)))
			}
		}
	}
	// No cosine makes up for what the signs lose, so the cells keep some of the allowance.
	return min(leastFor(needs, max(allowed-lost, allowed/3)), 1)
}

const (
	// The race between the cells and the exact scan is for raceK neighbours of raceQueries items.
	raceK       = 10
	raceQueries = 32
	// measuredCost is what a measured coordinate costs more than a byte of codes.
	measuredCost = 15
	// clearWin is the share of the exact scan's work that is worth giving up exactness for.
	clearWin = 0.85
	// primingWin is the share for priming, whose short reads take longer than their bytes say.
	primingWin = 0.98
	// Cells are dropped unless they win when they may miss usefulMiss of the neighbours.
	usefulMiss = 0.15
)

// race finds the least share of misses at which the cells are clearly faster than the exact scan,
// and whether they speed that up too.
func (t *teacher) race(exercises []*exercise) {
	work := func(miss float64) (bytes float64) {
		for _, e := range t.searchAll(exercises, raceK, miss) {
			bytes += float64(e.Stats.Dimensions) + measuredCost*float64(e.Stats.Calls)*float64(len(t.origin))
			if e.Exact { // it has been projected
				bytes += axisCost * float64(len(t.axes))
			}
		}
		return bytes
	}
	exact := work(0)
	t.promise.Primes = 1
	if primed := work(0); primed < primingWin*exact {
		exact = primed
	} else {
		t.promise.Primes = 0
	}
	t.promise.Work = exact / float64(len(exercises)) / float64(t.n)
	won := 1.0
	for level := 0; level < levels && work(missAt(level)) < clearWin*exact; level += 2 {
		won = missAt(level)
	}
	t.promise.LeastMiss = won
}
