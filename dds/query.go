package dds

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A query is one search's way through the codes.
type query struct {
	// A batch comes back to each query for each run, so what a run needs lies together.
	*coded
	search      *engine.Search
	filtered    bool
	cancellable bool
	ranked      bool         // the candidates have bounds
	inLeaves    bool         // and slots, whose items take a wait for memory to look up
	priming     bool         // see [sweep.prime]
	primed      []int32      // the items that priming has measured, ascending
	candidates  []kernel.Key // see shortlist.go
	due         int          // the number of candidates at which to narrow them
	dimensions  int64        // of the leaves, read so far

	keys       []kernel.Key // a bound above each leaf's number; NoKey once it was a seed
	beyond     kernel.Key   // the keys from this on are out of reach
	overBudget kernel.Key   // and from this on, out of the budget

	sieve  kernel.Sieve
	later  []kernel.Test // for the stages after the sieve's, as far as they were needed
	aimed  aim
	framed [2]int32 // the numbers of the frames of the two codes
	own    [2]code  // in the shared frame, and in the latest other

	// The search's radius and its limit, as gaps. The first is less in an approximate
	// search, where it spares reading. What has been read anyway is held against the second.
	reach, limit float64

	probe          bnb.PointProbe
	centred, image []float64
	length         float64 // of the centred point
	gaps           gaps    // of the survivors that are being nominated
	chosen         []int32 // the candidates that are being measured
	mask           mask
	bins           bins
}

// An aim is what a sieve is set for.
type aim struct{ frame, stage int32 }

// newQuery returns a query whose image is yet to be projected.
func (c *coded) newQuery(s *engine.Search) *query {
	q := engine.Scratch[query](s)
	if q.coded == nil {
		q.coded = c
		q.centred = make([]float64, len(c.origin))
		q.image = newRows(1, c.width())[0]
		q.own = [2]code{c.newCode(), c.newCode()}
		q.keys = make([]kernel.Key, roundUp(len(c.leaves), kernel.Group))
	}
	q.search = s
	q.probe = s.Probe().(bnb.PointProbe)
	q.filtered = s.Filtered()
	q.cancellable = s.Context().Done() != nil
	q.inLeaves = false
	q.dimensions = 0
	q.primed = q.primed[:0]
	q.length = c.centre(q.centred, q.probe.Point())
	q.reach, q.limit = farthest, farthest
	q.overBudget = kernel.NoKey
	q.framed = [2]int32{-1, -1}
	q.candidates = q.candidates[:0]
	q.due = q.round()
	q.ranked = s.K() < len(c.items)
	return q
}

// boxesAtOnce is the most groups of boxes in one call of the kernel: two megabytes.
const boxesAtOnce = 1024

// boundLeaves measures the boxes. A leaf takes longer to read than an item to
// measure, so a budget of n calls is also one of the n nearest leaves.
func (q *query) boundLeaves() {
	lead := q.lead(q.image)
	leaves := len(q.leaves)
	for group, groups := 0, ceil.Div(leaves, kernel.Group); group < groups; group += boxesAtOnce {
		first := group * kernel.Group
		n := min(boxesAtOnce, groups-group)
		kernel.Near(q.gapTerm, kernel.Boxes, lead[:], q.boxes[group*boxGroup:], n, math.MaxFloat32, uint32(first), q.keys[first:])
	}
	for i := leaves; i < len(q.keys); i++ {
		q.keys[i] = kernel.NoKey
	}
	if budget := q.search.Budget(); budget < int64(leaves) {
		keys := append(q.candidates, q.keys[:leaves]...)
		kernel.Select(keys, int(budget))
		q.overBudget = keys[budget]
		q.candidates = keys[:0]
	}
	q.refresh()
}

// nearestIn returns the least key in a group of leaves.
func (q *query) nearestIn(group int) kernel.Key {
	k := (*[runLeaves]kernel.Key)(q.keys[group*runLeaves:])
	return min(k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7])
}

// unwanted returns the key from which on leaves are not to be read.
func (q *query) unwanted() kernel.Key { return min(q.beyond, q.overBudget) }

// refresh catches up with the search's radius.
func (q *query) refresh() {
	q.limit = min(q.limit, q.gapOf(q.search.Limit()))
	q.reach = min(q.reach, q.gapOf(q.search.Radius()), q.limit)
	q.aimed.frame = -1 // the sieve is out of date
	if q.reach < 0 {
		q.beyond = 0
		return
	}
	// The sum for a box takes a few operations in each dimension, from a rounded point.
	const operations = 8 * leadDims
	sum := (q.reach + q.slack(q.length) + 2*single*q.size(q.length)) * (1 + operations*single)
	if q.gapTerm == kernel.SquaredGap {
		sum *= sum
	}
	q.beyond = kernel.NewKey(float32(sum), math.MaxUint32)
}

// gapOf returns a gap that no item within a radius exceeds, or -1 if none is that near.
func (q *query) gapOf(radius float64) float64 {
	reach := q.probe.Reach(radius)
	if reach < 0 || math.IsInf(radius, -1) {
		return -1
	}
	return reach * q.unit * q.gain
}

// codeIn returns the query's code in a frame.
func (q *query) codeIn(frame int32) *code {
	i := min(frame, 1)
	if q.framed[i] != frame {
		q.framed[i] = frame
		q.encode(&q.own[i], q.image, q.slack(q.length), q.frame(frame))
	}
	return &q.own[i]
}

// firstSieve returns the query's sieve for a frame and a predicted stage.
func (q *query) firstSieve(frame int32, stage int) *kernel.Sieve {
	wanted := aim{frame, int32(stage)}
	if q.aimed == wanted {
		return &q.sieve
	}
	code := q.codeIn(frame)
	q.aimed = wanted
	reach := q.reach
	if stage == q.last() {
		reach = q.limit
	}
	q.sieve = kernel.Sieve{Codes: code.bytes, Test: q.coder.test(code, 0, q.dimsAt(stage), reach)}
	q.later = q.later[:0]
	return &q.sieve
}

// laterTest returns the test for a stage after that of the first sieve. They are asked for in order.
func (q *query) laterTest(stage int) kernel.Test {
	step := stage - int(q.aimed.stage) - 1
	if step == len(q.later) {
		q.later = append(q.later, q.coder.test(q.codeIn(q.aimed.frame), q.dimsAt(stage-1), q.dimsAt(stage), q.limit))
	}
	return q.later[step]
}
