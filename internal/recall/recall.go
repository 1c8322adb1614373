// Package recall keeps the promise of a recall for any hierarchy. It takes some items as
// queries, and finds the greatest epsilon at which they still get their share of neighbours.
package recall

import (
	"context"
	"math"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/parallel"
)

// Margin returns by how much a sample's recall must exceed the promised one, given its standard error.
// The true recall is then likely to be no less, and nearly sure to be within the tolerance.
func Margin(standardError float64) float64 {
	const (
		likely, sure = 1, 2.5 // in standard errors
		tolerance    = 0.005
	)
	return max(likely*standardError, sure*standardError-tolerance)
}

// A Table remembers the calibrations of one hierarchy. It is safe for concurrent use.
type Table struct {
	settings atomic.Pointer[[]*setting]
	turn     chan struct{} // holds a token while a calibration runs
}

// NewTable returns an empty one.
func NewTable() *Table { return &Table{turn: make(chan struct{}, 1)} }

// A task is a k and a share of misses, each rounded so that few calibrations serve all queries.
type task struct {
	k    int
	miss float64
}

type setting struct {
	task
	epsilon float64
	usual   engine.Usual
}

// itemsPerNeighbour is the least number of items for each that is wanted. Fewer are soon searched anyway.
const itemsPerNeighbour = 200

// Apply turns a goal's Miss into an Epsilon, or into nothing if that would not pay.
// It fails only if the context ends.
func (t *Table) Apply(ctx context.Context, goal *engine.Goal, sp *bnb.Space, h bnb.Hierarchy) error {
	k, miss := goal.Recall()
	goal.Miss = 0
	if k == 0 || k > sp.Len/itemsPerNeighbour || !math.IsInf(goal.Radius, 1) || goal.Epsilon > 0 {
		return nil
	}
	wanted := task{roundK(k), roundMiss(miss)}
	s := t.find(wanted)
	if s == nil {
		var err error
		if s, err = t.add(ctx, wanted, sp, h); err != nil {
			return err
		}
	}
	goal.Epsilon = s.epsilon
	goal.Usual = &s.usual
	return nil
}

// roundK rounds up to 1, 2, 5, 10, 20, 40, …. An epsilon costs a larger k no less of its recall.
func roundK(k int) int {
	if k <= 2 {
		return k
	}
	rounded := 5
	for rounded < k {
		rounded *= 2
	}
	return rounded
}

// roundMiss rounds down, in four steps to a factor of two.
func roundMiss(miss float64) float64 { return math.Exp2(math.Floor(4*math.Log2(miss)) / 4) }

func (t *Table) all() []*setting {
	if settings := t.settings.Load(); settings != nil {
		return *settings
	}
	return nil
}

func (t *Table) find(wanted task) *setting {
	for _, s := range t.all() {
		if s.task == wanted {
			return s
		}
	}
	return nil
}

func (t *Table) add(ctx context.Context, wanted task, sp *bnb.Space, h bnb.Hierarchy) (*setting, error) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s := t.find(wanted); s != nil { // another search had the turn before
		return s, nil
	}
	s := calibrate(ctx, wanted, sp, drive.Part(sp, h))
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	settings := append(slices.Clone(t.all()), s)
	t.settings.Store(&settings)
	return s, nil
}

const (
	// The epsilons to choose from are the rungs of a ladder, from 0.03 to 4.
	rungs       = 15
	lowestRung  = 0.03
	rungSpacing = math.Sqrt2
	// pilotQueries find about the right rung, or that there is nothing to gain, for a small part of the cost.
	pilotQueries = 24
	// The full sample has about sampleNeighbours, within these numbers of queries.
	sampleNeighbours          = 2000
	leastQueries, mostQueries = 200, 1000
	// leastMisses is the number that a sample must have room for, to vouch for their share.
	leastMisses = 3
	// clearWin is the share of the exact search's work that is worth giving up exactness for.
	clearWin = 0.9
	// unusualShare of the items, at each end, count as queries that calibration says nothing about.
	unusualShare = 0.03
)

func epsilonAt(rung int) float64 { return lowestRung * math.Pow(rungSpacing, float64(rung)) }

