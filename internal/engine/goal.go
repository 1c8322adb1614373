package engine

import "math"

// A Goal says what a query wants: the K nearest admitted items within Radius.
type Goal struct {
	K          int
	Radius     float64
	Where      func(id int) bool // nil admits all
	Among      *IDSet            // if not nil, Where passes no other ids
	AmongAlone bool              // and Where passes all of those
	DepthFirst bool
	Epsilon    float64 // prune as if the radius were smaller by a factor of 1+Epsilon
	Budget     int64   // the most distances to measure
	Miss       float64 // the share of the true results that may be left out, on average
	Usual      *Usual  // if not nil, Epsilon holds only for such results
	FromItem   bool    // the query is an item, whose finding itself adds nothing to the recall
	Count      bool    // count the results without keeping them
}

// Everything returns the goal with no limit, from which all others start.
func Everything() Goal {
	return Goal{K: math.MaxInt, Radius: math.Inf(1), Budget: math.MaxInt64}
}

// AddWhere has the goal admit only the ids that also pass a filter, unless that is nil.
func (g *Goal) AddWhere(filter func(id int) bool) {
	if earlier := g.Where; earlier == nil {
		g.Where = filter
	} else if filter != nil {
		g.Where = func(id int) bool { return earlier(id) && filter(id) }
		g.AmongAlone = false
	}
}

// AddAmong has the goal admit only the ids that are also in a set.
func (g *Goal) AddAmong(ids *IDSet) {
	g.Among = ids
	g.AmongAlone = g.Where == nil
	g.AddWhere(ids.Has)
}

// Exact reports whether the goal asks for no approximation. Miss only allows one.
func (g *Goal) Exact() bool { return g.Epsilon == 0 && g.Budget == math.MaxInt64 }

// Stats counts the work of a query. It converts to bnb.Stats.
type Stats struct {
	Calls      int64
	Nodes      int64
	Dimensions int64
}
