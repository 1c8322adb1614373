// Package bnb is what the author of a search structure or a metric needs from the
// branch-and-bound engine behind every index.
//
// A structure is a [Hierarchy]: nodes that stand for sets of items, and a lower
// bound on the distance from a query to each set. The engine owns the rest: the
// order of the visits, the shrinking radius, ties, copies, filters, deleted items,
// budgets and counters.
//
// The package knows nothing of the items' type. A [Builder] sees a [Space] of
// items numbered from 0, and its hierarchy sees a [Search] among them. Those four
// are all that a tree needs. It may add saving ([Flat], [Restorer]) and joins of its
// own ([Joiner], [Grapher]).
//
// A metric with storage of its own measures through a [Probe]. If it also has
// coordinates ([Points]) or is a sum ([Terms]), the k-d tree or DDS can search it.
package bnb

import (
	"iter"

	"github.com/nearby-go/nearby/internal/engine"
)

// A Node is an int64 that names a set of items, in a way that only its hierarchy understands.
type Node = engine.Node

// Root is the node that stands for all the items. It is 0.
const Root Node = engine.Root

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

// A Joiner is a hierarchy that finds the close pairs among its own items faster
// than a search from each would.
type Joiner interface {
	Hierarchy
	// Join returns short tasks that may run at the same time. Together they
	// yield each pair within the radius once, with A < B, and each in a
	// repeatable order. A task that finds nothing for a millisecond yields the zero
	// Pair, so that it can be cancelled. Join returns nil to leave a radius to the general loop.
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
//
// If it also has the method Validate() error, that is called on a loaded
// hierarchy before any other. It should fail unless the numbers, which anyone may
// have written, are safe to search: no index out of range and no endless loop.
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
