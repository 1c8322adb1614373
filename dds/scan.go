package dds

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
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
		return &scan{reader: newCoded(data), width: data.Dim(), threshold: b.Threshold}
	case bnb.Terms:
		return &scan{reader: &plain{items: sp.Len}, width: data.Terms(), threshold: b.Threshold}
	}
	return nil
}

// A leaf is some blocks with one box, and a run is the most leaves that are read under one prediction.
const (
	leafBlocks = 4
	leafSize   = leafBlocks * kernel.Block
	runLeaves  = kernel.Blocks / leafBlocks
)

// A reader holds items in numbered slots, leafSize to a leaf, and rejects them by
// some of their dimensions. It speaks of gaps, which grow with the distance.
type reader interface {
	fmt.Stringer
	layout() (name string, fields []any)
	// fill takes in the items, and returns the number of dimensions that it can read.
	fill(*bnb.Space) int
	slots() int
	// alike returns how many of n leaves, from the first on, can be sifted together.
	alike(first, n int) int
	// failureCost returns what a failure costs, where reading all dimensions at first costs 1.
	failureCost(queries int) float64

	// begin prepares a query, and sets its key for each leaf.
	begin(*query)
	// limits returns the greatest gap, and leaf key, that is within the query's radius.
	limits(*query) (reach float64, last kernel.Key)
	// sift reads a leaf up to the predicted stage, and calls [sweep.revisit] for each query with survivors.
	sift(w *sweep, tile []*query)
	// finish reads the rest of a block that has survivors, and nominates those that
	// still do. It returns the number of items that a longer first read would have spared that.
	finish(w *sweep, q *query, first int, survivors uint64, sums *[kernel.Block]int32) (failures int)
	// measure hands the items in some slots to the search.
	measure(q *query, candidates []kernel.Key)
}

// A scan is a hierarchy of one node, whose leaves it visits itself.
type scan struct {
	reader    reader
	width     int   // the items' dimensions
	dims      int32 // the reader's
	threshold float64
}

// Expand leaves all to the sweep, where even projecting is faster for many queries in a row.
func (h *scan) Expand(s *bnb.Search, _ bnb.Node) {
	if h.dims > 0 && !(math.IsInf(s.Radius(), 1) && s.ScanIfSparse(200)) {
		s.Defer(s.Bound())
	}
}

// Sweep gives each query a tight radius from its nearest leaves. Then it takes
// each leaf to all the queries that still need it, while it is in the cache.
func (h *scan) Sweep(searches []*bnb.Search) {
	w := bnb.Scratch[query](searches[0]).host(h)
	for _, s := range searches {
		q := bnb.Scratch[query](s)
		q.start(h, s)
		w.queries = append(w.queries, q)
	}
	for _, q := range w.queries {
		w.predictor = newPredictor(int(h.dims), h.threshold, h.reader.failureCost(1))
		w.seed(q)
	}
	w.predictor.failureCost = h.reader.failureCost(len(searches))
	for leaf := 0; leaf < h.leaves(); {
		leaf += w.visit(leaf, h.reader.alike(leaf, min(h.leaves()-leaf, int(runK))))
	}
	for _, q := range w.queries {
		q.settle()
	}
	w.release()
}

func (h *scan) leaves() int { return ceilDiv(h.reader.slots(), leafSize) }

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

// lowBits returns a mask of the first n items of a block.
func lowBits(n int) uint64 { return math.MaxUint64 >> max(kernel.Block-n, 0) }

// eachBit yields the places of a mask's ones.
func eachBit(mask uint64) func(func(int) bool) {
	return func(yield func(int) bool) {
		for ; mask != 0 && yield(bits.TrailingZeros64(mask)); mask &= mask - 1 {
		}
	}
}
