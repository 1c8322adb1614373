package trees

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/parallel"
)

// A selector picks shared pivots one after the other. Each pair of its sample stands
// for a query and an item, and the best pivot is the one that separates the most
// pairs by more than a radius, of those that no earlier pivot could.
type selector struct {
	sp     *bnb.Space
	random *rand.Rand
	radius float64

	sample     []int32
	pairs      [][2]uint16 // of places in the sample: those that are not yet separated
	weight     float64     // the calls of one query that a pair stands for
	remoteness []float64   // each item's distances to the pivots, summed; -Inf if it cannot be one
}

const (
	// A sample of samplePerRoot·√n items makes a pair stand for an eighth of a call,
	// so that a saving of two calls is 16 pairs. It is capped at 8 MB of pairs, and
	// leaves most items free to be pivots.
	samplePerRoot  = 4
	maxSample      = 2048
	itemsPerSample = 6

	// The trials for a pivot cost about a seventh of what measuring from it does.
	trialCostShare       = 7
	minTrials, maxTrials = 2, 8
	// trialPairs is about how many pairs it takes to compare trials.
	trialPairs = 1 << 14
)

func newSelector(sp *bnb.Space, radius float64, random *rand.Rand) *selector {
	s := &selector{sp: sp, random: random, radius: radius, remoteness: make([]float64, sp.Len)}
	size := min(int(samplePerRoot*math.Sqrt(float64(sp.Len))), sp.Len/itemsPerSample, maxSample)
	for len(s.sample) < size {
		item := random.IntN(sp.Len)
		if s.remoteness[item] == 0 {
			s.sample = append(s.sample, int32(item))
			s.remoteness[item] = math.Inf(-1)
		}
	}
	pairs := make([][2]uint16, 0, size*size/2)
	for a := range uint16(size) {
		for b := range a {
			pairs = append(pairs, [2]uint16{a, b})
		}
	}
	s.pairs = pairs
	s.weight = float64(sp.Len) / float64(max(len(pairs), 1))
	return s
}

// A trial is an item that could be the next pivot.
type trial struct {
	item      int32
	distances []float64 // to the sample
	separated int       // of some of the pairs
}

// next returns the next pivot, and the calls that it saves a query.
func (s *selector) next() (pivot int32, saved float64, err error) {
	affordable := s.sp.Len / (trialCostShare*len(s.sample) + 1)
	trials := make([]trial, min(max(affordable, minTrials), maxTrials))
	for i := range trials {
		// Outliers make the best pivots in some spaces and the worst in others, so each run is a quarter of the last.
		trials[i].item = s.remotest(s.sp.Len >> (2 * i))
	}
	err = parallel.For(context.Background(), parallel.Workers(), len(trials), func(_, i int) error {
		return s.try(&trials[i])
	})
	if err != nil {
		return 0, 0, err
	}
	best := slices.MaxFunc(trials, func(a, b trial) int { return a.separated - b.separated })
	kept := 0
	for _, pair := range s.pairs {
		s.pairs[kept] = pair
		kept += 1 - s.separates(best.distances, pair)
	}
	saved = float64(len(s.pairs)-kept) * s.weight
	s.pairs = s.pairs[:kept]
	s.remoteness[best.item] = math.Inf(-1)
	return best.item, saved, nil
}

// try fills in a trial.
func (s *selector) try(t *trial) error {
	t.distances = make([]float64, len(s.sample))
	err := s.sp.Distances(int(t.item), s.sample, t.distances)
	separated, stride := 0, len(s.pairs)/trialPairs|1
	for i := 0; i < len(s.pairs); i += stride {
		separated += s.separates(t.distances, s.pairs[i])
	}
	t.separated = separated
	return err
}

// separates returns 1 if the pivot with these distances separates a pair, and else 0.
func (s *selector) separates(distances []float64, pair [2]uint16) int {
	if math.Abs(distances[pair[0]]-distances[pair[1]]) > s.radius {
		return 1
	}
	return 0
}

// remotest returns the item farthest from the pivots, of a random run.
func (s *selector) remotest(run int) int32 {
	item := s.random.IntN(s.sp.Len)
	best := item
	for ; run > 0 || s.remoteness[best] < 0; run-- {
		item++
		if item == s.sp.Len {
			item = 0
		}
		if s.remoteness[item] > s.remoteness[best] {
			best = item
		}
	}
	return int32(best)
}

// record takes a new pivot's distances to all the items.
func (s *selector) record(c column) {
	for item, d := range c.distances {
		s.remoteness[item] += d
	}
}

// unresolved returns the calls of a query that the pivots so far do not save.
func (s *selector) unresolved() float64 { return float64(len(s.pairs)) * s.weight }
