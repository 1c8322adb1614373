// Package bnb is the one branch-and-bound engine behind every index.
//
// A search structure is a [Hierarchy]: nodes that stand for sets of items, and
// a lower bound on the distance from a query to each set. The engine owns the
// rest: the order of the visits, the shrinking radius, ties, filters, deleted
// items, budgets and counters.
//
// The package knows nothing of the items' type. A [Builder] sees a [Space] of
// items numbered from 0, and its hierarchy sees a [Search] among them.
package bnb

import "iter"

// A Node names a set of items in a way that only its hierarchy understands.
type Node int64

const (
	// Root is the node that stands for all the items.
	Root Node = 0
	// Rest is the node that stands for what a hierarchy left with [Search.Defer].
	// It has no children.
	Rest Node = -1
)

// A Hierarchy gives lower bounds. It does not change once built, and many
// searches use it at once. If it has a String method, that describes it to users.
type Hierarchy interface {
	// Expand measures the node's pivots, scans its items and pushes its
	// children with their lower bounds. It may descend into a child itself.
	// Over one search, no item may be scanned or offered twice.
	Expand(s *Search, n Node)
}

// A Builder makes a hierarchy, repeatably. The space may be empty.
type Builder interface {
	Build(*Space) (Hierarchy, error)
}

// A Sweeper is a hierarchy whose last resort is a pass over its items, which
// the queries of a batch can share.
type Sweeper interface {
	Hierarchy
	// Sweep finishes the searches that called [Search.Defer].
	Sweep(tile []*Search)
}

// A Joiner is a hierarchy that finds the close pairs among its own items faster
// than a search from each would.
type Joiner interface {
	Hierarchy
	// Join returns short tasks that may run at the same time. Together they
	// yield each pair within the radius once, with A < B, and each in a
	// repeatable order. Join returns nil to leave a radius to the general loop.
	Join(radius float64) []iter.Seq[Pair]
}

// A Pair is two items and their distance.
type Pair struct {
	A, B     int
	Distance float64
}

// A Grapher is a hierarchy that finds its own items' nearest neighbours faster
// than a search from each would.
type Grapher interface {
	Hierarchy
	// Graph returns short tasks that may run at the same time. Together they yield
	// items, each at most once, with their k nearest other items in order. A hit's
	// ID is an item's number, and the hits are valid until the next yield.
	// The items that are left out, which may be all, go to the general loop.
	Graph(k int) []iter.Seq2[int, []Hit]
}

// A Flat hierarchy is nothing but numbers, so a saved index can cache it.
type Flat interface {
	Hierarchy
	// Layout names this arrangement of the numbers, such as "kd/1", and points
	// to the fields that hold them. The name must change with their meaning.
	// A field is a number of fixed size, an array or unpadded struct of such,
	// or a slice of any of these.
	Layout() (name string, fields []any)
}

// A Restorer is a builder whose hierarchies can be read from a saved index.
type Restorer interface {
	Builder
	// Blanks returns an unfilled hierarchy over the space for each layout that
	// Build can produce. Once its fields are filled, it is ready for searches.
	Blanks(*Space) []Flat
}
