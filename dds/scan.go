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

// leafSize is the number of items that are read under one prediction.
const leafSize = kernel.Blocks * kernel.Block

// A reader holds items in numbered slots, leafSize to a leaf, and rejects them by
// some of their dimensions. It speaks of gaps, which grow with the distance.
type reader interface {
	fmt.Stringer
	layout() (name string, fields []any)
	// fill takes in the items, and returns the number of dimensions that it can read.
	fill(*bnb.Space) int
	slots() int

	// begin prepares a query, and sets its key for each leaf.
	begin(*query)
	// limits returns the greatest gap, and leaf key, that is within the query's radius.
	limits(*query) (reach float64, last kernel.Key)
	// sift reads a leaf up to the end of a stage, and masks the survivors of each query.
	sift(leaf, stage int, tile []*query, sieves []kernel.Sieve)
	// finish reads the rest of a block that has survivors, and nominates those that
	// still do. It returns the number of items that it came back to, and how many
	// of these a longer first read would have spared.
	finish(q *query, block, stage int, survivors uint64, sieve *kernel.Sieve) (reread, failed int)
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

// seeds is the number of nearest leaves that a query reads by itself. They give
// it a tight radius for the sweep over the others.
const seeds = 8

func (h *scan) Expand(s *bnb.Search, _ bnb.Node) {
	if h.dims == 0 {
		return
	}
	q := bnb.Scratch[query](s)
	q.start(h, s)
	leaves := ceilDiv(h.reader.slots(), leafSize)
	var nearest [seeds]kernel.Key
	for i := range nearest {
		nearest[i] = kernel.NoKey
	}
	kernel.Merge(nearest[:], q.leaves, leaves)
	for _, key := range nearest {
		if key > q.last { // and so are all others
			q.settle()
			return
		}
		leaf := int(uint32(key))
		q.leaves[leaf], q.tile = kernel.NoKey, append(q.tile[:0], q)
		h.read(leaf, q.tile, q)
	}
	q.confirm(s.K())
	s.Defer(s.Bound())
}

// Sweep takes each leaf to all the queries that need it, while it is in the cache.
func (h *scan) Sweep(searches []*bnb.Search) {
	host := bnb.Scratch[query](searches[0])
	host.all = host.all[:0]
	for _, s := range searches {
		q := bnb.Scratch[query](s)
		q.refresh() // another part may have shrunk the radius
		host.all = append(host.all, q)
	}
	for leaf := range ceilDiv(h.reader.slots(), leafSize) {
		tile := host.tile[:0]
		for _, q := range host.all {
			if q.leaves[leaf] <= q.last {
				tile = append(tile, q)
			}
		}
		for host.tile = tile; len(tile) > 0; {
			n := min(len(tile), kernel.Tile)
			h.read(leaf, tile[:n], host)
			tile = tile[n:]
		}
	}
	for _, q := range host.all {
		q.settle()
	}
	clear(host.all)
	clear(host.tile[:cap(host.tile)])
}

// read is one step of the paper's loop, for a leaf's items and a few queries: it
// reads the predicted dimensions, then the rest where those did not reject, and
// moves the prediction. The host lends its predictor and its memory.
func (h *scan) read(leaf int, tile []*query, host *query) {
	stage, sieves := host.predictor.stage(), host.sieves[:len(tile)]
	predicted, items := host.predictor.end(stage), min(h.reader.slots()-leaf*leafSize, leafSize)
	h.reader.sift(leaf, stage, tile, sieves)
	failures := 0
	for i, q := range tile {
		q.stats.Dimensions += int64(items * predicted)
		masks := &sieves[i].Masks
		if masks[0]|masks[1]|masks[2]|masks[3] == 0 {
			continue
		}
		for block := range ceilDiv(items, kernel.Block) {
			if survivors := masks[block] & lowBits(items-block*kernel.Block); survivors != 0 {
				reread, failed := h.reader.finish(q, leaf*kernel.Blocks+block, stage, survivors, &sieves[i])
				q.stats.Dimensions += int64(reread * (int(h.dims) - predicted))
				failures += failed
			}
		}
		if len(q.candidates) >= q.due {
			q.confirm(q.search.K())
		}
	}
	host.predictor.record(items*len(tile), failures)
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

// lowBits returns a mask of the first n items of a block.
func lowBits(n int) uint64 { return math.MaxUint64 >> max(kernel.Block-n, 0) }

// eachBit yields the places of a mask's ones.
func eachBit(mask uint64) func(func(int) bool) {
	return func(yield func(int) bool) {
		for ; mask != 0 && yield(bits.TrailingZeros64(mask)); mask &= mask - 1 {
		}
	}
}
