// Package trees has the classic metric trees, each as a partition and the lower
// bound that follows from it. Pass one to index.New; its zero value has good defaults.
//
// [VP], [BK], [MVP], [PostOffice] and [Adaptive] divide items into shells around
// a pivot. [GH], [Bisector] and [GNAT] give each item to its nearest pivot.
// All of them need only the metric's axioms. [KD] needs coordinates, and
// [Linear] nothing at all.
//
// # The pivot filter
//
// A metric tree forgets no distance that its build measured. Each item keeps its
// distances to the pivots above it, and to some pivots that the whole tree shares.
// With those, a search rules out most items of a leaf without measuring them.
// Two fields tune this in every metric tree:
//
//   - LeafSize is the number of items above which a node is split. The default
//     is 32, and 128 for Adaptive. Items too close for the filter get smaller leaves.
//   - Pivots is the number of shared pivots. Each costs one call for each item
//     and each query, and two bytes an item. The default picks up to 64, for as long as
//     they save more calls than they cost. A negative number means none.
package trees
