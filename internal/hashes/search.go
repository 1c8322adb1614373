package hashes

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// Costs are in words of a plain scan.
var (
	BucketCost = 150.0 // to find a bucket
	EntryCost  = 6.0   // for each item in an average bucket; queries fall where buckets are fuller
	Gamble     = 0.25  // the share of a scan to spend in the hope that the radius shrinks
)

const (
	blockSize = 4096 // words that one call of the kernel reads; they fit the first-level cache
	spanCount = 64   // buckets that it reads
)

type scratch struct {
	groups [maxGroups]uint64 // of the query
	spans  []kernel.Span
	found  []int32
	tally  tally
}

// Expand runs stage n = (e·T + t)·G + g, which visits the buckets whose key t of
// group g differs from the query's in exactly e bits. An item at distance d is
// found by stage d, so n is a lower bound on all that the stages before it missed.
func (x *index) Expand(s *bnb.Search, n bnb.Node) {
	stage := int(n)
	if !x.finishes(stage, x.reach(s.Radius())) && !x.promising(s, stage) {
		s.Defer(float64(stage))
		return
	}
	w := bnb.Scratch[scratch](s)
	tb, flips := x.tableOf(stage), stage/int(x.Groups*x.Tables)
	if stage == tb.g {
		w.groups[tb.g] = x.group(s.Probe().(*Probe).query, tb.g)
	}
	key, spans := x.key(w.groups[tb.g], tb.t), w.spans[:0]
	for mask := range masks(int(x.KeyBits), flips) {
		spans = append(spans, tb.bucket(key^mask))
	}
	w.spans = spans
	x.visit(s, w, &tb)
	if stage < 8*x.store.size {
		s.Push(bnb.Node(stage+1), float64(stage+1))
	}
}

// visit scans the buckets in w.spans, a few at a time so that the radius can shrink.
func (x *index) visit(s *bnb.Search, w *scratch, tb *table) {
	first, size := 0, 0
	for i := range w.spans {
		span := &w.spans[i]
		for ; span.To-span.From > blockSize; span.From += blockSize {
			block := []kernel.Span{{From: span.From, To: span.From + blockSize}}
			x.filter(s, w, tb, block, x.reachFrom(s, int(tb.items[span.From])))
		}
		if size += int(span.To - span.From); size > blockSize || i+1-first == spanCount || i+1 == len(w.spans) {
			x.filter(s, w, tb, w.spans[first:i+1], x.reach(s.Radius()))
			first, size = i+1, 0
		}
	}
}

// filter offers the items of some spans that have d_g·G + g ≤ reach. It works in
// passes, so that the cache misses of many items overlap.
func (x *index) filter(s *bnb.Search, w *scratch, tb *table, spans []kernel.Span, reach int) {
	if reach < tb.g {
		return
	}
	p, groups, query := s.Probe().(*Probe), int(x.Groups), w.groups[tb.g]
	w.found = kernel.NearBits(w.found[:0], tb.groups, 0, spans, w.groups[tb.g:][:1], (reach-tb.g)/groups)
	kernel.PrefetchRows(tb.items, 1, w.found)
	once := x.fixed(s) && groups == 1 // no sweep or other group will meet these items
	var distances [64]int
	for found := range slices.Chunk(w.found, len(distances)) {
		owned, reach := 0, x.reach(s.Radius())
		for _, at := range found {
			differ := tb.groups[at] ^ query
			d := bits.OnesCount64(differ)
			if found[owned], distances[owned] = at, d; d*groups+tb.g > reach {
				continue
			}
			if x.owner(differ) == tb.t {
				owned++
			}
		}
		for i, at := range found[:owned] {
			found[i] = tb.items[at]
		}
		kernel.PrefetchRows(x.store.rows, 8*x.store.words, found[:owned])
		for i, item := range found[:owned] {
			if x.store.words > 1 { // or else the group is the whole hash
				distances[i] = p.distance(int(item))
			}
			if distances[i] <= reach && (once || !s.Seen(int(item))) {
				s.Offer(int(item), float64(distances[i]))
			}
		}
	}
}

// fixed reports whether a search wants all the items within its radius.
// Such a search uses either the tables or a sweep, and never both.
func (x *index) fixed(s *bnb.Search) bool { return s.K() >= x.store.n }

// reach returns the greatest possible distance within a radius, or -1.
func (x *index) reach(radius float64) int {
	if radius < 0 {
		return -1
	}
	return int(min(radius, float64(8*x.store.size)))
}

// reachFrom is the search's reach for an item and those after it, which may
// all lose a tie. That spares a search from measuring every copy of a hash.
func (x *index) reachFrom(s *bnb.Search, item int) int {
	reach := x.reach(s.Radius())
	if !s.Wants(item, float64(reach)) {
		reach--
	}
	return reach
}

// finishes reports whether the stages from one up to the reach cost less than a
// scan. Once true, it stays so for the rest of a search.
func (x *index) finishes(stage, reach int) bool {
	return x.Groups > 0 && x.cost(reach+1)-x.cost(stage) < x.scanCost
}

// promising reports whether a stage is worth the hope that the radius shrinks.
// The tables seldom hold more than a thousandth of the items near a query.
func (x *index) promising(s *bnb.Search, stage int) bool {
	return x.Groups > 0 && !x.fixed(s) && float64(s.K()) < x.scanCost/4096 && x.cost(stage+1) < Gamble*x.scanCost
}

// cost estimates the work of the first so many stages.
func (x *index) cost(stages int) float64 {
	tables, keyBits := int(x.Groups*x.Tables), int(x.KeyBits)
	buckets, choices := 0.0, 1.0
	for flips := 0; stages > 0 && flips <= keyBits; flips++ {
		buckets += choices * float64(min(stages, tables))
		stages, choices = stages-tables, choices*float64(keyBits-flips)/float64(flips+1)
	}
	return buckets * (BucketCost + EntryCost*float64(x.store.n>>keyBits))
}

// masks yields the numbers of so many bits that have so many ones.
func masks(width, ones int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask := uint(1)<<ones - 1; ones <= width && mask < 1<<width && yield(int(mask)) && mask != 0; {
			carried := mask + mask&-mask
			mask = carried | (mask^carried)>>2>>bits.TrailingZeros(mask)
		}
	}
}
