package hashes

import (
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

const (
	// chunkSize is the number of items that are measured or offered before the radius is read again.
	chunkSize = 64
	// rejectCost is the price of an item that fails a query's filter, in calls of the
	// filter: the kernel must first report it, which takes it off its fast path.
	rejectCost = 24
	// listedRejectCost is the same under a list of ids, whose loop measures a hash in far less time than the engine expects.
	listedRejectCost = 16 * rejectCost
	// crowding is how many times fuller than average a crowded bucket is.
	crowding = 2
)

type scratch struct {
	groups  [maxGroups]uint64 // of the query
	spans   []kernel.Span
	matches []kernel.Match
	tally   tally
	keys    []int32 // of the next stage

	items     [chunkSize]int32
	distances [chunkSize]float64
}

func rejectCostFor(s *engine.Search) float64 {
	if s.Among() != nil {
		return listedRejectCost
	}
	return rejectCost
}

// Expand runs stage n = (e·T + t)·G + g, which visits the buckets whose key t of
// group g differs from the query's in exactly e bits. An item at distance d is
// found by stage d, so n is a lower bound on all that the stages before it missed.
func (x *index) Expand(search *bnb.Search, n bnb.Node) {
	s := (*engine.Search)(search)
	stage := int(n)
	// The radius stays wide until k hashes have passed the query's filter.
	if n == bnb.Root && s.Radius() >= x.typicalDistance() && s.ScanIfSparse(rejectCostFor(s)) {
		return
	}
	if !x.tablesServe(s, stage) {
		s.Defer(float64(stage))
		return
	}
	v := visit{index: x, s: s, w: engine.Scratch[scratch](s), tb: x.table(stage)}
	if n == bnb.Root {
		for g := range int(x.Groups) {
			v.w.groups[g] = x.group(s.Probe().(*probe).query, g)
		}
	}
	key, entry := v.tb.locate(v.w.groups[v.tb.g])
	if n == bnb.Root && x.crowded(s, v.tb.bucket(key)) {
		s.Defer(0)
		return
	}
	if x.Groups > 1 && float64(stage+1) <= s.Radius() && x.tablesServe(s, stage+1) {
		x.prefetchStage(v.w, stage+1)
	}
	v.run(key, entry)
	s.Push(n+1, float64(n+1))
}

// prefetchStage asks for where the buckets of a stage start. The tables of one group keep those cached anyway.
func (x *index) prefetchStage(w *scratch, stage int) {
	tb := x.table(stage)
	key, _ := tb.locate(w.groups[tb.g])
	w.keys = w.keys[:0]
	for mask := range tb.masks() {
		w.keys = append(w.keys, int32(key^mask))
	}
	kernel.PrefetchRows(tb.starts, 1, w.keys)
}

// typicalDistance is the distance between unrelated hashes.
func (x *index) typicalDistance() float64 { return float64(x.bits() / 2) }

// tablesServe reports whether to run a stage, or leave the rest to a sweep.
func (x *index) tablesServe(s *engine.Search, stage int) bool {
	return x.Groups > 0 && s.Radius() < float64(x.Stages) || stage < int(x.Patience) && x.wantsFew(s)
}

// wantsFew reports whether a search may try the tables and then need a sweep after all.
func (x *index) wantsFew(s *engine.Search) bool { return s.K() <= int(x.FewResults) }

// crowded reports whether the radius is wide and the query's own bucket is full. The tables
// would then meet each of many results several times, which costs more than a scan of single words.
func (x *index) crowded(s *engine.Search, own kernel.Span) bool {
	wide := s.Radius() >= float64(x.Patience) && !x.wantsFew(s)
	return wide && x.words == 1 && own.Len() > crowding*(x.n>>x.KeyBits)
}

// A visit is one stage of a search.
type visit struct {
	*index
	s  *engine.Search
	w  *scratch
	tb table
}

// run filters the buckets around the query's key, a block at a time, so that the radius can shrink.
func (v *visit) run(key int, entry uint64) {
	spans := v.w.spans[:0]
	for mask := range v.tb.masks() {
		spans = appendBucket(spans, v.tb.bucket(key^mask))
	}
	v.w.spans = spans
	for len(spans) > 0 {
		var block []kernel.Span
		block, spans = cutBlock(spans)
		v.filter(block, entry)
		if len(spans) > 0 && v.s.Stopped() {
			return
		}
	}
}

// filter measures the new items of some spans whose entries allow them to be within the radius.
func (v *visit) filter(spans []kernel.Span, entry uint64) {
	w, radius := v.w, v.radius()
	w.matches = v.tb.near(w.matches, spans, entry, radius)
	for chunk := range slices.Chunk(w.matches, chunkSize) {
		if now := v.radius(); now < radius {
			chunk = within(chunk, v.tb.limit(now))
		}
		for i, m := range chunk {
			w.items[i] = v.tb.item(m.Item)
		}
		v.s.ScanAll(v.s.Unseen(w.items[:len(chunk)]))
	}
}

// radius is the search's, less the distances that only a sweep will cover.
func (v *visit) radius() int { return min(v.wholeRadius(v.s.Radius()), int(v.Stages)-1) }

// wholeRadius returns the greatest possible distance within a radius, or -1.
func (x *index) wholeRadius(radius float64) int {
	if radius < 0 {
		return -1
	}
	return int(min(radius, float64(x.bits())))
}