// calibrate returns a setting whose epsilon is 0 if none pays, or a search fails.
func calibrate(ctx context.Context, wanted task, sp *bnb.Space, part engine.Part) *setting {
	exact := &setting{task: wanted}
	queries := min(max(sampleNeighbours/wanted.k, leastQueries), mostQueries, sp.Len)
	if wanted.miss*float64(queries*wanted.k) < leastMisses {
		return exact
	}
	pilot := newSample(ctx, sp, part, wanted.k, pilotQueries)
	rung := sort.Search(rungs, func(rung int) bool { return !(pilot.try(rung).miss <= wanted.miss) })
	rung = min(rung, rungs-1) // the first to fail may have been unlucky
	if !(pilot.try(rung).work < clearWin) {
		return exact
	}
	full := newSample(ctx, sp, part, wanted.k, queries)
	for ; rung >= 0; rung-- {
		switch outcome := full.try(rung); {
		case !(outcome.work < clearWin):
			return exact
		case outcome.miss <= wanted.miss-Margin(outcome.error):
			return &setting{wanted, epsilonAt(rung), full.usual}
		}
	}
	return exact
}

// A sample is some items as queries, with their exact answers. Each finds itself too.
type sample struct {
	ctx   context.Context
	space *bnb.Space
	part  engine.Part
	k     int

	radii []float64
	work  float64 // NaN if a search failed
	usual engine.Usual
}

func newSample(ctx context.Context, sp *bnb.Space, part engine.Part, k, queries int) *sample {
	s := &sample{ctx: ctx, space: sp, part: part, k: k, radii: make([]float64, queries)}
	spreads := make([]float64, queries)
	s.work = s.search(0, func(query int, hits []engine.Hit) {
		if len(hits) > 0 {
			s.radii[query] = hits[len(hits)-1].Distance
			spreads[query] = engine.Spread(hits)
		}
	})
	unusual := int(unusualShare * float64(queries))
	s.usual.Radius = slices.Sorted(slices.Values(s.radii))[queries-1-unusual]
	s.usual.Spread = slices.Sorted(slices.Values(spreads))[unusual]
	return s
}

// search visits each query's neighbours, other than itself, and returns the work of all.
func (s *sample) search(epsilon float64, visit func(query int, hits []engine.Hit)) (work float64) {
	goal := engine.Everything()
	goal.K = s.k + 1
	goal.Epsilon = epsilon
	goal.Usual = &s.usual
	engines := make([]engine.Engine, parallel.Workers())
	var total atomic.Int64
	err := parallel.For(s.ctx, len(engines), len(s.radii), func(worker, query int) (err error) {
		item := s.item(query)
		s.space.From(item, func(probe bnb.Probe) {
			e := &engines[worker]
			e.Start(s.ctx, &goal)
			e.Add(&s.part, probe)
			if e.Run() {
				engine.Sweep(e)
			}
			var hits []engine.Hit
			hits, _, err = e.Finish()
			hits = slices.DeleteFunc(hits, func(hit engine.Hit) bool { return hit.ID == item })
			visit(query, hits[:min(len(hits), s.k)])
			total.Add(e.Stats.Calls + e.Stats.Dimensions)
		})
		return err
	})
	if err != nil {
		return math.NaN()
	}
	return float64(total.Load())
}

// item spreads the queries by the golden ratio, which falls in with no pattern of the items.
func (s *sample) item(query int) int {
	_, place := math.Modf(float64(query) * math.Phi)
	return int(place * float64(s.space.Len))
}

// An outcome is a sample's share of misses, with its standard error, and its share of the exact work.
type outcome struct{ miss, error, work float64 }

func (s *sample) try(rung int) outcome {
	misses := make([]float64, len(s.radii))
	work := s.search(epsilonAt(rung), func(query int, hits []engine.Hit) {
		for _, hit := range hits {
			if hit.Distance > s.radii[query] {
				misses[query] += 1 / float64(s.k)
			}
		}
	})
	n := float64(len(misses))
	var mean, variance float64
	for _, miss := range misses {
		mean += miss / n
	}
	for _, miss := range misses {
		variance += (miss - mean) * (miss - mean) / (n - 1)
	}
	return outcome{mean, math.Sqrt(variance / n), work / s.work}
}
