package bnb

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nearby-go/nearby/internal/engine"
)

// A Probe measures from one query to the items of a space. A hierarchy that
// belongs to one metric asserts the probe's type to reach the prepared query.
type Probe interface {
	// Distance returns the distance to an item. If that exceeds limit, it may
	// stop early and return any finite value above limit.
	Distance(item int, limit float64) float64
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

	// Spill, if not nil, gives zeroed and aligned memory on disk, for the large arrays
	// of an index that is built straight into a file.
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
	sp.From(from, func(p Probe) { engine.Distances(p, to, out) })
	for i, item := range to {
		if !sp.valid(out[i]) {
			return &ItemError{[]int{from, int(item)}, fmt.Errorf("their distance is %w", engine.Invalid(out[i]))}
		}
	}
	return nil
}

func (sp *Space) valid(d float64) bool { return engine.Valid(d, sp.NoTriangle) }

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
