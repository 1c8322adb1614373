package trees

import (
	"math"
	"math/bits"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A filter spares the items of leaves from being measured. Each item keeps its
// distance to every pivot p on its path, and
//
//	d(q, x) ≥ |d(q, p) − d(x, p)|.
//
// The distances are kept as codes: whole steps, rounded down, up to a ceiling.
// An item's gap is the most that one of its codes differs from the query's. A gap
// of g stands for more than g − 1 steps, and the slack of a triangle under the
// ceiling is less than one more step.
type filter struct {
	*tree
	scale float64 // the inverse of step
	blur  float64 // the steps that a gap may overstate

	query []int16 // the query's codes
	gaps  [kernel.GapBlock]int16
	found []candidate

	first  bool // no leaf has been scanned yet
	passed int  // the candidates of all leaves so far
	backlog
}

type candidate struct {
	item int32
	gap  int16
}

// A leaf is some items with their codes. None is nearer than floor.
type leaf struct {
	items []int32
	codes []int16
	floor float64
}

// stepFor returns the finest step whose codes reach a distance. It is a power of
// two, so that scaling is exact.
func stepFor(sp *bnb.Space, reach float64) float64 {
	_, exponent := math.Frexp(max(min(reach, math.MaxFloat64)/kernel.MaxCode, 0x1p-1022))
	if sp.Integer {
		exponent = max(exponent, 0)
	}
	return math.Ldexp(1, exponent)
}

// exact reports whether codes are the distances themselves, up to the ceiling.
func exact(sp *bnb.Space, step float64) bool { return sp.Integer && step == 1 }

func code(distance, scale float64) int16 {
	if steps := distance * scale; steps < kernel.MaxCode {
		return int16(steps)
	}
	return kernel.MaxCode
}

func (f *filter) reset(s *engine.Search, t *tree) {
	if f.tree == nil { // the first search of this tree
		f.tree, f.scale = t, 1/t.step
		if f.blur = t.sp.Noise * f.scale; !exact(t.sp, t.step) {
			f.blur += 2
		}
	}
	f.first, f.passed = true, 0
	f.backlog.reset(t.sp.Len, s.K())
}

func (f *filter) encode(codes []int16, distances []float64) []int16 {
	for _, d := range distances {
		codes = append(codes, code(d, f.scale))
	}
	return codes
}

// limit returns the largest gap that an item within the radius can have.
func (f *filter) limit(radius float64) int16 { return code(max(radius, 0)*f.scale+f.blur, 1) }

// probe serves a search that only a near duplicate can save from a full scan. It
// measures a leaf's items with a narrow gap, and returns a bound for the others.
func (f *filter) probe(s *engine.Search, l leaf) float64 {
	f.try(s, f.sift(s, l, -1, f.narrow), l.floor)
	return f.bound(f.narrow+1, l.floor)
}

// scan measures those items of a leaf that the filter lets through, and whose gaps are above done.
func (f *filter) scan(s *engine.Search, l leaf, done int16) {
	if f.first && s.K() < len(l.items) { // this leaf sets the radius, so take its likeliest items first
		for limit := f.limit(f.typical * 0.6); limit < min(f.limit(s.Radius()), kernel.MaxCode/2); limit += limit/3 + 1 {
			f.try(s, f.sift(s, l, done, limit), l.floor)
			done = max(done, limit)
		}
	}
	f.first = false
	found := f.sift(s, l, done, f.limit(s.Radius()))
	if f.passed <= f.patience {
		f.try(s, found, l.floor)
		return
	}
	// Tighten the radius whenever the candidates have grown fourfold.
	if f.postpone(s, found); s.K() < f.size && f.waiting > f.passed-f.passed/4 {
		f.flush(s)
	}
}

// sift returns the admitted items whose gaps are above done and at most limit.
func (f *filter) sift(s *engine.Search, l leaf, done, limit int16) []candidate {
	found := f.found[:0]
	for items, codes := l.items, l.codes; len(items) > 0 && done < limit; {
		n := min(len(items), kernel.GapBlock)
		var earlier uint32 // a mask is cheaper than a branch on each gap, which shows in a small tree
		if done >= 0 {
			earlier = kernel.PivotGaps(&f.gaps, f.query, codes, n, done)
		}
		for near := kernel.PivotGaps(&f.gaps, f.query, codes, n, limit) &^ earlier; near != 0; near &= near - 1 {
			if i := uint(bits.TrailingZeros32(near)) % kernel.GapBlock; s.Admits(int(items[i])) {
				found = append(found, candidate{items[i], f.gaps[i]})
			}
		}
		items, codes = items[n:], codes[n*len(f.query):]
	}
	f.found, f.passed = found, f.passed+len(found)
	return found
}

// try scans the candidates that the shrinking radius does not rule out first.
func (f *filter) try(s *engine.Search, found []candidate, floor float64) {
	for _, c := range found {
		if item := int(c.item); s.Wants(item, f.bound(c.gap, floor)) && !f.repeated(s, item) {
			s.Scan(item)
		}
	}
}

// bound returns the least distance of an item with this gap, or a floor that is higher.
func (f *filter) bound(gap int16, floor float64) float64 {
	return max((float64(gap)-f.blur)*f.step, floor)
}

// repeated reports whether the search has measured an item before. If not, it must do so now.
func (f *filter) repeated(s *engine.Search, item int) bool {
	if s.Radius() > f.futile {
		f.measured = append(f.measured, int32(item))
	}
	return f.overlaps() && s.Seen(item)
}
