package trees

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

const (
	// maxPivots keeps a whole build under 100 calls an item.
	maxPivots = 64
	// itemsPerPivot keeps the pivots of a small tree cheap beside a scan.
	itemsPerPivot = 16
	// minSaving is the calls that a shared pivot must save a query: one for its own, and one for its codes.
	minSaving = 2
	// maxUnresolved is the share of a scan's calls above which the pivots may be of no use for neighbours.
	maxUnresolved = 0.75
)

// sharePivots learns the scale of the distances, and picks so many shared pivots.
// If count is 0, it goes on for as long as they save calls, but takes a few in any case:
// even where they cannot help to find neighbours, they find near duplicates.
func (b *builder) sharePivots(all []int32, count int) error {
	sp := b.sp
	if sp.Len == 0 {
		return nil
	}
	random := rand.New(rand.NewPCG(uint64(sp.Len), 0))
	if err := b.learnScale(all, random); err != nil {
		return err
	}
	least, most := count, min(count, sp.Len/2)
	if count == 0 {
		least = (bits.Len(uint(sp.Len)) - 1) / 2
		most = min(maxPivots, sp.Len/itemsPerPivot)
	}
	if most <= 0 {
		return nil
	}
	s := newSelector(sp, b.spacing, random)
	var last column
	for len(b.table) < most {
		pivot, saved, err := s.next()
		if err != nil {
			return err
		}
		if saved < minSaving && len(b.table) >= least {
			break
		}
		last, err = newColumn(sp, pivot, all, last)
		if err != nil {
			return err
		}
		s.record(last)
		b.share(last)
	}
	if s.unresolved() > maxUnresolved*float64(sp.Len) {
		b.setScanRadius(random)
	}
	return nil
}

// share makes a column of all the items a shared pivot.
func (b *builder) share(c column) {
	codes, scale := make([]int16, len(c.distances)), 1/b.step
	for item, d := range c.distances {
		codes[item] = code(d, scale)
	}
	b.table = append(b.table, codes)
	b.items = append(b.items, c.pivot)
	b.shared++
}

// setScanRadius sets scanRadius and duplicateGap, if the pivots leave most pairs together.
// That is no fault of theirs where the pairs are at distance 0, so it looks at the others.
func (b *builder) setScanRadius(random *rand.Rand) {
	gaps := b.sampleGaps(random)
	if len(gaps) == 0 {
		b.scanRadius = 0
		b.duplicateGap = 1
		return
	}
	median := float64(gaps[len(gaps)/2]) * b.step
	if median > b.spacing {
		return
	}
	// The radius is below that of a search for neighbours, and lets at most seven items in eight through.
	const belowSpacing = 0.9
	wide := float64(gaps[len(gaps)-1-len(gaps)/8]) * b.step
	b.scanRadius = min(belowSpacing*b.spacing, wide)

	// Each item that is tried in vain is a wait for memory. So the gap is one that
	// few items have by chance, and small beside the distance between neighbours.
	const chanceItems, chanceOneIn, duplicatesPerSpacing = 64, 128, 12
	rare := gaps[len(gaps)/max(chanceOneIn, b.sp.Len/chanceItems)]
	small := code(b.spacing/duplicatesPerSpacing, 1/b.step)
	b.duplicateGap = max(min(rare, small, kernel.MaxCode-1), 1)
}

// sampleGaps returns the gaps between some random pairs, in order, but for those of 0.
func (b *builder) sampleGaps(random *rand.Rand) (gaps []int16) {
	const pairs = 1024 // enough for the rare quantile
	for range min(b.sp.Len, pairs) {
		x, y := random.IntN(b.sp.Len), random.IntN(b.sp.Len)
		gap := int16(0)
		for _, codes := range b.table {
			gap = max(gap, codes[x]-codes[y], codes[y]-codes[x])
		}
		if gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	slices.Sort(gaps)
	return gaps
}

const (
	// spacingRank is the neighbour whose distance counts as typical: between those of k = 1 and k = 10.
	spacingRank = 5
	// outlierShare is the items, as one in so many, that the codes need not reach.
	outlierShare = 16
	// maxGroup neighbours have all their triangles checked, for about 600 calls.
	maxGroup = 24

	// A float32 angle has a grain of 1/2000 of a radian. The allowance for one is
	// this share of a long distance, but at most the other share of the spacing,
	// which costs a few percent more calls.
	grainOfLongest = 1.0 / 1024
	grainOfSpacing = 1.0 / 64
)

// learnScale measures from three items, and sets spacing and step.
// It also checks the axioms among each one's neighbours.
func (b *builder) learnScale(all []int32, random *rand.Rand) error {
	sp := b.sp
	var spacings [3]float64
	var longest float64 // a distance that few pairs exceed
	var c column
	for i := range spacings {
		var err error
		c, err = newColumn(sp, random.Int32N(int32(sp.Len)), all, c)
		if err != nil {
			return err
		}
		r := newRanking(c)
		spacings[i] = r.distance(min(r.zeros+spacingRank-1, sp.Len-1))
		longest = max(longest, 2*r.distance(sp.Len-1-sp.Len/outlierShare))
		if err := r.checkNeighbours(sp); err != nil {
			return err
		}
	}
	slices.Sort(spacings[:])
	b.spacing = spacings[1]
	b.step = stepFor(sp, longest)
	if !sp.Proven && !sp.Integer {
		// Where items are far apart, no check sees how a function rounds short distances.
		sp.Noise = max(sp.Noise, min(longest*grainOfLongest, b.spacing*grainOfSpacing))
	}
	return nil
}

// A ranking finds the items at given ranks in a column of all the items.
type ranking struct {
	column
	keys  []uint64
	zeros int // the items at distance 0, which say nothing of the scale
}

func newRanking(c column) ranking {
	r := ranking{column: c, keys: make([]uint64, len(c.distances))}
	for item, d := range c.distances {
		r.keys[item] = rankKey(d, item)
		if d == 0 {
			r.zeros++
		}
	}
	return r
}

// distance returns the distance at a rank, and puts the keys of nearer items before it.
func (r ranking) distance(rank int) float64 {
	kernel.Select(r.keys, rank)
	return r.distances[numberOf(r.keys[rank])]
}

// checkNeighbours tries the triangles of the pivot and its nearest items.
func (r ranking) checkNeighbours(sp *bnb.Space) error {
	if sp.Proven {
		return nil
	}
	size := min(maxGroup, int(math.Sqrt(float64(sp.Len)))) // at most a call an item
	end := min(r.zeros+size, sp.Len)
	kernel.Select(r.keys, end-1)
	group := []int32{r.pivot}
	for _, key := range r.keys[:end] {
		if item := numberOf(key); r.distances[item] > 0 {
			group = append(group, int32(item))
		}
	}
	return sp.CheckGroup(group)
}
