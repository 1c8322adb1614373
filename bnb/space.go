package bnb

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Probe measures from one query to the items of a space. A hierarchy that
// belongs to one metric asserts the probe's type to reach the prepared query.
type Probe interface {
	// Distance returns the distance to an item. If that exceeds limit, it may
	// stop early and return any finite value above limit.
	Distance(item int, limit float64) float64
}

// A BulkProbe measures several items at once, so that it waits for memory only once.
type BulkProbe interface {
	Probe
	// Distances sets out[i] to the distance to items[i].
	Distances(items []int32, out []float64)
}

// A LoopProbe runs the loop of a scan itself, which spares a call for each item.
type LoopProbe interface {
	Probe
	// NextWithin returns the first item from one up to another whose distance is
	// within the radius or is not finite, with that distance; or else end.
	NextWithin(radius float64, item, end int) (int, float64)
}

// An ItemProbe can aim at an item of its space without preparing it again.
type ItemProbe interface {
	Probe
	AimAt(item int)
}

// Distances sets out[i] to a probe's distance to items[i], in bulk where it can.
func Distances(p Probe, items []int32, out []float64) {
	if bulk, ok := p.(BulkProbe); ok {
		bulk.Distances(items, out)
		return
	}
	for i, item := range items {
		out[i] = p.Distance(int(item), math.Inf(1))
	}
}

// A Space is a list of items under a distance, as a [Builder] sees it.
// It is safe for concurrent use.
type Space struct {
	Len int // items are numbered from 0 to Len-1; Len fits an int32

	// What the metric promises; see metric.Traits.
	Integer, FourPoint, NoTriangle, Proven bool

	// Noise is what absolute rounding errors may add to one side of a triangle.
	Noise float64

	// Data is the metric's packed storage, if it has any, such as [Points].
	Data any

	// Spill, if not nil, gives [Make] zeroed and aligned memory outside the heap.
	Spill func(bytes int) []byte

	// From lends use a probe that is aimed at an item.
	From func(item int, use func(Probe))

	rounding
}

// Rounding is the relative error that a distance may have. It leaves room for
// a function that sums in float32.
const Rounding = 0x1p-17

// Slack returns what rounding may add to a sum or difference of distances whose
// magnitudes add up to total. A lower bound must be lowered by this much.
func (sp *Space) Slack(total float64) float64 {
	return total*Rounding + sp.Noise
}

// Distances sets out[i] to the distance between the items from and to[i].
func (sp *Space) Distances(from int, to []int32, out []float64) error {
	sp.From(from, func(p Probe) { Distances(p, to, out) })
	for i, item := range to {
		if !sp.valid(out[i]) {
			return &ItemError{[]int{from, int(item)}, fmt.Errorf("their distance is %w", invalid(out[i]))}
		}
	}
	return nil
}

func (sp *Space) valid(d float64) bool {
	return d-d == 0 && (d >= 0 || sp.NoTriangle)
}

func invalid(d float64) error {
	if d-d == 0 {
		return fmt.Errorf("%v, but a metric is never negative", d)
	}
	return fmt.Errorf("%v, not a finite number", d)
}

// An ItemError blames one item, or a few together. Builders and metrics give
// item numbers, which an index turns into ids before a user sees them.
type ItemError struct {
	Items []int
	Err   error
}

func (e *ItemError) Error() string {
	names := make([]string, len(e.Items))
	for i, item := range e.Items {
		names[i] = strconv.Itoa(item)
	}
	if len(names) == 1 {
		return fmt.Sprintf("item %s: %v", names[0], e.Err)
	}
	return fmt.Sprintf("items %s: %v", strings.Join(names, ", "), e.Err)
}

func (e *ItemError) Unwrap() error { return e.Err }
