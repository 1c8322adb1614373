package trees

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/parallel"
)

// A jury judges candidates for shared pivots. Each pair of its sample stands for
// a query and an item, and the best candidate is the one that puts the most pairs
// more than a radius apart, of those that no earlier pivot could.
type jury struct {
	sp         *bnb.Space
	random     *rand.Rand
	radius     float64
	sample     []int32
	open       [][2]uint16 // the pairs that are not yet apart
	weight     float64     // the calls of one query that a pair stands for
	remoteness []float64   // each item's distances to the pivots, summed; -Inf if it is no candidate
}

func newJury(sp *bnb.Space, radius float64, random *rand.Rand) *jury {
	j := &jury{sp: sp, random: random, radius: radius, remoteness: make([]float64, sp.Len)}
	size := min(int(4*math.Sqrt(float64(sp.Len))), sp.Len/6, 2048) // a pair weighs about 1/8
	for len(j.sample) < size {
		if item := random.IntN(sp.Len); j.remoteness[item] == 0 {
			j.sample, j.remoteness[item] = append(j.sample, int32(item)), math.Inf(-1)
		}
	}
	open := make([][2]uint16, 0, size*size/2)
	for a := range uint16(size) {
		for b := range a {
			open = append(open, [2]uint16{a, b})
		}
	}
	j.open, j.weight = open, float64(sp.Len)/float64(max(len(open), 1))
	return j
}

// choose returns the next pivot, and the calls that it saves a query.
func (j *jury) choose() (pivot int32, saved float64, err error) {
	type nominee struct {
		item      int32
		distances []float64
		parted    int
	}
	// Judging costs about a seventh of what the pivot itself does.
	nominees := make([]nominee, min(max(j.sp.Len/(7*len(j.sample)+1), 2), 8))
	for i := range nominees {
		nominees[i] = nominee{item: j.nominate(j.sp.Len >> (2 * i)), distances: make([]float64, len(j.sample))}
	}
	stride := len(j.open)>>14 | 1
	err = parallel.For(context.Background(), parallel.Workers(), len(nominees), func(_, i int) error {
		n, parted := &nominees[i], 0
		err := j.sp.Distances(int(n.item), j.sample, n.distances)
		for k := 0; k < len(j.open); k += stride {
			parted += j.parts(n.distances, j.open[k])
		}
		n.parted = parted
		return err
	})
	best, kept := slices.MaxFunc(nominees, func(a, b nominee) int { return a.parted - b.parted }), 0
	for _, pair := range j.open {
		j.open[kept] = pair
		kept += 1 - j.parts(best.distances, pair)
	}
	saved = float64(len(j.open)-kept) * j.weight
	j.open, j.remoteness[best.item] = j.open[:kept], math.Inf(-1)
	return best.item, saved, err
}

// parts returns 1 if the pivot with these distances puts a pair apart, and else 0.
func (j *jury) parts(distances []float64, pair [2]uint16) int {
	if math.Abs(distances[pair[0]]-distances[pair[1]]) > j.radius {
		return 1
	}
	return 0
}

// nominate returns the remotest item of a random run. The runs vary in length,
// since outliers make the best pivots in some spaces and the worst in others.
func (j *jury) nominate(run int) int32 {
	item := j.random.IntN(j.sp.Len)
	best := item
	for ; run > 0 || j.remoteness[best] < 0; run-- {
		if item++; item == j.sp.Len {
			item = 0
		}
		if j.remoteness[item] > j.remoteness[best] {
			best = item
		}
	}
	return int32(best)
}
