package hashes

import (
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

const (
	blockSize  = 4096 // words that one call of the kernel reads; they fit the first-level cache
	longBucket = 1024 // a longer one may be full of copies, and is read in pieces
	chunkSize  = 64   // items that are measured or offered at once
)

type scratch struct {
	groups  [maxGroups]uint64 // of the query
	spans   []kernel.Span
	matches []kernel.Match
	tally   tally

	items     [chunkSize]int32
	distances [chunkSize]float64
}

// Expand runs stage n = (e·T + t)·G + g, which visits the buckets whose key t of
// group g differs from the query's in exactly e bits. An item at distance d is
// found by stage d, so n is a lower bound on all that the stages before it missed.
func (x *index) Expand(search *bnb.Search, n bnb.Node) {
	s := (*engine.Search)(search)
	stage := int(n)
	// The radius stays wide until k hashes have passed the query's filter.
	if n == bnb.Root && s.Radius() >= float64(32*x.words) && s.ScanIfSparse(24) {
		return
	}
	if s.Radius() >= float64(x.Stages) && (stage >= int(x.Patience) || !x.hopeful(s)) {
		s.Defer(float64(stage))
		return
	}
	w, tb := engine.Scratch[scratch](s), x.table(stage)
	if stage == tb.g {
		w.groups[tb.g] = x.group(s.Probe().(*probe).query, tb.g)
	}
	key, entry := tb.locate(w.groups[tb.g])
	if n == bnb.Root && x.crowded(s, tb.bucket(key)) {
		s.Defer(0)
		return
	}
	w.spans = w.spans[:0]
	for mask := range tb.masks() {
		w.spans = append(w.spans, tb.bucket(key^mask))
	}
	(&visit{x, s, w, tb, entry}).run(w.spans)
	s.Push(n+1, float64(n+1))
}

// crowded reports whether the radius is wide and the query's own bucket is full. The tables
// would then meet each of many results several times, which costs more than a scan of single words.
func (x *index) crowded(s *engine.Search, own kernel.Span) bool {
	wide := s.Radius() >= float64(x.Patience) && !x.hopeful(s)
	return wide && x.words == 1 && own.Len() > 2*(x.n>>x.KeyBits)
}

// A visit is one stage of a search.
type visit struct {
	*index
	s     *engine.Search
	w     *scratch
	tb    table
	entry uint64 // of the query
}

// run filters the buckets a few at a time, so that the radius can shrink.
func (v *visit) run(buckets []kernel.Span) {
	first, size := 0, 0
	for i, bucket := range buckets {
		if bucket.Len() > longBucket {
			v.filterLong(bucket)
			buckets[i] = kernel.Span{}
		}
		if size += buckets[i].Len() + kernel.BitsPadding; size > blockSize || i+1 == len(buckets) {
			v.filter(buckets[first:i+1], v.tableReach())
			first, size = i+1, 0
		}
	}
}

// filterLong filters a bucket in pieces. Its items ascend, so once the first of a piece would
// lose a tie, all would. That spares a search from measuring every copy of a hash.
func (v *visit) filterLong(rest kernel.Span) {
	for rest.Len() > 0 {
		piece := kernel.Span{From: rest.From, To: rest.From + int32(min(rest.Len(), longBucket))}
		reach := v.tableReach()
		if !v.s.Wants(int(v.tb.item(piece.From)), float64(reach)) {
			reach--
		}
		v.filter([]kernel.Span{piece}, reach)
		rest.From = piece.To
	}
}

// filter measures the new items of some spans whose entries allow them to be within reach.
func (v *visit) filter(spans []kernel.Span, reach int) {
	w := v.w
	w.matches = v.tb.near(w.matches, spans, v.entry, reach)
	for chunk := range slices.Chunk(w.matches, chunkSize) {
		if now := v.tableReach(); now < reach {
			chunk = closer(chunk, v.tb.limit(now))
		}
		for i, m := range chunk {
			w.items[i] = v.tb.item(m.Item)
		}
		v.s.ScanAll(v.s.Unseen(w.items[:len(chunk)]))
	}
}

// tableReach leaves out the distances that only a sweep will cover.
func (v *visit) tableReach() int { return min(v.reach(v.s.Radius()), int(v.Stages)-1) }

// hopeful reports whether a search may try the tables and then need a sweep after all.
func (x *index) hopeful(s *engine.Search) bool { return s.K() <= int(x.FewResults) }

// reach returns the greatest possible distance within a radius, or -1.
func (x *index) reach(radius float64) int {
	if radius < 0 {
		return -1
	}
	return int(min(radius, float64(64*x.words)))
}
