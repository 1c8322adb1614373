package dds

import (
	"errors"
	"fmt"
	"math"

	"github.com/nearby-go/nearby/bnb"
)

// Scan builds the scan, for a metric whose storage is [bnb.Points] or [bnb.Terms].
// A query's [bnb.Stats].Dimensions counts the coordinates that the scan read, as
// codes or in full.
type Scan struct {
	// Threshold is the share of predictions that should succeed, up to 1. A higher
	// one reads more dimensions at first, and so comes back to fewer items.
	// At zero, each query keeps it where those two costs balance.
	Threshold float64
}

// Build implements [bnb.Builder].
func (b Scan) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	if !(b.Threshold >= 0 && b.Threshold <= 1) {
		return nil, fmt.Errorf("the prediction threshold is %v, but must be from 0 to 1", b.Threshold)
	}
	h := b.blank(sp)
	if h == nil {
		return nil, errors.New("DDS needs a distance that decomposes over dimensions, such as those of package vector")
	}
	if sp.Len > 0 {
		h.dims = int32(h.reader.fill(sp))
	}
	return h, nil
}

// Blanks implements [bnb.Restorer].
func (b Scan) Blanks(sp *bnb.Space) []bnb.Flat {
	if h := b.blank(sp); h != nil {
		return []bnb.Flat{h}
	}
	return nil
}

func (b Scan) blank(sp *bnb.Space) *scan {
	switch data := sp.Data.(type) {
	case bnb.Points:
		return &scan{reader: newCoded(data), threshold: b.Threshold}
	case bnb.Terms:
		return &scan{reader: plain(sp.Len), threshold: b.Threshold}
	}
	return nil
}

// A reader holds items in numbered slots, leafSize to a leaf, and rejects them by
// some of their dimensions.
type reader interface {
	fmt.Stringer
	layout() (name string, fields []any)
	// fill takes in the items, and returns the number of dimensions that it can read.
	fill(*bnb.Space) int
	slots() int
	// alike returns how many of n leaves, from the first on, can be read together.
	alike(first, n int) int
	// failureCost returns what a failure costs in a sweep of so many queries,
	// where reading all dimensions at first costs 1.
	failureCost(queries int) float64

	// begin prepares a query, and gives it a key for each leaf.
	begin(*query)
	// read reads a run up to the predicted stage, and the rest of what survives.
	// It returns the number of items that the prediction failed for.
	read(r *run, tile []*query) (failures int)
	// end hands the query's last survivors to its search.
	end(*query)
}

// A scan is a hierarchy of one node, whose leaves it visits itself.
type scan struct {
	reader    reader
	dims      int32 // the reader's; 0 without items
	threshold float64
}

// Expand leaves the work to Sweep, where even projecting is faster for many queries in a row.
func (h *scan) Expand(s *bnb.Search, _ bnb.Node) {
	if h.dims == 0 || math.IsInf(s.Radius(), 1) && s.ScanIfSparse(200) {
		return
	}
	s.Defer(s.Bound())
}

func (h *scan) String() string {
	if h.threshold == 0 {
		return fmt.Sprintf("DDS over %v", h.reader)
	}
	return fmt.Sprintf("DDS over %v, threshold %v", h.reader, h.threshold)
}

// Layout implements [bnb.Flat].
func (h *scan) Layout() (string, []any) {
	name, fields := h.reader.layout()
	return name, append(fields, &h.dims, &h.threshold)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
