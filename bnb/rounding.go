package bnb

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
)

// A rounding is what the checks of a space know of its distances' errors.
//
// Many true metrics end in the square root or arc cosine of a rounded number.
// That blurs a distance d by up to g²/max(d, g), for some grain g, which is far
// more than [Rounding] where items are close. The checks tell such errors from
// faults, and raise [Space.Noise] to cover the grain that they imply.
type rounding struct {
	floor    float64 // the noise that the items' distances to themselves show
	extent   float64 // a distance that an eighth of the pairs of unequal items reach; 0 if not yet measured
	closest  float64 // the least of the distances that gave the extent
	scale    float64 // the extent, or that of the space which this one is added to
	fraction bool    // some distances have one, so a whole sum is chance
	mutex    sync.Mutex
}

// noExtent is the extent of items that are all at distance 0.
const noExtent = math.SmallestNonzeroFloat64

// excuse reports whether rounding explains that some distances, of which it is
// given the sum and the shortest, miss an axiom by this excess.
func (sp *Space) excuse(excess, shortest, sum float64) bool {
	if excess <= sum*Rounding+sp.floor {
		return true
	}
	grain := impliedGrain(excess, shortest, sum, sp.scale)
	switch {
	case grain > sp.scale*maxGrain:
		return false
	case shortest > 0 && excess > shortSide*shortest:
		return false
	case !sp.fraction && sp.whole(sum):
		return false
	}
	sp.mutex.Lock()
	defer sp.mutex.Unlock()
	sp.Noise = max(sp.Noise, sp.floor+noiseMargin*grain)
	return true
}

const (
	// maxGrain is the share of a long distance above which a grain counts as a fault.
	maxGrain = 1.0 / 128
	// oppositeGrain is that of a float32 arc cosine, which is as coarse between opposite items as between equal ones.
	oppositeGrain = 1.0 / 2048
	// A function with a grain returns nothing between 0 and about that. shortSide is
	// the factor by which such a distance and the grain may differ.
	shortSide = 16
	// noiseMargin is the factor between an error that was seen and the noise, which must cover those that were not.
	noiseMargin = 4
	// leastNoise covers distances that underflow.
	leastNoise = 8 * math.SmallestNonzeroFloat64
	// maxCount is the number from which rounded distances are often whole too, as those of float32 are.
	maxCount = 1 << 20

	// maxUnseenGrain takes the place of maxGrain for a query's triangle, if the build may
	// have met none like it: one with a very short side, or any among few items.
	maxUnseenGrain = 1.0 / 4
	// wellChecked is the number of items among which a build meets the flat triangles that a query can.
	wellChecked = 1000
	// querySlacks is how many times its Slack a query's triangle may always miss by.
	querySlacks = 4
)

// impliedGrain returns the least grain that explains an excess, in a space of some scale.
func impliedGrain(excess, shortest, sum, scale float64) float64 {
	if sum >= 2*scale && excess <= scale*oppositeGrain {
		return excess
	}
	return math.Sqrt(excess) * math.Sqrt(max(excess, shortest))
}

// whole reports whether a distance is a count, which no rounding has touched.
func (sp *Space) whole(d float64) bool { return sp.Integer || d == math.Trunc(d) && d < maxCount }

// knownExtent also serves a space that was loaded, and so never checked.
func (sp *Space) knownExtent() float64 {
	if sp == nil {
		return 0
	}
	sp.mutex.Lock()
	defer sp.mutex.Unlock()
	if sp.extent == 0 {
		_, _, _ = sp.survey(surveyCalls) // with no extent, the checks are only stricter
	}
	return sp.extent
}

const (
	// A survey's sample has up to maxSample items, and beyond minSample only as many as some calls for each item pay for.
	minSample = 16
	maxSample = 48
	// surveyCalls is about what a build takes for each item, and resurveyCalls is for a function that has passed a larger sample.
	surveyCalls   = 16
	resurveyCalls = 2
	// enoughUnequal is the fewest distances that show a scale, and extentSample is plenty.
	enoughUnequal = 8
	extentSample  = 64
	// extentShare is the share of the pairs, as one in so many, that reach the extent. Outliers are fewer.
	extentShare = 8
)

// survey measures all the pairs of a sample, and sets the extent.
func (sp *Space) survey(callsPerItem int) (sample []int32, d [][]float64, err error) {
	n := min(sp.Len, maxSample, max(minSample, int(math.Sqrt(float64(callsPerItem)*float64(sp.Len)))))
	random := rand.New(rand.NewPCG(1, uint64(sp.Len)))
	for i := range n { // one from each of n equal stretches
		sample = append(sample, int32(i*(sp.Len/n)+random.IntN(sp.Len/n)))
	}
	d, err = sp.matrix(sample)
	if err != nil || n == 0 {
		return sample, d, err
	}
	some := sp.unequal(int(sample[0]), d)
	slices.Sort(some)
	sp.extent = noExtent
	if len(some) > 0 {
		sp.closest = some[0]
		sp.extent = max(noExtent, some[len(some)-1-len(some)/extentShare])
	}
	sp.fraction = slices.ContainsFunc(some, func(d float64) bool { return d != math.Trunc(d) })
	return sample, d, nil
}

// unequal returns some of a sample's distances, but none between copies. If that
// leaves too few, it measures from the sample's first item to all the others.
func (sp *Space) unequal(first int, d [][]float64) []float64 {
	n := len(d)
	some := make([]float64, 0, min(n*n, extentSample))
	for i := 0; i < n*n; i += n*n/extentSample + 1 {
		if a, b := i/n, i%n; d[a][b] != d[a][a] {
			some = append(some, d[a][b])
		}
	}
	if len(some) < enoughUnequal && n < sp.Len {
		sp.From(first, func(p Probe) {
			for item := range sp.Len {
				if apart := p.Distance(item, math.Inf(1)); apart != d[0][0] && sp.valid(apart) {
					some = append(some, apart)
				}
			}
		})
	}
	return some
}
