package bnb

import "github.com/nearby-go/nearby/internal/engine"

// A Search is one query's way through one hierarchy. It skips the items that are
// deleted or filtered out, and ends the query when its budget or its context does.
type Search engine.Search

func (s *Search) engine() *engine.Search { return (*engine.Search)(s) }

// Push schedules a node whose items are all at least bound away.
func (s *Search) Push(n Node, bound float64) { s.engine().Push(n, bound) }

// Scan measures an item, and keeps it if it is a result.
func (s *Search) Scan(item int) { s.engine().Scan(item) }

// ScanEvery scans all the items of the space.
func (s *Search) ScanEvery() { s.engine().ScanEvery() }

// Measure returns the distance to an item, such as a pivot, without offering it.
func (s *Search) Measure(item int) float64 { return s.engine().Measure(item) }

// Offer keeps an item if it is a result. The distance is the metric's own, to the bit.
func (s *Search) Offer(item int, distance float64) { s.engine().Offer(item, distance) }

// Radius returns the distance beyond which nothing is wanted any more. It never
// grows, and may be infinite. Prune only on a strictly greater bound: an item at
// exactly this distance may still win a tie. Once the query has ended, it is -Inf.
func (s *Search) Radius() float64 { return s.engine().Radius() }

// Wants reports whether an item that is at least bound away could be a result.
// It also rules out an item that could at best tie, and would lose on its id.
func (s *Search) Wants(item int, bound float64) bool { return s.engine().Wants(item, bound) }

// Bound returns the lower bound of the node that is being expanded.
// For the root it is -Inf.
func (s *Search) Bound() float64 { return s.engine().Bound() }

// Seen reports whether it was called for this item before in this search.
// It serves a hierarchy that can reach an item in several ways.
func (s *Search) Seen(item int) bool { return s.engine().Seen(item) }

// Probe returns the prepared query, as the metric's store made it.
func (s *Search) Probe() Probe { return s.engine().Probe() }

// Fail ends the query with an error.
func (s *Search) Fail(err error) { s.engine().Fail(err) }

// Scratch returns working memory that belongs to a search. It starts as the
// zero value and is handed on, as it was left, to later searches of the same hierarchy.
func Scratch[S any](s *Search) *S { return engine.Scratch[S](s.engine()) }
