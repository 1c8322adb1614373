package index

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/nearby-go/nearby/bnb"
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
	if saved == r.traits.Name {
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
	for _, pair := range pairs {
		if int64(max(pair.A, pair.B)) >= int64(p.Space.Len) {
			return false, damaged("a sample pair is out of range")
		}
		if d := math.Abs(pair.Distance); d <= math.MaxFloat64 {
			l.longest = max(l.longest, d)
		}
	}
	same, scale := true, l.longest
	for _, pair := range pairs {
		a, b := int(pair.A), int(pair.B)
		was, now := pair.Distance, l.metric.Distance(p.store.Item(a), p.store.Item(b))
		if was == now || math.IsNaN(was) && math.IsNaN(now) {
			continue
		}
		// Compare squares, since a root or an arc cosine magnifies the error of a short distance.
		gap := math.Abs(was - now)
		if !(gap/scale*(math.Abs(was)/scale+math.Abs(now)/scale) <= 2*bnb.Rounding) {
			return false, fmt.Errorf("%w: items %d and %d were %v apart when the index was saved, but are %v apart now",
				ErrWrongMetric, p.id(a), p.id(b), was, now)
		}
		same = same && gap <= math.Abs(was)*0x1p-40
	}
	return same, nil
}
