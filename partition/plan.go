// Package partition cuts a join into cells that many machines can run, each alone.
// Together the cells give exactly the answer of one machine.
//
// The package moves no data. An engine such as Spark does that, in these steps:
//
//  1. One machine makes a [Plan] from a sample, and gives it to the others.
//  2. Each passes its rows to [Plan.Route], which packs them into blocks.
//  3. The engine brings each cell's blocks together, in the order of their kinds.
//  4. If [Plan.NeedsReach], each cell goes to [Plan.Reach], and step 3 is repeated.
//  5. Each cell goes to [Plan.Join].
//  6. If [Plan.NeedsMerge], the engine keeps the first k pairs of each left id, by
//     distance and then by right id.
//
// Where a row goes depends on nothing but the row and the plan, so a step that
// failed can be run again.
//
// The items that a cell indexes are its residents, and those that search it are its
// visitors. Hyperplanes between pivots cut the space into regions. An item resides in
// one region, and visits the others only if they are within its reach. A region that
// no hyperplane cuts well, which may be the whole space, is a grid of cells.
package partition

import (
	"errors"
	"fmt"
	"math"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/codec"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/metric"
)

// An ID names a row. No two rows of a table may have the same. Ties go to the lower one.
type ID interface{ int64 | string }

// A Sample is items that were drawn at random from a table. A few hundred for each
// cell are enough. A poor sample makes cells uneven, but never an answer wrong.
type Sample[T any] struct {
	Items []T
	Of    int64 // the items in the whole table
}

// A Job is a join to plan.
//
// With two tables it finds the pairs of join.Between. With one, it finds those of
// join.Graph if the query asks for the k nearest, and else those of join.Pairs.
type Job[T any] struct {
	Metric metric.Metric[T]
	Query  index.Query // exact, and with no filter
	Left   Sample[T]
	Right  *Sample[T] // nil joins Left with itself

	Cells  int   // about the fewest cells to make, which is the tasks that can run at once
	Memory int64 // the bytes that one call of Route, Reach or Join may hold; 0 is no limit
}

// A Plan says which cells each item goes to. It is safe for concurrent use.
// Its items must be of a type that an index can save.
type Plan[K ID, T any] struct {
	layout[T]
	metric metric.Metric[T]
	pivots metric.Store[T]
	ids    codec.Codec[K]
	items  codec.Codec[T]
}

// A layout is the part of a plan that travels between machines.
type layout[T any] struct {
	Question question
	Memory   int64
	Nodes    []node // the root is first
	Pivots   []T
	Noise    float64 // as in bnb.Space
	Count    int     // of cells
	Copied   float64
}

// A question is what a job asks.
type question struct {
	Metric    string
	K         int64 // 0 for all within the radius
	Radius    float64
	Self      bool
	Symmetric bool
}

// mutual reports whether it is enough that either item of a pair finds the other.
func (q question) mutual() bool { return q.Self && q.K == 0 && q.Symmetric }

// NewPlan plans a job. An error that blames some items is a *bnb.ItemError, which
// numbers those of the left sample first.
func NewPlan[K ID, T any](job Job[T]) (*Plan[K, T], error) {
	q, err := job.question()
	if err != nil {
		return nil, err
	}
	planner, err := newPlanner(job, q)
	if err != nil {
		return nil, err
	}
	l, err := planner.layOut()
	if err != nil {
		return nil, err
	}
	return planOf[K](l, job.Metric)
}

func (job *Job[T]) question() (question, error) {
	goal := hooks.Goal(&job.Query)
	switch {
	case job.Metric == nil:
		return question{}, errors.New("the job has no metric")
	case goal.K < 1 || math.IsNaN(goal.Radius):
		return question{}, errors.New("the query must ask for at least one neighbour, within a radius that is a number")
	case goal.Where != nil || !goal.Exact():
		return question{}, errors.New("the query must be exact, and have no filter")
	case job.Cells < 0 || job.Cells > maxCells || job.Memory < 0:
		return question{}, fmt.Errorf("the cells must be from 0 to %d, and the memory not negative", maxCells)
	}
	traits := metric.TraitsOf(job.Metric)
	q := question{Metric: traits.Name, Radius: goal.Radius, Self: job.Right == nil, Symmetric: traits.Symmetric}
	if goal.K < math.MaxInt32 { // no cell holds more
		q.K = int64(goal.K)
	} else if goal.K < math.MaxInt {
		return question{}, fmt.Errorf("k must be below %d", math.MaxInt32)
	}
	return q, nil
}

func planOf[K ID, T any](l layout[T], m metric.Metric[T]) (*Plan[K, T], error) {
	traits := metric.TraitsOf(m)
	if traits.Name != l.Question.Metric {
		return nil, fmt.Errorf("%w: the plan is for %q, not %q", index.ErrWrongMetric, l.Question.Metric, traits.Name)
	}
	pivots, pivotsErr := traits.Pack(l.Pivots)
	ids, idsErr := codec.For[K]()
	items, itemsErr := codec.For[T]()
	if err := errors.Join(pivotsErr, idsErr, itemsErr); err != nil {
		return nil, err
	}
	return &Plan[K, T]{layout: l, metric: m, pivots: pivots, ids: ids, items: items}, nil
}

// MarshalBinary encodes the plan for [LoadPlan], in the same version of this package.
func (p *Plan[K, T]) MarshalBinary() ([]byte, error) {
	c, err := codec.For[layout[T]]()
	if err != nil {
		return nil, err
	}
	data, err := appendList(nil, c, []layout[T]{p.layout})
	return seal(data), err
}

// LoadPlan decodes a plan that was made under the metric.
func LoadPlan[K ID, T any](data []byte, m metric.Metric[T]) (*Plan[K, T], error) {
	c, err := codec.For[layout[T]]()
	if err != nil {
		return nil, err
	}
	r := unseal(data)
	layouts := readList(r, c)
	if r.err != nil || len(layouts) != 1 {
		return nil, errors.New("the plan is damaged, or is for another type of item")
	}
	return planOf[K](layouts[0], m)
}

// Cells returns the number of cells.
func (p *Plan[K, T]) Cells() int { return p.Count }

// Regions returns the number of regions. With one, the plan is a grid.
func (p *Plan[K, T]) Regions() int { return len(p.Nodes)/2 + 1 }

// Copies estimates the number of cells that an item is joined in, on average.
func (p *Plan[K, T]) Copies() float64 { return p.Copied }

// NeedsReach reports whether the cells must go through [Plan.Reach] before [Plan.Join].
func (p *Plan[K, T]) NeedsReach() bool { return p.Question.K > 0 && p.Regions() > 1 }

// NeedsMerge reports whether the cells may give a left row more than its k nearest.
func (p *Plan[K, T]) NeedsMerge() bool {
	return p.NeedsReach() || p.Question.K > 0 && p.Nodes[0].Grid.Columns > 1
}
