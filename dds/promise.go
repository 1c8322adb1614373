package dds

import (
	"math"

	"github.com/nearby-go/nearby/internal/engine"
)

// A rule says how much a search of the cells reads, given its radius r. A query that is
// unlike the items, or has a filter, has a larger r. So it reads more by itself, and
// one rule serves queries that calibration never saw.
type rule struct {
	// A cell is read if its centre is nearly as near as the nearest: within g² + depth·r²,
	// in squares. Where g² is below ratio·r², the near cells hold less than usual,
	// and this horizon grows with the radius.
	ratio, depth float64
	// A cell is also read if a typical item of it would be within the radius, were its
	// residual to point at the query with this cosine. That finds the tight cells far away.
	cosine float64
	// An item is measured if its estimate is within so many deviations of the radius.
	deviations float64
}

// wary is the rule for a search whose results crowd at its radius, where they are the
// easiest to miss. It misses about a third as many.
func (r rule) wary() rule {
	r.depth *= 1.5
	r.deviations += 0.5
	return r
}

// A horizon is a rule at one radius.
type horizon struct{ near, square, pull float64 }

// at takes the squared gap to the nearest centre.
func (r rule) at(nearest, radius float64) horizon {
	square := radius * radius
	near := nearest + r.depth*square
	if shortfall := r.ratio*square - nearest; shortfall > 0 {
		near += shortfall / min(r.ratio, 1) // at least as fast as the radius
	}
	return horizon{near, square, 2 * r.cosine * radius}
}

// holds reports whether a cell of some size is to be read. By the law of cosines, with the
// centre about as far as the item, centre² + size² - 2·cosine·radius·size ≤ radius².
func (h horizon) holds(centre, size float64) bool {
	return centre <= h.near || centre <= h.square+size*(h.pull-size)
}

// classes are the values of k that are calibrated. A larger k reads more than it needs to.
var classes = [...]int{1, 3, 10, 30}

// levels is the number of shares of missed neighbours that are calibrated, from 0.5 to 0.001.
const levels = 19

// missAt returns the share at a level. Every two levels halve it.
func missAt(level int) float64 { return math.Exp2(-1 - float64(level)/2) }

// levelOf is the inverse of missAt.
func levelOf(miss float64) float64 { return -2 * (math.Log2(miss) + 1) }

// deviationsFor lets the signs lose a share of the neighbours only if all lie at the
// very radius. As a rule they lose a fifth of that, and calibration gives the cells the rest.
func deviationsFor(miss float64) float64 { return math.Sqrt2 * math.Erfcinv(2*min(miss, missAt(0))) }

// A promise is what calibration found. It is saved as it is.
type promise struct {
	Ratios    [len(classes)]float64
	Depths    table // +Inf where the sample cannot vouch for any
	Cosines   table
	Usual     float64 // a query whose nearest centre has a greater squared gap is wary
	LeastMiss float64 // below this share, the exact scan is as fast
	Work      float64 // the bytes that an exact search reads for each item
	Primes    int64   // 1 if exact searches are faster with [sweep.prime]
}

type table [len(classes)][levels]float64

// With more than one item in mostShare as results, measuring them takes most of the time in any case.
const mostShare = 64

// ruleFor returns the rule for a search, unless it is to be exact.
func (c *coded) ruleFor(s *engine.Search) (r rule, ok bool) {
	k, miss := s.Recall()
	if miss == 0 || len(c.flips) == 0 || miss < c.promise.LeastMiss || k > c.n/mostShare && !s.HasRadius() {
		return r, false
	}
	r = c.promise.rule(k, miss)
	// A radius that is given, or comes from a larger part, may hold any number of neighbours up to k.
	for _, fewer := range classes {
		if fewer < k && (s.HasRadius() || !s.InFirstPart()) {
			r.depth = max(r.depth, c.promise.rule(fewer, miss).depth)
		}
	}
	if s.HasRadius() {
		r = r.wary()
	}
	return r, r.depth < math.Inf(1)
}

// adapt returns the rule for a query whose nearest centre has some squared gap.
func (p *promise) adapt(r rule, nearest float64) rule {
	if nearest > p.Usual {
		return r.wary()
	}
	return r
}

// rule interpolates between the classes and the levels.
func (p *promise) rule(k int, miss float64) rule {
	class := 0.0
	for i := 1; i < len(classes) && k > classes[i-1]; i++ {
		below := float64(classes[i-1])
		class += min(math.Log(float64(k)/below)/math.Log(float64(classes[i])/below), 1)
	}
	level := levelOf(miss)
	return rule{
		ratio:      between(p.Ratios[:], class),
		depth:      p.Depths.at(class, level),
		cosine:     p.Cosines.at(class, level),
		deviations: deviationsFor(miss),
	}
}

func (t *table) at(class, level float64) float64 {
	var column [len(classes)]float64
	for i := range column {
		column[i] = between(t[i][:], level)
	}
	return between(column[:], class)
}

// between returns the value at a fractional place, which it keeps within the list.
func between(values []float64, place float64) float64 {
	place = min(max(place, 0), float64(len(values)-1))
	whole, fraction := math.Modf(place)
	if fraction == 0 {
		return values[int(whole)]
	}
	return (1-fraction)*values[int(whole)] + fraction*values[int(whole)+1]
}
