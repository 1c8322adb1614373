package dds

import "github.com/nearby-go/nearby/internal/kernel"

// A sweep is one pass over the leaves, for some queries that share a prediction.
type sweep struct {
	*scan
	predictor
	queries, tile []*query // the tile is those that need the leaf

	leaf, items int // the leaf that is being read, and its size
	stage       int // the prediction for it
	failures    int

	sieves      []*kernel.Sieve
	first, rest [kernel.Tile]kernel.Sifted
}

// seeds is the number of nearest leaves that a query reads by itself.
var seeds = 8.0

func (w *sweep) seed(q *query) {
	var nearest [32]kernel.Key
	for i := range nearest {
		nearest[i] = kernel.NoKey
	}
	kernel.Merge(nearest[:(int(seeds)+7)&^7], q.leaves, w.leaves())
	for _, key := range nearest[:int(seeds)] {
		if key <= q.last {
			q.leaves[uint32(key)], w.tile = kernel.NoKey, append(w.tile[:0], q)
			w.read(int(uint32(key)))
		}
	}
	q.confirm(q.search.K())
}

// read is one step of the paper's loop, for a leaf and the tile: it reads the
// predicted dimensions, then the rest where those did not reject, and moves the prediction.
func (w *sweep) read(leaf int) {
	w.leaf, w.items = leaf, min(w.reader.slots()-leaf*leafSize, leafSize)
	w.stage, w.failures = w.predict(), 0
	w.reader.sift(w, w.tile)
	read := int64(w.items * w.end(w.stage))
	for _, q := range w.tile {
		q.dimensions += read
	}
	w.record(w.items*len(w.tile), w.failures)
}

// revisit comes back to the items that the predicted dimensions did not reject.
func (w *sweep) revisit(q *query, passed *kernel.Sifted) {
	for block := range ceilDiv(w.items, kernel.Block) {
		if survivors := passed.Masks[block] & lowBits(w.items-block*kernel.Block); survivors != 0 {
			w.failures += w.reader.finish(w, q, block, survivors, passed.Sums[block*kernel.Block:])
		}
	}
	if len(q.candidates) >= q.due {
		q.confirm(q.search.K())
	}
}

// release lets go of the other searches, which the sweep's host may outlive.
func (w *sweep) release() {
	clear(w.queries)
	clear(w.tile[:cap(w.tile)])
	clear(w.sieves[:cap(w.sieves)])
	w.queries = w.queries[:0]
}
