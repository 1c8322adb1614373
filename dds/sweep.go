package dds

import "slices"
import "github.com/nearby-go/nearby/internal/kernel"

// A sweep is one pass over the leaves, for some queries that share a prediction.
type sweep struct {
	*scan
	predictor
	queries, tile []*query // the tile is those that need the leaf

	needy       []*query
	needs       []uint64 // for each query, a bit for each leaf of a run
	leaf, items int      // the first leaf that is being read, and the size of all
	stage       int      // the prediction for it
	failures    int

	sieves      []*kernel.Sieve
	first, rest [kernel.Tile]kernel.Sifted
}

// seeds is the number of nearest leaves that a query reads by itself.
var seeds = 4.0

func (w *sweep) seed(q *query) {
	var nearest [8]kernel.Key
	for i := range nearest {
		nearest[i] = kernel.NoKey
	}
	kernel.Merge(nearest[:], q.leaves, w.leaves())
	for _, key := range nearest[:int(seeds)] {
		if key <= q.last {
			w.tile = append(w.tile[:0], q)
			w.read(int(uint32(key)), 1)
			q.leaves[uint32(key)] = kernel.NoKey
		}
	}
	q.confirm(q.search.K())
}

var runK, chunkK = 8.0, 16.0

// visit takes n leaves to the queries that need them, and returns n. Leaves that most
// of those need are read together, since short codes take less time to read than to set up.
func (w *sweep) visit(first, n int) int {
	const ones = 0x01010101_01010101
	var counts uint64 // a byte for each leaf, from at most 255 queries
	w.needy, w.needs = w.needy[:0], w.needs[:0]
	for _, q := range w.queries {
		var needs uint64
		for i, key := range q.leaves[first:][:n] {
			needs |= (q.last - key) >> 63 << (8 * i & 63)
		}
		if needs ^= ones >> (64 - 8*n); needs != 0 {
			if len(w.needy) < 255 {
				counts += needs
			}
			w.needy, w.needs = append(w.needy, q), append(w.needs, needs)
		}
	}
	popular := func(i int) bool { return 3*int(uint8(counts>>(8*i))) >= 2*len(w.needy) }
	for from, to := 0, 1; from < n && len(w.needy) > 0; from, to = to, to+1 {
		for to < n && popular(from) && popular(to) {
			to++
		}
		tile, run := w.tile[:0], uint64(ones)>>(64-8*(to-from))<<(8*from)
		for i, q := range w.needy {
			if w.needs[i]&run != 0 {
				tile = append(tile, q)
			}
		}
		if w.tile = tile; len(tile) > 0 {
			w.read(first+from, to-from)
		}
	}
	return n
}

// read is one step of the paper's loop, for some leaves and the tile: it reads the
// predicted dimensions, then the rest where those did not reject, and moves the prediction.
func (w *sweep) read(leaf, n int) {
	w.leaf, w.items = leaf, min(w.reader.slots()-leaf*leafSize, n*leafSize)
	for tile := range slices.Chunk(w.tile, int(chunkK)) {
		w.stage, w.failures = w.predict(), 0
		w.reader.sift(w, tile)
		read := int64(w.items * w.end(w.stage))
		for _, q := range tile {
			q.dimensions += read
		}
		w.record(w.items*len(tile), w.failures)
	}
}

// revisit comes back to the items that the predicted dimensions did not reject.
func (w *sweep) revisit(q *query, passed *kernel.Sifted) {
	for block := range eachBit(passed.Blocks) {
		survivors := passed.Masks[block] & lowBits(w.items-block*kernel.Block)
		if survivors != 0 && q.leaves[w.leaf+block/leafBlocks] <= q.last { // a run may hold a seed
			w.failures += w.reader.finish(w, q, w.leaf*leafSize+block*kernel.Block, survivors, &passed.Sums[block])
		}
	}
	if len(q.candidates) >= q.due {
		q.confirm(q.search.K())
	}
}

// release lets go of the other searches, which the sweep's host may outlive.
func (w *sweep) release() {
	clear(w.queries)
	clear(w.needy[:cap(w.needy)])
	clear(w.tile[:cap(w.tile)])
	clear(w.sieves[:cap(w.sieves)])
	w.queries = w.queries[:0]
}
