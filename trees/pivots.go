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
	mostPivots = 64 // with the rest of a build, less than 100 calls an item
	worthwhile = 2  // the calls that a shared pivot must save a query
)

// sharePivots picks so many shared pivots, one after the other. If count is 0, it
// goes on for as long as they are worthwhile, but takes a few in any case: even
// where they cannot help to find neighbours, they find near duplicates.
func (g *growth) sharePivots(all []int32, count int) error {
	sp, random := g.sp, rand.New(rand.NewPCG(uint64(len(all)), 0))
	if sp.Len == 0 {
		return nil
	}
	typical, reach, err := scout(sp, all, random)
	g.step, g.typical = stepFor(sp, reach), typical
	if !sp.Proven && !sp.Integer {
		// Where items are far apart, no check sees how a function rounds short
		// distances. But there it costs little to allow for float32's worst.
		sp.Noise = max(sp.Noise, min(reach/1024, typical/64))
	}
	least, most := count, min(count, sp.Len/2)
	if count == 0 {
		least, most = (bits.Len(uint(sp.Len))-1)/2, min(mostPivots, sp.Len/16)
	}
	if err != nil || most <= 0 {
		return err
	}
	j := newJury(sp, typical, random)
	for last := (column{}); len(g.table) < most; g.shared++ {
		pivot, saved, err := j.choose()
		if err != nil {
			return err
		}
		if saved < worthwhile && len(g.table) >= least {
			break
		}
		if last, err = newColumn(sp, pivot, all, last); err != nil {
			return err
		}
		codes, scale := make([]int16, sp.Len), 1/g.step
		for item, d := range last.distances {
			codes[item] = code(d, scale)
			j.remoteness[item] += d
		}
		g.items, g.table = append(g.items, pivot), append(g.table, codes)
	}
	if float64(len(j.open))*j.weight > 0.75*float64(sp.Len) {
		g.gauge(random)
	}
	return nil
}

// gauge sets futile and narrow, for pivots that leave most pairs together.
// That is no fault of theirs where the pairs are copies, so it looks at the others.
func (g *growth) gauge(random *rand.Rand) {
	var gaps []int16
	for range min(g.sp.Len, 1024) {
		a, b, gap := random.IntN(g.sp.Len), random.IntN(g.sp.Len), int16(0)
		for _, codes := range g.table {
			gap = max(gap, codes[a]-codes[b], codes[b]-codes[a])
		}
		if gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	slices.Sort(gaps)
	if len(gaps) == 0 {
		g.futile, g.narrow = 0, 1
		return
	}
	// Each item that is probed in vain is a wait for memory, so only a rare gap counts as narrow.
	rare, median, wide := gaps[len(gaps)/max(128, g.sp.Len/64)], gaps[len(gaps)/2], gaps[len(gaps)-1-len(gaps)/8]
	if float64(median)*g.step <= g.typical {
		g.futile = min(0.9*g.typical, float64(wide)*g.step)
		g.narrow = max(min(rare, code(g.typical/12, 1/g.step), kernel.MaxCode-1), 1)
	}
}

// scout measures from three items, to learn a typical distance to the fifth
// neighbour that is no copy, and a distance that few pairs exceed. It also checks
// the axioms among each one's neighbours.
func scout(sp *bnb.Space, all []int32, random *rand.Rand) (typical, reach float64, err error) {
	var radii [3]float64
	var c column
	for i := range radii {
		if c, err = newColumn(sp, random.Int32N(int32(sp.Len)), all, c); err != nil {
			return 0, 0, err
		}
		keys, copies := make([]uint64, sp.Len), 0
		for item, d := range c.distances {
			if keys[item] = rankKey(d, item); d == 0 {
				copies++
			}
		}
		nth := func(n int) float64 {
			kernel.Select(keys, n)
			return c.distances[keyed(keys[n])]
		}
		radii[i], reach = nth(min(copies+4, sp.Len-1)), max(reach, 2*nth(sp.Len-1-sp.Len/16))
		if sp.Proven {
			continue
		}
		end, near := min(copies+min(24, int(math.Sqrt(float64(sp.Len)))), sp.Len), []int32{c.pivot}
		kernel.Select(keys, end-1)
		for _, key := range keys[:end] {
			if item := keyed(key); c.distances[item] > 0 {
				near = append(near, int32(item))
			}
		}
		if err := sp.CheckGroup(near); err != nil {
			return 0, 0, err
		}
	}
	slices.Sort(radii[:])
	return radii[1], reach, nil
}
