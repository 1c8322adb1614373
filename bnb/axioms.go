package bnb

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/nearby-go/nearby/internal/engine"
)

// ErrNotMetric is wrapped by the error of a build or a search that saw an axiom broken.
var ErrNotMetric = errors.New("not a metric")

func notMetric(items []int, format string, args ...any) error {
	return &ItemError{items, brokenAxiom(format, args...)}
}

func brokenAxiom(format string, args ...any) error {
	return fmt.Errorf("%w: %s; mend the function, or declare it with metric.NonMetric", ErrNotMetric, fmt.Sprintf(format, args...))
}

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

// excuse reports whether rounding explains that some distances, of which it is
// given the sum and the shortest, miss an axiom by this excess.
func (sp *Space) excuse(excess, shortest, sum float64) bool {
	if excess <= sum*Rounding+sp.floor {
		return true
	}
	grain := impliedGrain(excess, shortest, sum, sp.scale)
	if grain > sp.scale*maxGrain || shortest > 0 && excess > shortSide*shortest || !sp.fraction && sp.whole(sum) {
		return false
	}
	sp.mutex.Lock()
	defer sp.mutex.Unlock()
	sp.Noise = max(sp.Noise, sp.floor+4*grain)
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

// CheckQuery tries the triangle of a query and two items, given their distances from
// it and from each other. It returns an error that wraps [ErrNotMetric] if that
// breaks the inequality by far more than rounding can explain. Searches may call it.
func (sp *Space) CheckQuery(first, second, between float64) error {
	longest, shortest := max(first, second, between), min(first, second, between)
	excess := max(first-second-between, second-first-between, between-first-second)
	sum := first + second + between
	if !(excess > querySlacks*sp.Slack(sum)) {
		return nil
	}
	if !sp.Integer {
		extent := sp.knownExtent()
		scale := max(sp.scale, extent, longest)
		tolerated := maxGrain
		if shortest < sp.closest || sp.Len < wellChecked {
			tolerated = maxUnseenGrain
		}
		noScale := extent == math.SmallestNonzeroFloat64 // all items are at distance 0
		if noScale || impliedGrain(excess, shortest, sum, scale) <= scale*tolerated {
			return nil
		}
	}
	return brokenAxiom("with the query they break the triangle inequality: they are %v apart, but %v and %v from it", between, first, second)
}

// whole reports whether a distance is a count, which no rounding has touched.
func (sp *Space) whole(d float64) bool { return sp.Integer || d == math.Trunc(d) && d < 1<<20 }

// Check looks for a broken axiom, and sets Noise. It measures each item against
// itself, which also finds an item that makes distances NaN, and tries every
// pair and triple of a small sample. An index calls it before any builder runs.
//
// A few close items say nothing of a metric's scale, against which errors are
// judged. So it takes the space that they are being added to, or nil.
func (sp *Space) Check(larger *Space) error {
	sp.floor = 8 * math.SmallestNonzeroFloat64
	sp.Noise = sp.floor
	if sp.Proven {
		return nil
	}
	worst, least, most, err := sp.selfDistances()
	if err != nil || sp.NoTriangle || sp.Len == 0 {
		return err
	}
	callsPerItem := 16
	if larger != nil && larger.Len/2 > sp.Len { // the function has passed a larger sample
		callsPerItem = 2
	}
	sample, d, err := sp.survey(callsPerItem)
	if err != nil {
		return err
	}
	sp.scale = max(sp.extent, larger.knownExtent())
	sp.floor += 4 * most
	sp.Noise = sp.floor

	// Among items that differ, rounding is small, and not the same for all.
	suspect := most > sp.scale/2 || least == most && most > sp.scale*Rounding
	if most > 0 && sp.whole(most) || suspect && len(slices.Compact(slices.Sorted(slices.Values(d[0])))) >= 8 {
		return notMetric([]int{worst}, "its distance to itself is %v", most)
	}
	return sp.checkMatrix(sample, d)
}

// CheckGroup tries every pair and triple of a few items. Faults and rounding both
// show best among close items, so a builder that knows of some should pass them.
func (sp *Space) CheckGroup(items []int32) error {
	d, err := sp.matrix(items)
	if err != nil {
		return err
	}
	return sp.checkMatrix(items, d)
}

func (sp *Space) checkMatrix(items []int32, d [][]float64) error {
	for i, a := range items {
		for j, b := range items[:i] {
			if there, back := d[i][j], d[j][i]; there != back && !sp.excuse(math.Abs(there-back), min(there, back), there+back) {
				return notMetric([]int{int(a), int(b)}, "their distance is %v one way and %v the other", there, back)
			}
			if err := sp.CheckTriangles(int(a), int(b), d[i][j], items[:j], d[i], d[j]); err != nil {
				return err
			}
		}
	}
	return nil
}

// CheckTriangles tries the triangle that each of some items makes with a and b,
// given its distances from those. It returns a counterexample if one breaks the
// inequality by more than rounding can explain. Many goroutines may call it at
// once. It can raise Noise, so leave [Space.Slack] to the searches.
func (sp *Space) CheckTriangles(a, b int, ab float64, items []int32, fromA, fromB []float64) error {
	for i, c := range items {
		if ac, bc := fromA[i], fromB[i]; ab > ac+bc || ac > ab+bc || bc > ab+ac {
			if err := sp.judge(int(c), b, a, bc, ab, ac); err != nil {
				return err
			}
		}
	}
	return nil
}

// judge takes a triangle of which one side is longer than the other two together.
func (sp *Space) judge(a, b, c int, ab, bc, ac float64) error {
	switch { // make ac the long side
	case ab > bc && ab > ac:
		b, c, ab, ac = c, b, ac, ab
	case bc > ac:
		a, b, ac, bc = b, a, bc, ac
	}
	if sp.excuse(ac-ab-bc, min(ab, bc), ab+bc+ac) {
		return nil
	}
	return notMetric([]int{a, b, c},
		"they break the triangle inequality: from the first to the third is %v, but by way of the second %v + %v", ac, ab, bc)
}

// selfDistances returns the range of the items' distances to themselves, and who has the largest.
func (sp *Space) selfDistances() (worst int, least, most float64, err error) {
	var item int
	var d float64
	measure := func(p Probe) { d = p.Distance(item, math.Inf(1)) }
	for least = math.Inf(1); item < sp.Len; item++ {
		sp.From(item, measure)
		if !sp.valid(d) {
			return 0, 0, 0, &ItemError{[]int{item}, fmt.Errorf("its distance to itself is %w", engine.Invalid(d))}
		}
		least = min(least, d)
		if d > most {
			worst, most = item, d
		}
	}
	return worst, least, most, nil
}

// knownExtent also serves a space that was loaded, and so never checked.
func (sp *Space) knownExtent() float64 {
	if sp == nil {
		return 0
	}
	sp.mutex.Lock()
	defer sp.mutex.Unlock()
	if sp.extent == 0 {
		_, _, _ = sp.survey(16) // with no extent, the checks are only stricter
	}
	return sp.extent
}

// survey measures all the pairs of a sample, and sets the extent. The sample has
// up to 48 items, and beyond 16 only as many as so many calls pay for.
func (sp *Space) survey(callsPerItem int) (sample []int32, d [][]float64, err error) {
	n := min(sp.Len, 48, max(16, int(math.Sqrt(float64(callsPerItem)*float64(sp.Len)))))
	random := rand.New(rand.NewPCG(1, uint64(sp.Len)))
	for i := range n { // one from each of n equal stretches
		sample = append(sample, int32(i*(sp.Len/n)+random.IntN(sp.Len/n)))
	}
	d, err = sp.matrix(sample)
	if err == nil && n > 0 {
		some := sp.unequal(int(sample[0]), d)
		slices.Sort(some)
		sp.extent = math.SmallestNonzeroFloat64
		if len(some) > 0 {
			sp.closest = some[0]
			sp.extent = max(sp.extent, some[len(some)-1-len(some)/8])
		}
		sp.fraction = slices.ContainsFunc(some, func(d float64) bool { return d != math.Trunc(d) })
	}
	return sample, d, err
}

// unequal returns some of a sample's distances, but none between copies. If that
// leaves too few, it measures from the sample's first item to all the others.
func (sp *Space) unequal(first int, d [][]float64) []float64 {
	some, n := make([]float64, 0, 64), len(d)
	for i := 0; i < n*n; i += n*n/cap(some) + 1 {
		if a, b := i/n, i%n; d[a][b] != d[a][a] {
			some = append(some, d[a][b])
		}
	}
	if len(some) < 8 && n < sp.Len {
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

func (sp *Space) matrix(items []int32) (d [][]float64, err error) {
	n := len(items)
	d, all := make([][]float64, n), make([]float64, n*n)
	for i := 0; i < n && err == nil; i++ {
		d[i] = all[i*n:][:n]
		err = sp.Distances(int(items[i]), items, d[i])
	}
	return d, err
}
