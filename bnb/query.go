package bnb

import "github.com/nearby-go/nearby/internal/engine"

// A Strategy is the order in which nodes are visited. It never changes an exact
// answer. The k-d tree and DDS have an order of their own, and ignore it.
type Strategy int

const (
	// BestFirst takes the node with the lowest bound of all, and so visits the fewest.
	BestFirst Strategy = iota
	// DepthFirst finishes one child after another, nearest first, and so needs the least memory.
	DepthFirst
)

// A Hit is a result without its item. It has the fields ID int and Distance float64.
type Hit = engine.Hit

// Stats counts the work of a query.
type Stats struct {
	Calls      int64 // distances measured; under metric.Bounded, only the costly ones
	Nodes      int64 // nodes expanded
	Dimensions int64 // coordinates read by a scan that reads items in part
}
