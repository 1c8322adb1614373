package hashes

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

const (
	blockSize  = 4096 // words that one call of the kernel reads; they fit the first-level cache
	spanCount  = 64   // buckets that it reads
	longBucket = 1024 // a longer one may be full of copies, and is read in pieces
)

type scratch struct {
	groups [maxGroups]uint64 // of the query
	spans  []kernel.Span
	found  []int32
	tally  tally

	distances [64]float64 // of the items to offer
}

// Expand runs stage n = (e·T + t)·G + g, which visits the buckets whose key t of
// group g differs from the query's in exactly e bits. An item at distance d is
// found by stage d, so n is a lower bound on all that the stages before it missed.
func (x *index) Expand(s *bnb.Search, n bnb.Node) {
	stage := int(n)
	if s.Radius() < 0 { // an earlier part has ended the query
		return
	}
	// The radius stays wide until k hashes have passed the query's filter.
	if n == bnb.Root && s.Radius() >= float64(4*x.store.size) && s.ScanIfSparse(1+x.store.n/24/s.K()) {
		return
	}
	if s.Radius() >= float64(x.Stages) && (stage >= int(x.Patience) || !x.hopeful(s)) {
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
	s.Push(n+1, float64(n+1))
}

// visit scans the buckets in w.spans, a few at a time so that the radius can shrink.
func (x *index) visit(s *bnb.Search, w *scratch, tb *table) {
	first, size := 0, 0
	for i := range w.spans {
		span := &w.spans[i]
		for long := span.To-span.From > longBucket; long && span.From < span.To; {
			piece := []kernel.Span{{From: span.From, To: span.From + min(span.To-span.From, longBucket)}}
			x.filter(s, w, tb, piece, x.reachFrom(s, int(tb.items[span.From])))
			span.From = piece[0].To
		}
		if size += int(span.To - span.From); size > blockSize || i+1-first == spanCount || i+1 == len(w.spans) {
			x.filter(s, w, tb, w.spans[first:i+1], x.tableReach(s))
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
	once := !x.hopeful(s) && groups == 1 // no sweep or other group will meet these items
	distances := &w.distances
	for found := range slices.Chunk(w.found, len(distances)) {
		n, reach := 0, x.tableReach(s)
		for _, at := range found {
			differ := tb.groups[at] ^ query
			d := bits.OnesCount64(differ)
			if found[n], distances[n] = at, float64(d); d*groups+tb.g > reach {
				continue
			}
			if x.owner(differ) == tb.t {
				n++
			}
		}
		found, n = found[:n], 0
		for i, at := range found {
			if found[n], distances[n] = tb.items[at], distances[i]; once || !s.Seen(int(found[n])) {
				n++
			}
		}
		kernel.PrefetchRows(x.store.rows, 8*x.store.words, found[:n]) // to measure them, or to return them
		if x.store.words > 1 {                                        // or else the group is the whole hash
			for i, item := range found[:n] {
				distances[i] = float64(p.distance(int(item)))
			}
		}
		s.OfferAll(found[:n], distances[:n])
	}
}

// hopeful reports whether a search may try the tables and then need a sweep after all.
func (x *index) hopeful(s *bnb.Search) bool { return s.K() <= int(x.FewResults) }

// reach returns the greatest possible distance within a radius, or -1.
func (x *index) reach(radius float64) int {
	if radius < 0 {
		return -1
	}
	return int(min(radius, float64(8*x.store.size)))
}

// tableReach leaves out the distances that only a sweep will cover.
func (x *index) tableReach(s *bnb.Search) int { return min(x.reach(s.Radius()), int(x.Stages)-1) }

// reachFrom is tableReach for an item and those after it, which may
// all lose a tie. That spares a search from measuring every copy of a hash.
func (x *index) reachFrom(s *bnb.Search, item int) int {
	reach := x.tableReach(s)
	if !s.Wants(item, float64(reach)) {
		reach--
	}
	return reach
}

// masks yields the numbers of so many bits that have so many ones.
func masks(width, ones int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask := uint(1)<<ones - 1; mask < 1<<width && yield(int(mask)) && mask != 0; {
			carried := mask + mask&-mask
			mask = carried | (mask^carried)>>2>>bits.TrailingZeros(mask)
		}
	}
}
