package proptest

import (
	"cmp"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/metric"
)

// checkStores compares a metric's fast paths with its distances d.
func checkStores[T any](m metric.Metric[T], items []T, d table) error {
	traits := metric.TraitsOf(m)
	// A query may be unlike anything stored, so half of the items are tried too.
	for _, n := range []int{len(items), (len(items) + 1) / 2} {
		lent := slices.Clone(items[:n])
		store, err := traits.Pack(lent)
		slices.Reverse(lent) // which shows if Pack has kept it
		if err == nil {
			err = checkStore(m, store, n, items, d)
		}
		if joined, ok := join(items[:n]); ok && err == nil && traits.Adopt != nil {
			store, err = traits.Adopt(joined)
			if err == nil {
				err = checkStore(m, store, n, items, d)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// join lays strings, or slices of one length, end to end.
func join[T any](items []T) (joined metric.Joined[T], ok bool) {
	all := reflect.ValueOf(&joined.All).Elem()
	for _, item := range items {
		switch v := reflect.ValueOf(item); {
		case all.Kind() == reflect.String:
			joined.Starts = append(joined.Starts, all.Len())
			all.SetString(all.String() + v.String())
		case all.Kind() == reflect.Slice && v.Len() > 0 && (joined.Width == 0 || v.Len() == joined.Width):
			joined.Width = v.Len()
			all.Set(reflect.AppendSlice(all, v))
		default:
			return joined, false
		}
	}
	if joined.Starts != nil {
		joined.Starts = append(joined.Starts, all.Len())
	}
	return joined, true
}

// checkStore is for a store of the first n items. All the items serve as queries.
func checkStore[T any](m metric.Metric[T], store metric.Store[T], n int, items []T, d table) error {
	probe, aim := store.Probe()
	for q, query := range items {
		if err := aim(query); err != nil {
			return blame([]int{q}, "Pack takes it, but a probe refuses it: %w", err)
		}
		for item, want := range d[q][:n] {
			if got := m.Distance(query, store.Item(item)); got != want {
				return blame([]int{q, item}, "their distance is %v, but %v once the store has held the second", want, got)
			}
			if err := cmp.Or(checkProbe(probe, q, item, d[q]), checkTerms(store.Data, probe, q, item, want)); err != nil {
				return err
			}
		}
		stored := d[q][:n]
		if err := cmp.Or(checkBulk(probe, q, stored), checkPoints(store.Data, probe, q, stored), checkRaw(store.Data, probe, q, stored)); err != nil {
			return err
		}
	}
	return nil
}

func checkBulk(probe bnb.Probe, q int, d row) error {
	bulk, ok := probe.(engine.BulkProbe)
	if !ok {
		return nil
	}
	items, got := make([]int32, len(d)), make([]float64, len(d))
	for i := range items {
		items[i] = int32(len(d) - 1 - i)
	}
	bulk.Distances(items, got)
	for i, item := range items {
		if got[i] != d[item] {
			return blame([]int{q, int(item)}, "their distance is %v, but a probe's Distances gives %v", d[item], got[i])
		}
	}
	return nil
}

func checkRaw(data any, probe bnb.Probe, q int, d row) error {
	raw, isRaw := probe.(engine.RawProbe)
	points, hasPoints := data.(bnb.Points)
	if !isRaw || !hasPoints {
		return nil
	}
	var words []uint32
	var starts []int
	point, got := make([]float64, points.Dim()), make([]float64, len(d))
	for item := range d {
		starts = append(starts, len(words))
		points.Point(item, point)
		for _, x := range point {
			words = append(words, math.Float32bits(float32(x)))
		}
	}
	raw.DistancesTo(words, starts, 1, got)
	for item, want := range d {
		if got[item] != want {
			return blame([]int{q, item}, "their distance is %v, but a probe's DistancesTo gives %v", want, got[item])
		}
	}
	return nil
}

func checkTerms(data any, probe bnb.Probe, q, item int, distance float64) error {
	terms, ok := data.(bnb.Terms)
	if !ok {
		return nil
	}
	p, ok := probe.(bnb.TermProbe)
	if !ok {
		return blame([]int{q}, "the store has Terms, but its probe, a %T, is no TermProbe", probe)
	}
	for n := range terms.Terms() + 1 {
		if sum := p.Partial(item, n); !(sum <= distance) {
			return blame([]int{q, item}, "their distance is %v, but its first %d terms sum to %v", distance, n, sum)
		}
	}
	return nil
}

func checkProbe(probe bnb.Probe, q, item int, d row) error {
	want := d[item]
	limits := []float64{math.Inf(1), want, math.Nextafter(want, math.Inf(-1)), want - 1, want + 1, want / 2, 0, d[(item+1)%len(d)]}
	for _, limit := range limits {
		if limit < 0 && want >= 0 {
			continue
		}
		got := probe.Distance(item, limit)
		if abandoned := want > limit && got > limit && !math.IsInf(got, 1); got != want && !abandoned {
			return blame([]int{q, item}, "their distance is %v, but a probe with the limit %v gives %v", want, limit, got)
		}
	}
	return nil
}

func checkPoints(data any, probe bnb.Probe, q int, d row) error {
	points, ok := data.(bnb.Points)
	if !ok {
		return nil
	}
	p, ok := probe.(bnb.PointProbe)
	if !ok {
		return blame([]int{q}, "the store has Points, but its probe, a %T, is no PointProbe", probe)
	}
	// The gaps computed here are rounded too.
	low, high := make([]float64, len(d)), make([]float64, len(d))
	for item := range d {
		point := make([]float64, points.Dim())
		points.Point(item, point)
		gap, margin := lp(p.Point(), point, points.Norm()), float64(len(point)+8)*0x1p-52
		low[item], high[item] = max(0, gap*(1-margin)-math.SmallestNonzeroFloat64), gap*(1+margin)
	}
	for item, distance := range d {
		pair := []int{q, item}
		if reach := p.Reach(distance); !(reach >= low[item]) {
			return blame(pair, "their gap is %v, but Reach of their distance %v is %v", low[item], distance, reach)
		}
		if bound := p.Bound(low[item]); !(bound <= distance) {
			return blame(pair, "their distance is %v, but Bound of their gap %v is %v", distance, low[item], bound)
		}
		for other := range d {
			if low[other] > high[item]*(1+0x1p-30)+p.Blur() && d[other] <= distance {
				return blame([]int{q, item, other}, "the gaps from the first, %v and %v, differ by more than Blur %v, but the distances are %v and %v",
					high[item], low[other], p.Blur(), distance, d[other])
			}
		}
	}
	return nil
}

// lp returns the Lp distance, scaled on the way so that no power overflows.
func lp(a, b []float64, p float64) float64 {
	diff := floats.SubTo(slices.Clone(a), a, b)
	largest := floats.Norm(diff, math.Inf(1))
	if largest == 0 || math.IsInf(largest, 1) {
		return largest
	}
	for i := range diff {
		diff[i] /= largest
	}
	return largest * floats.Norm(diff, p)
}
