package dds

import (
	"math/bits"

	"github.com/nearby-go/nearby/internal/kernel"
)

// A reading takes a run of leaves through the stages, for up to runQueries queries.
type reading struct {
	from, to  int // slots
	stage     kernel.Stage
	sieves    [runQueries]kernel.Sieve
	survivors []kernel.Survivors
}

// The costs of a failure, in dimensions of a prediction. Within a factor of two of these, the time hardly changes.
const (
	// failureSlowdown is for each further dimension, which is read for a few items and one query.
	failureSlowdown = 3
	// An unforeseen branch and more tests count for more from sharingQueries on, where a prediction no longer waits for memory.
	loneOverhead, sharedOverhead = 150, 700
	sharingQueries               = 4
)

// failureAmong returns the cost of a failure in a sweep of so many queries.
// It seldom goes on for more dimensions than were predicted.
func failureAmong(queries int) failure {
	if queries < sharingQueries {
		return func(read, rest float64) float64 { return failureSlowdown*min(read, rest) + loneOverhead }
	}
	return func(read, rest float64) float64 { return failureSlowdown*min(read, rest) + sharedOverhead }
}

// read reads n leaves up to a predicted stage, and goes on where that does not reject. It
// returns the number of pairs of a query and an item, and of those that had to go on.
func (w *sweep) read(leaf, n, predicted int, readers []int32) (pairs, failures int) {
	r := &w.reading
	r.from = leaf * leafSize
	r.to = min((leaf+n)*leafSize, w.slots())
	frame := w.leaves[leaf]
	w.sift(frame, predicted, readers)
	pairs = (r.to - r.from) * len(readers)
	if predicted < w.last() {
		failures = len(r.survivors) * kernel.SiftLanes()
	}
	dimensions := int64(pairs) * int64(w.dimsAt(predicted))
	for stage := predicted + 1; stage <= w.last() && len(r.survivors) > 0; stage++ {
		dimensions += int64(len(r.survivors)*kernel.SiftLanes()) * int64(w.dimsAt(stage)-w.dimsAt(stage-1))
		w.resift(stage, readers)
	}
	for i := range r.survivors {
		s := &r.survivors[i]
		q := w.queries[readers[s.Sieve]]
		if slot := r.from + int(s.First); q.keys[slot/leafSize] < q.unwanted() {
			q.nominate(q.codeIn(frame), slot, s, r.stage.Words[s.First:])
		}
	}
	dimensions /= int64(len(readers))
	for _, number := range readers {
		q := w.queries[number]
		q.dimensions += dimensions
		if len(q.candidates) >= q.due {
			q.narrow()
		} else if q.cancellable && q.search.Stopped() {
			q.refresh() // after which it wants no leaf
		}
	}
	return pairs, failures
}

// sift finds the survivors of the predicted stage.
func (w *sweep) sift(frame int32, stage int, readers []int32) {
	r := &w.reading
	for i, number := range readers {
		r.sieves[i] = *w.queries[number].firstSieve(frame, stage)
	}
	r.stage.Width = w.bytesAt(w.last())
	r.stage.Codes = w.codes[r.from*r.stage.Width:]
	r.stage.Words = w.wordsAt(stage)[r.from:r.to]
	r.stage.From, r.stage.To = 0, w.bytesAt(stage)
	r.survivors = kernel.Sift(r.survivors[:0], w.term, &r.stage, r.sieves[:len(readers)])
	r.survivors = w.mask.keep(r.survivors, r.from)
}

// resift takes the survivors through the next stage.
func (w *sweep) resift(stage int, readers []int32) {
	r := &w.reading
	var failed uint32 // a bit for each reader
	for i := range r.survivors {
		failed |= 1 << (r.survivors[i].Sieve % runQueries)
	}
	for ; failed != 0; failed &= failed - 1 {
		i := bits.TrailingZeros32(failed)
		r.sieves[i].Test = w.queries[readers[i]].laterTest(stage)
	}
	r.stage.Words = w.wordsAt(stage)[r.from:r.to]
	r.stage.From, r.stage.To = r.stage.To, w.bytesAt(stage)
	r.survivors = kernel.Resift(r.survivors, w.term, &r.stage, r.sieves[:len(readers)])
	r.survivors = w.mask.keep(r.survivors, r.from)
}
