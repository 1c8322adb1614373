package bnb

import "iter"

// A Grapher is a hierarchy that finds its own items' nearest neighbours faster
// than a search from each would.
type Grapher interface {
	Hierarchy
	// Graph returns short tasks that may run at the same time. Together they yield
	// items, each at most once, with their k nearest other items in order. A hit's
	// ID is an item's number, and the hits are valid until the next yield.
	// The items that are left out, which may be all, go to the general loop.
	Graph(sp *Space, k int) []iter.Seq2[int, []Hit]
}
