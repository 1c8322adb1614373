package bound

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
)

// A rung is a radius to which a field may be searched. A field's rungs ascend.
type rung struct {
	Radius float64
	Cost   float64 // of the search and its candidates, in units of measuring one candidate
}

// The costs are estimates from a sample of distances, not timings, so that builds
// are repeatable. BenchmarkRecords, in the root package, shows their effect.
const (
	// searchCost is what any search of a field costs.
	searchCost = 4
	// scanCost is the cost of an item in a scan, which reads memory in order.
	scanCost = 0.4
	// crowdingCost is for each item, and falls with the cube of the radius as a share of
	// the median distance. Structures slow down as they near that, even while they find little.
	crowdingCost = 0.04
	// rungRatio is the least factor between the costs of two rungs.
	rungRatio = 1.3

	sampleQueries = 32
	sampleItems   = 2048
	// evenRungs divide the way to the median, where a sample has too few distances to go by.
	evenRungs = 16
	maxRungs  = 256
)

// survey gives each field its rungs.
func (t *threshold) survey() error {
	for i := range t.fields {
		f := &t.fields[i]
		if f.constant {
			f.rungs = []rung{{math.Inf(1), 1 + float64(f.Space.Len)}}
			continue
		}
		distances, least, err := f.sample()
		if err != nil {
			return drive.Renumber(err, f.item)
		}
		f.rungs = f.ladder(distances, least)
	}
	return nil
}

// sample returns some finite distances between different items, ascending, and the
// least of those, of 0, and of some items' distances to themselves.
func (f *Field) sample() (distances []float64, least float64, err error) {
	sp := f.Space
	if sp.Len < 2 {
		return nil, 0, nil
	}
	random := rand.New(rand.NewPCG(1, uint64(sp.Len)))
	items := make([]int32, 1+min(sampleItems, sp.Len/sampleQueries+4))
	some := make([]float64, len(items))
	for range min(sampleQueries, sp.Len) {
		query := random.IntN(sp.Len)
		for i := range items {
			items[i] = int32((query + 1 + random.IntN(sp.Len-1)) % sp.Len)
		}
		items[0] = int32(query)
		if err := sp.Distances(query, items, some); err != nil {
			return nil, 0, err
		}
		least = min(least, slices.Min(some))
		if least < f.Floor {
			pair := []int{query, int(items[slices.Index(some, least)])}
			return nil, 0, &bnb.ItemError{Items: pair, Err: fmt.Errorf("a part of their distance is %v, but promises never to be negative", least)}
		}
		distances = append(distances, some[1:]...)
	}
	distances = slices.DeleteFunc(distances, func(d float64) bool { return d > math.MaxFloat64 })
	slices.Sort(distances)
	return distances, least, nil
}

// ladder picks radii whose costs rise by steps.
func (f *indexed) ladder(distances []float64, least float64) (rungs []rung) {
	radii, median := []float64{least}, least
	if len(distances) > 0 {
		median = distances[len(distances)/2]
	}
	if f.Floor == NoFloor { // a radius that proposes next to nothing, and so gives the field a floor
		radii = append(radii, math.Nextafter(least, NoFloor))
	}
	for i := range evenRungs {
		share := float64(i+1) / evenRungs
		radii = append(radii, least*(1-share)+median*share)
	}
	for rank := 0; rank < len(distances); rank += 1 + rank/4 {
		// Just short of a distance that many share, a bound gains as much at less cost.
		radii = append(radii, distances[rank], math.Nextafter(distances[rank], least))
	}
	for i := 0; f.Space.Integer && i < len(radii); i++ {
		radii[i] = math.Floor(radii[i])
	}
	slices.Sort(radii)
	step := 0.0 // the cost at which the last rung began
	for _, radius := range slices.Compact(radii) {
		r := rung{radius, f.cost(radius, distances, least, median)}
		if len(rungs) == 0 || r.Cost > step*rungRatio || f.Floor == NoFloor && len(rungs) == 1 {
			rungs = append(rungs, r)
			step = r.Cost
		}
		rungs[len(rungs)-1] = r
	}
	return rungs
}

func (f *indexed) cost(radius float64, distances []float64, least, median float64) float64 {
	n := float64(f.Space.Len)
	within, _ := slices.BinarySearch(distances, math.Nextafter(radius, math.Inf(1)))
	cost := searchCost + n*float64(within)/float64(max(len(distances), 1))
	if _, unindexed := f.hierarchy.(drive.Linear); unindexed {
		return cost + n*scanCost/2 // one field is quicker to measure than all
	}
	if share := (radius/2 - least/2) / (median/2 - least/2); share > 0 { // halves cannot overflow
		cost += n * crowdingCost * math.Pow(min(share, 1), 3)
	}
	return cost
}

func (f *indexed) validateRungs() error {
	if len(f.rungs) > maxRungs {
		return errors.New("it has too many radii")
	}
	for _, r := range f.rungs {
		if !engine.Valid(r.Radius, f.Space.NoTriangle) || !engine.Valid(r.Cost, false) {
			return errors.New("a radius or its cost is out of range")
		}
	}
	return nil
}
