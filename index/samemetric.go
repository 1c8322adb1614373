package index

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/codec"
)

// ErrWrongMetric is wrapped by the error for a file that was saved under another metric.
var ErrWrongMetric = errors.New("wrong metric")

// A function has no name to compare, so a file keeps some of its values.
type samplePair struct {
	A, B     uint32 // slots
	Distance float64
}

const samplePairs = 256

func (r *recipe[T]) samplePairs(p *part[T]) (pairs []samplePair) {
	add := func(a, b int) {
		if a != b { // which is nothing but rounding
			pairs = append(pairs, samplePair{uint32(a), uint32(b), r.metric.Distance(p.store.Item(a), p.store.Item(b))})
		}
	}
	n := p.Space.Len
	if n < samplePairs && n*n <= samplePairs {
		for i := range n * n {
			add(i/n, i%n)
		}
		return pairs
	}
	random := rand.New(rand.NewPCG(1, uint64(n)))
	for range samplePairs / 2 {
		a := random.IntN(n - 1)
		add(a, a+1) // often alike, and so able to tell similar functions apart
		add(a+1, random.IntN(n))
	}
	return pairs
}

func (r *recipe[T]) checkName(saved string) error {
	if saved == string([]rune(r.traits.Name)) { // as JSON mends invalid UTF-8
		return nil
	}
	call := func(name string) string {
		if name == "" {
			return "a function without a name"
		}
		return name
	}
	return fmt.Errorf("%w: the index was saved under %s, not %s", ErrWrongMetric, call(saved), call(r.traits.Name))
}

// checkPairs measures the pairs again. Another CPU may round them differently,
// which is no error, but uses up slack that a saved structure's bounds need.
// So same reports whether they agree far better than that slack.
func (l *loader[T]) checkPairs(p *part[T], pairs []samplePair) (same bool, err error) {
	l.scale.cover(pairs)
	same = true
	for _, pair := range pairs {
		if int64(max(pair.A, pair.B)) >= int64(p.Space.Len) {
			return false, damaged("a sample pair is out of range")
		}
		a, b := int(pair.A), int(pair.B)
		was, now := pair.Distance, l.metric.Distance(p.store.Item(a), p.store.Item(b))
		if !l.scale.excuses(was, now) {
			return false, fmt.Errorf("%w: items %d and %d were %v apart when the index was saved, but are %v apart now; "+
				"if the function has changed, use index.Reindex", ErrWrongMetric, p.id(a), p.id(b), was, now)
		}
		same = same && sameDistance(was, now)
	}
	return same, nil
}

// rehearse replaces the pairs' distances by those that the items will have once
// they are loaded, so that Save fails rather than Load. Only times are allowed
// to shift, as they cannot help it. Its results are those of checkPairs.
func (s *saver[T]) rehearse(p *part[T], pairs []samplePair) (same bool, err error) {
	if s.codec.Fidelity() == codec.Exact {
		return true, nil
	}
	s.scale.cover(pairs)
	same = true
	for i, pair := range pairs {
		slots, copies := []int{int(pair.A), int(pair.B)}, []T(nil)
		data, err := s.codec.Encode(2, func(i int) T { return p.store.Item(slots[i]) })
		if err == nil {
			copies, err = s.codec.Decode(2, data)
		}
		if err != nil {
			return false, blame(err, slots)
		}
		was, now := pair.Distance, s.metric.Distance(copies[0], copies[1])
		if s.codec.Fidelity() != codec.Clock && !s.scale.excuses(was, now) {
			return false, &bnb.ItemError{Items: slots, Err: fmt.Errorf("they are %v apart, but would be %v apart once loaded; "+
				"the metric compares pointers, or a MarshalBinary method leaves something out", was, now)}
		}
		pairs[i].Distance, same = now, same && sameDistance(was, now)
	}
	return same, nil
}

func sameDistance(was, now float64) bool {
	return cmp.Compare(was, now) == 0 || math.Abs(was-now) <= min(math.Abs(was), math.Abs(now))*0x1p-40
}

// A scale is the longest sample distance in a file so far, since a small part may have only short ones.
type scale float64

func (s *scale) cover(pairs []samplePair) {
	for _, pair := range pairs {
		if d := math.Abs(pair.Distance); d <= math.MaxFloat64 {
			*s = max(*s, scale(d))
		}
	}
}

// excuses reports whether rounding explains a change. It compares squares,
// since a root or an arc cosine magnifies the error of a short distance.
func (s *scale) excuses(was, now float64) bool {
	share := func(d float64) float64 { return math.Abs(d) / float64(*s) }
	return sameDistance(was, now) || share(was-now)*(share(was)+share(now)) <= 2*bnb.Rounding
}

// keySum returns a checksum of the keys that a part's structure rests on, or ""
// if it has none. Other keys, such as mirrored ones, may well have the same distances.
func (p *part[T]) keySum() (sum string, ok bool) {
	if p.store.Keys == nil {
		return "", true
	}
	crc, err := codec.Checksum(p.store.Keys())
	return fmt.Sprintf("%08x", crc), err == nil
}
