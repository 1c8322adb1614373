package trees

import (
	"math"
	"math/bits"

	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A filter spares the items of leaves from being measured. Each item keeps the
// code of its distance to every pivot p on its path, and
//
//	d(q, x) ≥ |d(q, p) − d(x, p)|.
type filter struct {
	*tree
	scale float64 // the inverse of step
	slack float64 // the steps that a gap may overstate

	query []int16 // the query's codes
	gaps  [kernel.GapBlock]int16
	found []candidate

	mayRepeat bool // a search can come to an item twice: by an overlap, or in a final scan

	first  bool // no leaf has been scanned yet
	passed int  // the candidates of all leaves so far
	backlog
	checker
}

type candidate struct {
	item int32
	gap  int16
}

// A leaf is some items with their codes.
type leaf struct {
	items []int32
	codes []int16
	bound float64
}

const (
	// noGap is below every gap.
	noGap = -1
	// firstLimit is the share of the spacing at which a search starts to look for the nearest item.
	firstLimit = 0.6
	// pollItems is how much of a very large leaf is filtered between two looks at the context.
	pollItems = 128 * kernel.GapBlock
)

// init readies a new filter for the searches of a tree.
func (f *filter) init(t *tree) {
	f.tree = t
	f.scale = 1 / t.step
	f.mayRepeat = t.overlaps() || t.scanRadius < math.Inf(1)
	f.slack = t.sp.Noise * f.scale
	if !exact(t.sp, t.step) {
		f.slack += gapSlack
	}
}

func (f *filter) reset(s *engine.Search) {
	f.first = true
	f.passed = 0
	f.backlog.reset(f.sp.Len, s.K())
	f.checker.reset(f.sp)
}

func (f *filter) encode(codes []int16, distances []float64) []int16 {
	for _, d := range distances {
		codes = append(codes, code(d, f.scale))
	}
	return codes
}

// limit returns the largest gap that an item within the radius can have.
func (f *filter) limit(radius float64) int16 { return code(max(radius, 0)*f.scale+f.slack, 1) }

// bound returns the least distance of an item with this gap.
func (f *filter) bound(gap int16) float64 { return (float64(gap) - f.slack) * f.step }

// scanDuplicates measures only the items of a leaf that could be near duplicates
// of the query. It returns a bound for the others.
func (f *filter) scanDuplicates(s *engine.Search, l leaf) float64 {
	f.try(s, f.sift(s, l, noGap, f.duplicateGap), l.bound)
	return max(f.bound(f.duplicateGap+1), l.bound)
}

// scan measures those items of a leaf that the filter lets through, and whose gaps are above done.
func (f *filter) scan(s *engine.Search, l leaf, done int16) {
	if f.first && s.K() < len(l.items) {
		done = f.scanOutwards(s, l, done)
	}
	f.first = false
	found := f.sift(s, l, done, f.limit(s.Radius()))
	if f.passed <= f.eager {
		f.try(s, found, l.bound)
		return
	}
	f.postpone(s, found)
	// Tighten the radius whenever the candidates have grown fourfold.
	if s.K() < f.sp.Len && f.waiting > f.passed-f.passed/4 {
		f.flush(s)
	}
}

// scanOutwards takes the likeliest items first, in the leaf that sets the radius.
// Its limit grows by a third at a time. It returns the gap up to which it got.
func (f *filter) scanOutwards(s *engine.Search, l leaf, done int16) int16 {
	for limit := f.limit(f.spacing * firstLimit); limit < min(f.limit(s.Radius()), kernel.MaxCode/2); limit += limit/3 + 1 {
		f.try(s, f.sift(s, l, done, limit), l.bound)
		done = max(done, limit)
	}
	return done
}

// sift returns the admitted items whose gaps are above done and at most limit.
func (f *filter) sift(s *engine.Search, l leaf, done, limit int16) []candidate {
	found := f.found[:0]
	items, codes := l.items, l.codes
	for len(items) > 0 && done < limit {
		if len(items) > pollItems && len(items)%pollItems < kernel.GapBlock && s.Stopped() {
			break
		}
		n := min(len(items), kernel.GapBlock)
		var earlier uint32 // a mask is cheaper than a branch on each gap, which shows in a small tree
		if done > noGap {
			earlier = kernel.PivotGaps(&f.gaps, f.query, codes, n, done)
		}
		near := kernel.PivotGaps(&f.gaps, f.query, codes, n, limit) &^ earlier
		for ; near != 0; near &= near - 1 {
			i := uint(bits.TrailingZeros32(near)) % kernel.GapBlock
			if s.Admits(int(items[i])) {
				found = append(found, candidate{items[i], f.gaps[i]})
			}
		}
		items = items[n:]
		codes = codes[n*len(f.query):]
	}
	f.found = found
	f.passed += len(found)
	return found
}

// try scans the candidates of a leaf that the shrinking radius does not rule out first.
func (f *filter) try(s *engine.Search, found []candidate, leafBound float64) {
	for _, c := range found {
		item, bound := int(c.item), max(f.bound(c.gap), leafBound)
		if !s.Wants(item, bound) || f.repeated(s, item) {
			continue
		}
		d := s.MeasureWithin(item)
		if d <= s.Limit() {
			s.Offer(item, d)
		}
		if d < bound && (!f.overlaps() || d < f.bound(c.gap)) {
			f.check(s, c.item, d)
		}
	}
}

// repeated reports whether the search has measured an item before. If not, it must do so now.
func (f *filter) repeated(s *engine.Search, item int) bool { return f.mayRepeat && f.record(s, item) }

func (f *filter) record(s *engine.Search, item int) (seen bool) {
	if s.Radius() > f.scanRadius {
		f.measured = append(f.measured, int32(item))
	}
	return f.overlaps() && s.Seen(item)
}
