// Package trees has the classic metric trees and the k-d tree. Pass one to
// index.New; its zero value has good defaults.
//
//	x, err := index.New(words, strs.Levenshtein{}, trees.BK{LeafSize: 2})
//
// All give the same answers, and differ in how many distances they measure.
//
//   - [Adaptive] is the best in general, and what nearby.New picks for a metric of your own.
//   - [VP], [MVP], [BK] and [PostOffice] divide the items into shells around a pivot.
//   - [GH], [Bisector] and [GNAT] give each item to its nearest pivot.
//   - [KD] needs coordinates, and is by far the fastest where they are few.
//   - [Linear] measures every item, and needs no axiom.
//
// The metric trees need only the axioms. If a build or a search meets a triangle
// that breaks them, it fails with an error that wraps [bnb.ErrNotMetric].
//
// # Tuning
//
// Each item keeps its distances to the pivots above it, and to some pivots that
// the whole tree shares. With those, a search rules out most items of a leaf
// without measuring them. Two fields tune this in every metric tree:
//
//   - LeafSize is the number of items above which a node is split. The default is
//     32, and 128 for Adaptive. Items that lie very close get smaller leaves.
//   - Pivots is the number of shared pivots. Each costs one call for each item
//     and each query, and two bytes an item. The default picks up to 64, for as long as
//     they save more calls than they cost. A negative number means none.
package trees
