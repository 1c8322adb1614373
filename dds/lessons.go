package dds

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

// A teacher makes up queries for calibration, and answers them exactly.
type teacher struct {
	*coded
	part      engine.Part
	residuals *residuals
}

// An exercise is a made-up query. It is its own probe, with gaps in units for distances.
type exercise struct {
	*coded
	point, centred, other []float64
	sources               []int32 // the items that it is made of, which do not count as its neighbours
	where                 func(item int) bool
}

func (c *coded) newExercise(point []float64, sources ...int32) *exercise {
	e := &exercise{coded: c, point: point, sources: sources}
	e.centred = make([]float64, len(point))
	e.other = make([]float64, len(point))
	c.centre(e.centred, point)
	return e
}

func (e *exercise) Distance(item int, _ float64) float64 {
	e.points.Point(item, e.other)
	e.centre(e.other, e.other)
	return math.Sqrt(kernel.Fold(kernel.SquaredGap, e.centred, e.other))
}

func (e *exercise) Distances(items []int32, out []float64) {
	for i, item := range items {
		e.points.Prefetch(items[i+1 : min(i+2, len(items))])
		out[i] = e.Distance(int(item), 0)
	}
}

func (e *exercise) Point() []float64             { return e.point }
func (e *exercise) Reach(radius float64) float64 { return radius * grow / e.unit }
func (e *exercise) Bound(gap float64) float64    { return gap * shrink * e.unit }
func (e *exercise) Blur() float64                { return math.Inf(1) }

// asQueries returns some items as queries. Under the inner product, their points then differ.
func (t *teacher) asQueries(sp *bnb.Space, items []int32) []*exercise {
	exercises := make([]*exercise, len(items))
	for i, item := range items {
		sp.From(int(item), func(p bnb.Probe) {
			exercises[i] = t.newExercise(slices.Clone(p.(bnb.PointProbe).Point()), item)
		})
	}
	return exercises
}

// halfway is a query that falls between clusters.
func (t *teacher) halfway(sources []*exercise) *exercise {
	a, b := sources[0], sources[1]
	point := floats.ScaleTo(make([]float64, len(a.point)), 0.5, a.point)
	floats.AddScaled(point, 0.5, b.point)
	return t.newExercise(point, a.sources[0], b.sources[0])
}

// foreignSources is the number of items of which a foreign query is made.
const foreignSources = 32

// foreign is a query that has the items' spread but is like none of them: a random sum and
// difference of many. The exact scan would be slow on one that left their principal axes too.
func (t *teacher) foreign(sources []*exercise) *exercise {
	offset := make([]float64, len(t.origin))
	for i, source := range sources[:foreignSources] {
		floats.AddScaled(offset, float64(i%2*2-1), source.centred)
	}
	length := math.Sqrt(dot(offset, offset))
	usual := math.Sqrt(kernel.Fold(kernel.SquaredGap, sources[0].centred, sources[1].centred))
	point := make([]float64, len(offset))
	for i, x := range offset {
		x *= usual / max(length, underflow)
		point[i] = min(max(t.origin[i]+x/t.unit, -math.MaxFloat64), math.MaxFloat64)
	}
	return t.newExercise(point)
}

func (t *teacher) binsOf(e *exercise) *bins {
	q := &query{coded: t.coded, centred: e.centred}
	new(tour).aim([]*query{q})
	return &q.bins
}

// regionShare of the cells make the region to which a filter keeps a query.
const regionShare = 10

// elsewhere is a query whose filter passes only the items around another.
func (t *teacher) elsewhere(sources []*exercise) *exercise {
	a, b := sources[0], sources[1]
	ratings := t.binsOf(b).ratings
	limit := slices.Sorted(slices.Values(ratings))[len(ratings)/regionShare]
	e := t.newExercise(a.point, a.sources...)
	e.where = func(item int) bool { return ratings[t.residuals.cells[item]] <= limit }
	return e
}

// searchAll returns an engine for each exercise, which have shared one sweep.
func (t *teacher) searchAll(exercises []*exercise, k int, miss float64) []*engine.Engine {
	engines := make([]*engine.Engine, len(exercises))
	for i, exercise := range exercises {
		goal := engine.Everything()
		goal.K = k + len(exercise.sources)
		goal.Miss = miss
		goal.Where = exercise.where
		engines[i] = new(engine.Engine)
		engines[i].Start(context.Background(), &goal)
		engines[i].Add(&t.part, exercise)
		engines[i].Run()
	}
	engine.Sweep(engines...)
	return engines
}

// A lesson is one query's true neighbours, as a search of the cells would see them.
type lesson struct {
	nearest    float64 // the squared gap to the nearest centre
	neighbours []neighbour
	radii      [mostWaves]float64 // see [lesson.findRadii]
}

type neighbour struct {
	gap                 float64
	wave                int     // in which its cell would be read
	centre, size        float64 // the squared gap to its cell's centre, and the cell's size
	estimate, deviation float64 // of its squared gap
}

// exercisesAtOnce share a sweep.
const exercisesAtOnce = 128

// lessons returns those of the exercises that have enough neighbours for every class.
func (t *teacher) lessons(exercises []*exercise) []lesson {
	k := classes[len(classes)-1] + 1 // one more takes a lost neighbour's place
	lessons := make([]lesson, len(exercises))
	parallel.Chunks(len(exercises), exercisesAtOnce, func(from, to int) {
		for i, e := range t.searchAll(exercises[from:to], k, 0) {
			exercise, l := exercises[from+i], &lessons[from+i]
			b := t.binsOf(exercise)
			l.nearest = b.nearest
			hits, _, _ := e.Finish() // gaps are finite
			for _, hit := range hits {
				if !slices.Contains(exercise.sources, hit.Item) {
					l.neighbours = append(l.neighbours, t.see(b, hit))
				}
			}
		}
	})
	return slices.DeleteFunc(lessons, func(l lesson) bool { return len(l.neighbours) < k })
}

func (t *teacher) see(b *bins, hit engine.Hit) neighbour {
	cell := t.residuals.cells[hit.Item]
	n := neighbour{gap: max(hit.Distance, underflow), centre: b.squareTo(int(cell)), size: float64(t.sizes[cell])}
	n.deviation = signError * float64(t.residuals.factors[hit.Item]) * math.Sqrt(n.centre)
	n.wave = b.waveOf(int(cell))
	var keys [kernel.Group]kernel.Key
	group := t.residuals.groups[hit.Item]
	gauge := b.gauge(n.centre, 0)
	for _, key := range keys[:kernel.Estimate(keys[:], t.span(group, group+1), b.tables, &gauge)] {
		if int32(uint32(key)) == hit.Item {
			n.estimate = float64(kernel.Sum(key)) * float64(kernel.Sum(key))
		}
	}
	return n
}
