// Package nearby finds the items closest to a query, exactly, for any type and
// any distance.
//
// [New] picks a structure that suits the metric and the data, and returns an
// [index.Index] to search, update and save. Packages vector, strs and sets have
// ready-made metrics, and package metric makes one of any function.
package nearby

import (
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/bound"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
)

// New indexes the items under a metric. It neither changes nor keeps the slice.
// The index's Structure method tells what New chose; to choose yourself, call [index.New].
func New[T any](items []T, m metric.Metric[T]) (*index.Index[T], error) {
	return index.New(items, m, Auto(m))
}

// Auto returns the builder that [New] uses for a metric.
func Auto[T any](m metric.Metric[T]) bnb.Builder {
	if m == nil {
		return nil
	}
	t := metric.TraitsOf(m)
	_, ofFields := t.Builder.(bound.Builder)
	switch {
	case ofFields:
		return bound.Builder{Tree: trees.Adaptive{}}
	case t.Builder != nil:
		return t.Builder
	case t.NoTriangle:
		return trees.Linear{}
	default:
		return trees.Adaptive{}
	}
}
