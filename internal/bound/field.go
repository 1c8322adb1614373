package bound

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
)

// A Field is one of the distances in a formula.
type Field struct {
	Space   *bnb.Space
	Builder bnb.Builder // nil if its metric suggests none
	Items   []int32     // the formula's number for each of the field's items, if it has only some. The others are infinitely far

	// Floor is what no distance is below: usually 0, or else [NoFloor].
	Floor float64
	// Verify, if not nil, tries so many pairs for a bound that exceeds its distance.
	Verify func(pairs int) error

	constant bool // every distance is Floor
}

// NoFloor is the floor of a field whose distances may be negative. Unlike -Inf, it can be added to anything.
const NoFloor = -math.MaxFloat64

// A Constant is the probe of a field whose items are all equally far.
type Constant float64

// Distance implements [bnb.Probe].
func (c Constant) Distance(int, float64) float64 { return float64(c) }

// Field returns the field in which some of a formula's items have this distance.
func (c Constant) Field(items []int32) Field {
	from := func(_ int, use func(bnb.Probe)) { use(c) }
	space := &bnb.Space{Len: len(items), NoTriangle: true, Proven: true, From: from}
	return Field{Space: space, Builder: drive.Linear{}, Items: items, Floor: float64(c), constant: true}
}

// Among returns the field for a formula of more items, in which its own formula's have these numbers.
func (f Field) Among(items []int32) Field {
	if f.Items == nil {
		f.Items = items
		return f
	}
	outer := make([]int32, len(f.Items))
	for i, item := range f.Items {
		outer[i] = items[item]
	}
	f.Items = outer
	return f
}

// item returns the formula's number for one of the field's items.
func (f *Field) item(own int) int {
	if f.Items == nil {
		return own
	}
	return int(f.Items[own])
}

// beyond returns the least distance of the field's that exceeds d.
func (f *Field) beyond(d float64) float64 {
	if f.Space.Integer {
		return math.Floor(d) + 1
	}
	return math.Nextafter(d, math.Inf(1))
}
