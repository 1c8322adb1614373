package dds

import (
	"fmt"
	"math"
	"sync"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// leafSize is the number of items in one box. A box then takes a hundredth of the
// time of its codes, or less.
const leafSize = 4 * kernel.Block

// coded scans one-byte codes of projected points. A projection bounds gaps
// from below, and by the triangle inequality
//
//	gap(q, x) ≥ gap(code(q), code(x)) - error(q) - error(x).
//
// The items lie in slots, in the order of a k-d tree over the leading dimensions,
// so a box around a leaf is a bound too. Gaps are in the projection's units.
type coded struct {
	points bnb.Points
	n      int // the number of items
	scheme
	plan
	projection
	cells

	items  []int32       // for each slot
	boxes  []uint32      // for each leaf, as kernel.Near wants them
	leaves []int32       // each one's frame
	frames []float64     // a step and a centre for each frame; the first is shared
	codes  []byte        // block after block
	words  []kernel.Word // for each slot; under L2, again for each stage

	longest float64 // under L2, the greatest length of an item's code

	slotOf func() []int32 // only a [mask] needs it
}

func newCoded(points bnb.Points, n int, threshold float64) *coded {
	c := &coded{points: points, n: n, scheme: schemeFor(points.Norm()), plan: plan{threshold: threshold}}
	c.slotOf = sync.OnceValue(c.findSlots)
	return c
}

// A scheme is a kind of code, for one norm.
type scheme struct {
	coder   coder
	norm    float64
	term    kernel.Term // for codes
	gapTerm kernel.Term // for plain coordinates
}

// schemeFor serves any Lp by the norm that has a kernel and bounds it most tightly.
func schemeFor(p float64) scheme {
	const endOfL1, endOfL2 = 1.4, 6
	switch {
	case p < endOfL1:
		return scheme{grid{}, 1, kernel.AbsoluteGap, kernel.AbsoluteGap}
	case p < endOfL2:
		return scheme{scaled{}, 2, kernel.Product, kernel.SquaredGap}
	default:
		return scheme{grid{largest: true}, math.Inf(1), kernel.LargestGap, kernel.LargestGap}
	}
}

func (c *coded) String() string {
	data := fmt.Sprintf("codes of %v", &c.projection)
	if len(c.flips) > 0 {
		data += fmt.Sprintf(", and signs in %d cells", len(c.starts)-1)
	}
	return c.describe(data)
}

// Layout implements [bnb.Flat].
func (c *coded) Layout() (string, []any) {
	return "dds-codes/9", []any{
		&c.stages, &c.threshold, &c.origin, &c.unit, &c.gain, &c.dims, &c.axes, &c.groups, &c.leads,
		&c.items, &c.boxes, &c.leaves, &c.frames, &c.codes, &c.words, &c.longest,
		&c.flips, &c.centres, &c.sizes, &c.starts, &c.signs, &c.promise,
	}
}

// Expand leaves the work to Sweep, where nearly every step is faster for many queries at once.
func (c *coded) Expand(search *bnb.Search, _ bnb.Node) {
	s := (*engine.Search)(search)
	if len(c.items) == 0 {
		return
	}
	if s.HasWhere() && math.IsInf(s.Radius(), 1) && c.loops(s) {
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

// addFrame returns the frame's number.
func (c *coded) addFrame(f frame) int32 {
	c.frames = append(c.frames, f.step)
	c.frames = append(c.frames, f.centre...)
	return int32(len(c.frames)/(1+c.width()) - 1)
}

func (c *coded) frame(number int32) frame {
	f := c.frames[int(number)*(1+c.width()):]
	return frame{f[1:][:c.width()], f[0]}
}
