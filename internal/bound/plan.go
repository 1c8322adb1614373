package bound

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
)

// A stage says how far each field is searched: its number of rungs, from 0 for not at all.
type stage struct {
	heights []int
	bound   float64 // on the items that no field has then proposed
	cost    float64 // beyond that of the first stage, which every search takes
}

// A planner works out stages for the fields that one query has.
type planner struct {
	*threshold
	probes []bnb.Probe
	bounds []float64 // working memory
}

// fieldBound returns the least distance in a field of the items that it has not proposed.
func (p *planner) fieldBound(field, height int) float64 {
	switch f := &p.fields[field]; {
	case p.probes[field] == nil:
		return math.NaN()
	case height == 0:
		return f.Floor
	default:
		return f.beyond(f.rungs[height-1].Radius)
	}
}

func (p *planner) fieldCost(field, height int) float64 {
	if height == 0 {
		return 0
	}
	return p.fields[field].rungs[height-1].Cost
}

func (p *planner) cost(heights []int) (total float64) {
	for field, height := range heights {
		total += p.fieldCost(field, height)
	}
	return total
}

// top returns the greatest height of a field.
func (p *planner) top(field int) int {
	if p.probes[field] == nil {
		return 0
	}
	return len(p.fields[field].rungs)
}

// bound returns the least distance of the items that no field proposes up to these heights.
// Such an item has dᵢ ≥ bᵢ in each field, and the formula never falls, so Value(d) ≥ Value(b).
func (p *planner) bound(heights []int) float64 {
	p.bounds = p.bounds[:0]
	for field, height := range heights {
		p.bounds = append(p.bounds, p.fieldBound(field, height))
	}
	if bound := p.formula.Value(p.bounds); !math.IsNaN(bound) {
		return bound
	}
	return math.Inf(-1)
}

// plan returns stages of rising bounds, up to the cost of a scan. Each raises the
// field that gains the most for its cost, so a selective field gets the largest share.
func (p *planner) plan() (stages []stage) {
	heights := make([]int, len(p.fields))
	for field := range heights {
		if p.fields[field].Floor == NoFloor { // no other field helps until this one has been searched
			heights[field] = min(1, p.top(field))
		}
	}
	first := p.cost(heights)
	for {
		cost := p.cost(heights)
		if cost > scanCost*float64(p.space.Len) {
			return stages
		}
		next := stage{heights: slices.Clone(heights), bound: p.bound(heights), cost: cost - first}
		stages = append(stages, next)
		field, height := p.bestStep(heights, next.bound)
		if field < 0 {
			return stages
		}
		// A search for the nearest must be able to afford some stage at each turn, so a long step is taken in parts.
		dearest := p.fieldCost(field, heights[field]) + max(firstAllowance, allowanceGrowth*next.cost)
		for height > heights[field]+1 && p.fieldCost(field, height) > dearest {
			height--
		}
		heights[field] = height
	}
}

// A step that gains nothing by itself may count for a token, so that it is taken after all that do.
const (
	tokenShare = 0x1p-30  // of the bound
	tokenGain  = 0x1p-900 // at a bound of 0; divided by any cost, it is still positive
)

// bestStep returns the field to raise and its new height, or -1 if none can be raised to any use.
func (p *planner) bestStep(heights []int, bound float64) (best, bestHeight int) {
	best = -1
	bestRate := 0.0
	for field, now := range heights {
		for height := now + 1; height <= p.top(field); height++ {
			heights[field] = height
			gain := p.bound(heights) - bound
			if p.fields[field].constant {
				// Listing the items without a value may gain nothing until their field is raised too.
				gain = max(gain, math.Abs(bound)*tokenShare, tokenGain)
			}
			if rate := gain / (p.fieldCost(field, height) - p.fieldCost(field, now)); rate > bestRate {
				best, bestHeight = field, height
				bestRate = rate
			}
		}
		heights[field] = now
	}
	return best, bestHeight
}

// trim lowers the dearest heights, as long as the bound stays above the radius, but not below those reached.
func (p *planner) trim(heights, reached []int, radius float64) {
	for {
		best, bestSaving := -1, 0.0
		for field, height := range heights {
			if height <= reached[field] {
				continue
			}
			saving := p.fieldCost(field, height)
			if height-1 > reached[field] {
				saving -= p.fieldCost(field, height-1)
			}
			heights[field]--
			if saving > bestSaving && p.bound(heights) > radius {
				best, bestSaving = field, saving
			}
			heights[field]++
		}
		if best < 0 {
			return
		}
		heights[best]--
	}
}
