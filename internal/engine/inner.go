package engine

import (
	"context"
	"math"
	"slices"
)

// A hierarchy may search others, each in an inner engine.

// Context returns the query's context.
func (s *Search) Context() context.Context {
	if s.engine.ctx == nil {
		return context.Background()
	}
	return s.engine.ctx
}

// StartInner is [Engine.Start] for a search that this one makes, with parts of its own probe.
func (s *Search) StartInner(inner *Engine, goal *Goal) {
	inner.Start(s.Context(), goal)
	inner.isInner = true
}

// InnerGoal returns a goal for a search whose calls count as this one's: it has
// what is left of the budget, and may miss as much.
func (s *Search) InnerGoal() Goal {
	e, goal := s.engine, Everything()
	goal.Miss = e.goal.Miss
	goal.FromItem = e.goal.FromItem
	if e.budget < math.MaxInt64 {
		goal.Budget = s.Budget()
	}
	return goal
}

// Absorb counts the work of such a search. If that ran out of budget, it reports false.
func (s *Search) Absorb(inner *Engine) bool {
	e := s.engine
	e.Stats.Calls += inner.Stats.Calls
	e.Stats.Nodes += inner.Stats.Nodes
	e.Stats.Dimensions += inner.Stats.Dimensions
	e.Exact = e.Exact && inner.Exact
	return inner.Exact || !inner.stopped()
}

// Restrict has an inner search, of a part with the same items as this one's, admit the same.
// Its hits' Item and its errors still give items. The part serves this search alone.
func (s *Search) Restrict(goal *Goal, part *Part) {
	if s.lent == nil {
		s.lent = newLoan(s, part.Blame)
	}
	outer := &s.engine.goal
	part.Blame = s.lent.blame
	part.IDs, part.Dead = nil, nil
	switch {
	case s.part.Copies == nil:
		part.IDs, part.Dead = s.part.IDs, s.part.Dead
		goal.Where, goal.Among = outer.Where, outer.Among
		goal.AmongAlone = outer.AmongAlone
	case s.HasWhere():
		goal.Where = s.lent.admits
	case s.Filtered():
		part.Dead = s.lent.rejects
	}
}

// A loan has the functions that Restrict gives out, so that it allocates them only once.
type loan struct {
	admits, rejects func(item int) bool
	blame           func(ids []int, err error) error
}

func newLoan(s *Search, blame func([]int, error) error) *loan {
	blameItems := func(ids []int, err error) error {
		for i := 0; i < len(ids) && s.part.Copies == nil && s.part.IDs != nil; i++ {
			ids[i], _ = slices.BinarySearch(s.part.IDs, ids[i])
		}
		return blame(ids, err)
	}
	return &loan{admits: s.Admits, rejects: func(item int) bool { return !s.Admits(item) }, blame: blameItems}
}
