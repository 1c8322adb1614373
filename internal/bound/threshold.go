package bound

import (
	"math"
	"slices"
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
)

// A threshold is the hierarchy of a formula with several fields, after Fagin's
// threshold algorithm. Each field proposes the items within a radius of its own.
// Any other item lies beyond all those radii, so the search ends once the formula
// of the radii exceeds the k-th distance.
//
// The build gives each field some rungs, which are radii with their costs. A field's
// height is how many of them a search has passed, and a stage is a height for each field.
type threshold struct{ composite }

func newThreshold(sp *bnb.Space, fields []indexed) *threshold {
	return &threshold{composite{sp, sp.Data.(*Formula), fields}}
}

func (t *threshold) String() string {
	var names []string
	for i := range t.fields {
		if f := &t.fields[i]; !f.constant {
			names = append(names, drive.Describe(f.hierarchy))
		}
	}
	return "fields (" + strings.Join(names, "; ") + ")"
}

const (
	// A search for the k nearest does not know its radius, so it tries cheap stages
	// first: up to firstAllowance, and then allowanceGrowth times as dear at each turn.
	firstAllowance  = 4 * searchCost
	allowanceGrowth = 4
	// scanShare is the share of a scan's cost up to which a search hopes for a
	// shorter radius, while no stage reaches the present one.
	scanShare = 1.0 / 8
	// rejectCost is what a candidate that a filter rejects costs, in calls of the filter.
	rejectCost = 64
	// maxPlans bounds the plans that a search remembers, one for each set of missing fields.
	maxPlans = 256
)

// A progress is how far one search has come.
type progress struct {
	planner
	plans   map[string][]stage
	key     []byte
	reached []int // the heights so far
	target  []int
	inner   []engine.Engine // one for each field, as each keeps its structure's scratch memory
	items   []int32
	spent   float64 // by the rungs' estimates
}

func (t *threshold) Expand(search *bnb.Search, _ bnb.Node) {
	s := (*engine.Search)(search)
	c := engine.Scratch[progress](s)
	stages := c.begin(t, s)
	if len(stages) == 0 {
		c.spent = scanCost * float64(t.space.Len)
		s.ScanEvery()
		return
	}
	if math.IsInf(s.Radius(), 1) && s.ScanIfSparse(rejectCost) {
		return
	}
	allowance := float64(firstAllowance)
	if s.K() >= t.space.Len {
		allowance = math.Inf(1)
	}
	for c.bound(c.reached) <= s.Radius() && c.setTarget(stages, allowance, s.Radius()) {
		if field := c.cheapest(); field >= 0 {
			c.raise(s, field)
		} else if allowance <= math.MaxFloat64 && allowance < stages[len(stages)-1].cost {
			allowance *= allowanceGrowth
		} else {
			break
		}
	}
	bound := c.bound(c.reached)
	if bound < s.Radius() {
		c.spent += scanCost * float64(t.space.Len)
	}
	t.scanRest(s, bound)
}

// begin returns the plan for the fields that the query has.
func (c *progress) begin(t *threshold, s *engine.Search) []stage {
	if c.threshold != t || len(c.plans) > maxPlans {
		n := len(t.fields)
		*c = progress{planner: planner{threshold: t}, plans: map[string][]stage{}, reached: make([]int, n), inner: make([]engine.Engine, n)}
	}
	clear(c.reached)
	c.spent = 0
	c.probes = s.Probe().(*Probe).Fields(c.probes[:0])
	c.key = c.key[:0]
	for _, probe := range c.probes {
		c.key = append(c.key, 0)
		if probe != nil {
			c.key[len(c.key)-1] = 1
		}
	}
	stages, ok := c.plans[string(c.key)]
	if !ok {
		stages = c.plan()
		c.plans[string(c.key)] = stages
	}
	return stages
}

// setTarget picks the stage that would end the search, if that is not much
// dearer than the allowance, and else the last that the allowance covers.
// It reports false if a scan is the better way on.
func (c *progress) setTarget(stages []stage, allowance, radius float64) bool {
	enough := slices.IndexFunc(stages, func(st stage) bool { return st.bound > radius })
	chosen := enough
	if enough < 0 || stages[enough].cost > 2*allowance {
		hopeless := enough < 0 && stages[len(stages)-1].bound < radius
		if enough < 0 && math.IsInf(allowance, 1) || hopeless && allowance > scanShare*scanCost*float64(c.space.Len) {
			return false
		}
		for chosen = len(stages) - 1; chosen > 0 && stages[chosen].cost > allowance; {
			chosen--
		}
	}
	c.target = c.target[:0]
	for field, height := range stages[chosen].heights {
		c.target = append(c.target, max(height, c.reached[field]))
	}
	if chosen == enough {
		c.trim(c.target, c.reached, radius)
	}
	return true
}

// cheapest returns the field that is cheapest to raise to its target, or -1. What
// that one finds may shorten the radius, and so spare a dearer one.
func (c *progress) cheapest() int {
	best, bestCost := -1, math.Inf(1)
	for field, height := range c.target {
		if cost := c.fieldCost(field, height); height > c.reached[field] && cost < bestCost {
			best, bestCost = field, cost
		}
	}
	return best
}

// raise scans the items that a field proposes at its target.
func (c *progress) raise(s *engine.Search, field int) {
	f, height := &c.fields[field], c.target[field]
	goal := engine.Everything()
	goal.Radius = f.rungs[height-1].Radius
	inner := &c.inner[field]
	s.StartInner(inner, &goal)
	inner.Add(&f.part, c.probes[field])
	if inner.Run() {
		engine.Sweep(inner)
	}
	c.items = c.items[:0]
	for _, hit := range f.results(s, inner) {
		c.items = append(c.items, int32(f.item(hit.ID)))
	}
	s.ScanAll(s.Unseen(c.items))
	c.reached[field] = height
	c.spent += c.fieldCost(field, height)
}
