// Package hooks lets the module's own packages, such as join, reach into an
// index without adding to the methods that users see.
package hooks

import (
	"context"
	"iter"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
)

// Index is the inside of an index.
type Index interface {
	// RebuildInline has each later write make the rebuilds that it calls for, so that a test repeats.
	RebuildInline()

	// Slack is [bnb.Space.Slack] for the whole index.
	Slack(total float64) float64

	// SelfJoin returns the tasks of the [bnb.Joiner] that holds most of the items, if
	// there is one for this radius. They yield ids, with A == B for no pair. They know
	// nothing of the items in rest, which ascend.
	SelfJoin(radius float64) (tasks []iter.Seq[bnb.Pair], rest []int)

	// SelfGraph returns the tasks of a [bnb.Grapher] that holds exactly the items, if
	// there is one and the goal is just the k nearest. An item's number is its place in order of id.
	SelfGraph(goal engine.Goal) []iter.Seq2[int, []bnb.Hit]

	// Copies yields the ids, ascending, of the items that the index knows to be equal.
	// Each list is valid until the next.
	Copies() iter.Seq[[]int]

	// Subset is the index's own, but returns as soon as the context ends. The
	// build then winds down in the background. It returns an *index.Index[T].
	Subset(ctx context.Context, ids []int) (any, error)
}

// Package index sets these.
var (
	// Of returns the inside of an *index.Index[T].
	Of func(index any) Index
	// Goal returns what an *index.Query asks for, to be read or changed.
	Goal func(query any) *engine.Goal
)
