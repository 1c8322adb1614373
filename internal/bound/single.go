package bound

import (
	"iter"
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
)

// A single is the hierarchy of a formula with one field. It takes the items in
// the order of that field, until their bound exceeds the radius. No method that knows only
// the bound measures fewer (Seidl and Kriegel's optimal multi-step search).
//
// Structures are fastest when asked for the k nearest, so the order comes in
// rounds, for ever more candidates.
type single struct {
	composite
	field *indexed
}

func newSingle(sp *bnb.Space, fields []indexed) *single {
	return &single{composite{sp, sp.Data.(*Formula), fields}, &fields[0]}
}

func (h *single) String() string {
	if h.formula.Loose {
		return drive.Describe(h.field.hierarchy) + ", as a lower bound"
	}
	return drive.Describe(h.field.hierarchy)
}

// Costly tells the engine never to pass over the bound.
func (h *single) Costly() bool { return h.formula.Loose }

const (
	// growth is the factor between the candidates of one round and of the next.
	growth = 8
	// callsPerCandidate is about how many of the field's distances take as long as to
	// keep a candidate. A structure that measures much may so be asked for many, almost for free.
	callsPerCandidate = 16
	// sharedCandidates bounds the memory of a round that many searches share.
	sharedCandidates = 256
)

// A refinement is one search of a single.
type refinement struct {
	inner    engine.Engine
	part     engine.Part
	probes   []bnb.Probe
	distance [1]float64 // for the formula

	reach float64 // the round's radius

	// usual is about how many candidates a first round should have. It changes only
	// the time that a search takes, as they come in one order in any case.
	usual int

	engines []*engine.Engine // of a shared round
}

// Expand lets a batch share the field's sweep, if it has one.
func (h *single) Expand(search *bnb.Search, _ bnb.Node) {
	s := (*engine.Search)(search)
	if h.field.part.Sweeper != nil {
		s.Defer(math.Inf(-1))
	} else {
		h.Sweep([]*engine.Search{s})
	}
}

// Sweep runs a first round for all the searches together, and then any more for each alone.
func (h *single) Sweep(searches []*engine.Search) {
	shared := engine.Scratch[refinement](searches[0])
	k := min(searches[0].K(), math.MaxInt-1) + 1 // one more shows that no other can tie
	if h.formula.Loose {
		k = max(k, shared.usual)
		if len(searches) > 1 {
			k = min(k, sharedCandidates)
		}
	}
	k = h.orAll(k)
	shared.engines = shared.engines[:0]
	for _, s := range searches {
		inner := &h.begin(s).inner
		h.start(s, inner, k)
		if inner.Run() {
			shared.engines = append(shared.engines, inner)
		}
	}
	if len(shared.engines) > 0 {
		engine.Sweep(shared.engines...)
	}
	for _, s := range searches {
		inner, k := &engine.Scratch[refinement](s).inner, k
		for !h.finish(s, inner, k) {
			inner = &shared.inner // so that only one holds the many candidates of a weak bound
			k = h.orAll(min(k, math.MaxInt/growth) * growth)
			h.start(s, inner, k)
			if inner.Run() {
				engine.Sweep(inner)
			}
		}
	}
}

// orAll returns k, unless that is so many that a range query is quicker.
func (h *single) orAll(k int) int {
	if k > max(h.space.Len/2, sharedCandidates) {
		return math.MaxInt
	}
	return k
}

func (h *single) begin(s *engine.Search) *refinement {
	r := engine.Scratch[refinement](s)
	r.probes = s.Probe().(*Probe).Fields(r.probes[:0])
	return r
}

// start prepares the search of the field for its k nearest.
func (h *single) start(s *engine.Search, inner *engine.Engine, k int) {
	r := engine.Scratch[refinement](s)
	r.reach = h.formula.Reach(s.Radius())
	goal := engine.Everything()
	if !h.formula.Loose { // the field's distances are the calls, and its neighbours the results
		goal = s.InnerGoal()
	}
	goal.K = k
	goal.Radius = r.reach
	if r.reach < 0 && !h.field.Space.NoTriangle {
		goal.K = 0
	}
	r.part = h.field.part
	s.Restrict(&goal, &r.part)
	s.StartInner(inner, &goal)
	inner.Add(&r.part, r.probes[0])
}

// finish deals with a round's candidates, and reports whether the search needs no more.
func (h *single) finish(s *engine.Search, inner *engine.Engine, k int) bool {
	r := engine.Scratch[refinement](s)
	hits := h.field.results(s, inner)
	taken := 0
	for taken < len(hits) && h.take(s, r, hits[taken]) {
		taken++
	}
	if h.formula.Loose {
		r.usual = max(r.usual-r.usual/growth, 2*taken, int(inner.Stats.Calls/callsPerCandidate))
	} else if !s.Absorb(inner) {
		return true
	}
	if len(hits) < k { // the field has no other item within reach
		if r.reach <= math.MaxFloat64 {
			h.scanRest(s, h.value(r, h.field.beyond(r.reach)))
		}
		return true
	}
	// Any other item is as far as the last and has a higher id, or lies beyond it. Neither may be wanted.
	last := hits[k-1]
	return !s.Wants(int(last.Item), h.value(r, last.Distance)) && h.value(r, h.field.beyond(last.Distance)) > s.Radius()
}

// take offers a candidate, and reports whether its bound was within the radius.
func (h *single) take(s *engine.Search, r *refinement, hit engine.Hit) bool {
	item, bound := int(hit.Item), h.value(r, hit.Distance)
	if bound > s.Radius() {
		return false
	}
	if s.Seen(item) || !s.Wants(item, bound) {
		return true
	}
	if h.formula.Loose {
		s.Scan(item)
	} else {
		s.Offer(item, bound)
	}
	return true
}

func (h *single) value(r *refinement, distance float64) float64 {
	r.distance[0] = distance
	return h.formula.Value(r.distance[:])
}

// Join uses the field's own join, if its distances settle the formula's.
// A loose bound leaves the pairs to searches, which can report a fault.
func (h *single) Join(radius float64) (tasks []iter.Seq[bnb.Pair]) {
	joiner, ok := h.field.hierarchy.(bnb.Joiner)
	reach := h.formula.Reach(radius)
	if !ok || h.formula.Loose || reach < 0 || h.formula.Value([]float64{h.field.beyond(reach)}) <= radius {
		return nil
	}
	for _, task := range joiner.Join(reach) {
		tasks = append(tasks, func(yield func(bnb.Pair) bool) {
			distance := make([]float64, 1)
			task(func(p bnb.Pair) bool {
				distance[0] = p.Distance
				p.Distance = h.formula.Value(distance)
				if p.A == p.B || p.Distance > radius {
					p = bnb.Pair{}
				}
				return yield(p)
			})
		})
	}
	return tasks
}
