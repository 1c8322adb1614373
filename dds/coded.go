package dds

import (
	"fmt"
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// leafSize is the number of items in one box.
const leafSize = 4 * kernel.Block

// coded scans one-byte codes of projected points. A projection bounds gaps
// from below, and by the triangle inequality
//
//	gap(q, x) ≥ gap(code(q), code(x)) - error(q) - error(x).
//
// The items lie in slots, in the order of a k-d tree over the leading dimensions,
// so a box around a leaf is a bound too. Gaps are in the projection's units.
type coded struct {
	points  bnb.Points
	coder   coder
	norm    float64     // of the codes
	term    kernel.Term // of the codes
	gapTerm kernel.Term // of the same norm, for plain coordinates
	plan
	projection

	items  []int32       // for each slot
	copies []int32       // for each item, the next that equals it, or 0; only the first has a slot
	boxes  []uint32      // for each leaf, as kernel.Near wants them
	leaves []int32       // each one's frame
	frames []float64     // a step and a centre for each frame; the first is shared
	codes  []byte        // block after block
	words  []kernel.Word // for each slot; under L2, again for each stage

	longest float64 // under L2, the greatest length of an item's code
}

// newCoded serves any Lp by the codes of the nearest norm that has a kernel.
func newCoded(points bnb.Points, threshold float64) *coded {
	c := &coded{points: points, plan: plan{threshold: threshold}}
	switch p := points.Norm(); {
	case p < 1.4:
		c.coder, c.norm, c.term, c.gapTerm = grid{}, 1, kernel.AbsoluteGap, kernel.AbsoluteGap
	case p < 6:
		c.coder, c.norm, c.term, c.gapTerm = scaled{}, 2, kernel.Product, kernel.SquaredGap
	default:
		c.coder, c.norm, c.term, c.gapTerm = grid{largest: true}, math.Inf(1), kernel.LargestGap, kernel.LargestGap
	}
	return c
}

func (c *coded) String() string { return c.describe(fmt.Sprintf("codes of %v", &c.projection)) }

// Layout implements [bnb.Flat].
func (c *coded) Layout() (string, []any) {
	return "dds-codes/3", []any{
		&c.stages, &c.threshold, &c.origin, &c.unit, &c.gain, &c.dims, &c.axes, &c.groups, &c.leads,
		&c.items, &c.copies, &c.boxes, &c.leaves, &c.frames, &c.codes, &c.words, &c.longest,
	}
}

// Expand leaves the work to Sweep, where even projecting is faster for many queries at once.
func (c *coded) Expand(search *bnb.Search, _ bnb.Node) {
	s := (*engine.Search)(search)
	if len(c.items) == 0 || math.IsInf(s.Radius(), 1) && s.ScanIfSparse(float64(len(c.items))/float64(s.K())/200) {
		return
	}
	s.Defer(s.Bound())
}

// slots counts those that fill up the last block too.
func (c *coded) slots() int { return roundUp(len(c.items), kernel.Block) }

// bytesAt returns the length of a code up to the end of a stage, as kernel.Sift wants it.
func (c *coded) bytesAt(stage int) int {
	if c.term == kernel.Product {
		return roundUp(c.dimsAt(stage), 4)
	}
	return roundUp(c.dimsAt(stage), 8)
}

// wordStages returns the stages that have words of their own. A grid's serve every stage.
func (c *coded) wordStages() []int32 {
	if c.term == kernel.Product {
		return c.stages
	}
	return c.stages[:1]
}

// wordsAt returns each slot's word for a stage.
func (c *coded) wordsAt(stage int) []kernel.Word {
	return c.words[min(stage, len(c.wordStages())-1)*c.slots():]
}

func (c *coded) frame(number int32) frame {
	f := c.frames[int(number)*(1+c.width()):]
	return frame{f[1:][:c.width()], f[0]}
}

// nextCopy returns the next item that equals this one, or -1.
func (c *coded) nextCopy(item int32) int32 {
	if len(c.copies) == 0 || c.copies[item] == 0 {
		return -1
	}
	return c.copies[item]
}
