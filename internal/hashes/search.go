package hashes

import (
	"slices"

	"github.com/nearby-go/nearby/bnb"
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
func (x *index) Expand(s *bnb.Search, n bnb.Node) {
	stage := int(n)
	// The radius stays wide until k hashes have passed the query's filter.
	if n == bnb.Root && s.Radius() >= float64(32*x.words) && s.ScanIfSparse(1+x.n/24/s.K()) {
		return
	}
	if s.Radius() >= float64(x.Stages) && (stage >= int(x.Patience) || !x.hopeful(s)) {
		s.Defer(float64(stage))
		return
	}
	w, tb := bnb.Scratch[scratch](s), x.table(stage)
	if stage == tb.g {
		w.groups[tb.g] = x.group(s.Probe().(*probe).query, tb.g)
	}
	key, entry := tb.locate(w.groups[tb.g])
	// A wide radius in a crowded region has many results, and the tables would meet each
	// several times. That costs more than a scan of single words.
	own := tb.bucket(key)
	if crowded := int(own.To-own.From) > 2*(x.n>>x.KeyBits); crowded && n == bnb.Root && x.words == 1 &&
		s.Radius() >= float64(x.Patience) && !x.hopeful(s) {
		s.Defer(0)
		return
	}
	spans := w.spans[:0]
	for mask := range tb.masks() {
		spans = append(spans, tb.bucket(key^mask))
	}
	w.spans = spans
	(&visit{x, s, w, tb, entry}).run(spans)
	s.Push(n+1, float64(n+1))
}

// A visit is one stage of a search.
type visit struct {
	*index
	s     *bnb.Search
	w     *scratch
	tb    table
	entry uint64 // of the query
}

// run filters the buckets a few at a time, so that the radius can shrink.
func (v *visit) run(buckets []kernel.Span) {
	first, size := 0, 0
	for i := range buckets {
		b := &buckets[i]
		for long := b.To-b.From > longBucket; long && b.From < b.To; {
			piece, reach := kernel.Span{From: b.From, To: b.From + min(b.To-b.From, longBucket)}, v.tableReach()
			if !v.s.Wants(int(v.tb.item(b.From)), float64(reach)) {
				reach-- // they would all lose a tie, which spares a search from measuring every copy of a hash
			}
			v.filter([]kernel.Span{piece}, reach)
			b.From = piece.To
		}
		if size += int(b.To-b.From) + kernel.BitsPadding; size > blockSize || i+1 == len(buckets) {
			v.filter(buckets[first:i+1], v.tableReach())
			first, size = i+1, 0
		}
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
func (x *index) hopeful(s *bnb.Search) bool { return s.K() <= int(x.FewResults) }

// reach returns the greatest possible distance within a radius, or -1.
func (x *index) reach(radius float64) int {
	if radius < 0 {
		return -1
	}
	return int(min(radius, float64(64*x.words)))
}
