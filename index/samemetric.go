package index

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/codec"
	"github.com/nearby-go/nearby/internal/section"
)

// A saved structure holds only under the metric that it was built with.
// So a file keeps that metric's name, its promises and some of its values.

// ErrWrongMetric is wrapped by the error for a file that was saved under another metric.
var ErrWrongMetric = errors.New("wrong metric")

func (r *recipe[T]) checkName(saved string) error {
	if saved == string([]rune(r.traits.Name)) { // as JSON mends invalid UTF-8
		return nil
	}
	const unnamed = "a function without a name"
	return fmt.Errorf("%w: the index was saved under %s, not %s", ErrWrongMetric, cmp.Or(saved, unnamed), cmp.Or(r.traits.Name, unnamed))
}

func (r *recipe[T]) promises() [3]bool {
	return [3]bool{r.traits.Integer, r.traits.FourPoint, r.traits.NoTriangle}
}

type samplePair struct {
	A, B     uint32 // slots
	Distance float64
}

// samplePairs measures many pairs if a user's function has a hand in the metric, and else a few.
func (r *recipe[T]) samplePairs(p *part[T]) (pairs []samplePair) {
	const many, few = 256, 8
	n, most := p.Slots(), many
	if t := &r.traits; t.Proven && t.Name != "" && p.store.Data != nil && p.store.Keys == nil {
		most = few
	}
	if n < most && n*n <= most {
		for i := range n * n {
			pairs = append(pairs, samplePair{A: uint32(i / n), B: uint32(i % n)})
		}
	} else {
		random := rand.New(rand.NewPCG(1, uint64(n)))
		for range most / 2 {
			// Items in a row are often alike, and so able to tell similar functions apart.
			a := uint32(random.IntN(n - 1))
			pairs = append(pairs, samplePair{A: a, B: a + 1}, samplePair{A: a + 1, B: uint32(random.IntN(n))})
		}
	}
	// An item's distance to itself is nothing but rounding.
	return r.measure(slices.DeleteFunc(pairs, func(pair samplePair) bool { return pair.A == pair.B }), p.store.Item)
}

// measure returns a copy of the pairs, with the distances between these items.
func (r *recipe[T]) measure(pairs []samplePair, item func(slot int) T) []samplePair {
	pairs = slices.Clone(pairs)
	for i, pair := range pairs {
		pairs[i].Distance = r.metric.Distance(item(int(pair.A)), item(int(pair.B)))
	}
	return pairs
}

// rehearse measures the pairs as they will be once loaded, so that Save fails
// rather than Load. Only times are allowed to shift, as they cannot help it.
func (s *saver[T]) rehearse(p *part[T], was []samplePair) (now []samplePair, same bool, err error) {
	if s.codec.Fidelity() == codec.Exact {
		return was, true, nil
	}
	copies := map[int]T{}
	for _, pair := range was {
		for _, slot := range []int{int(pair.A), int(pair.B)} {
			if _, done := copies[slot]; !done {
				copies[slot], err = s.codec.Copy(p.store.Item(slot))
			}
			if err != nil {
				return nil, false, &bnb.ItemError{Items: []int{slot}, Err: err}
			}
		}
	}
	now = s.measure(was, func(slot int) T { return copies[slot] })
	same, i := s.scale.compare(was, now)
	if i >= 0 && s.codec.Fidelity() != codec.Clock {
		err = &bnb.ItemError{Items: []int{int(was[i].A), int(was[i].B)}, Err: fmt.Errorf("they are %v apart, but would be %v apart once loaded; "+
			"the metric compares pointers, or a MarshalBinary method leaves something out", was[i].Distance, now[i].Distance)}
	}
	return now, same, err
}

// trusts measures a part's pairs again, and reports whether it has a cache that still holds.
func (l *loader[T]) trusts(p *part[T], s *savedPart) (bool, error) {
	if l.staysOnDisk(s) {
		return true, nil
	}
	was := s.pairs
	if slices.ContainsFunc(was, func(pair samplePair) bool { return max(pair.A, pair.B) >= uint32(s.Len) }) {
		return false, section.Damaged("a sample pair is out of range")
	}
	now := l.measure(was, p.store.Item)
	same, i := l.scale.compare(was, now)
	if i >= 0 {
		return false, fmt.Errorf("%w: items %d and %d were %v apart when the index was saved, but are %v apart now; if the function has changed, use index.Reindex",
			ErrWrongMetric, p.ID(int(was[i].A)), p.ID(int(was[i].B)), was[i].Distance, now[i].Distance)
	}
	keys, summed := p.keySum()
	return same && summed && s.Cache != nil && s.Cache.Keys == keys, nil
}

// A scale is the longest sample distance in a file so far, since a small part may have only short ones.
type scale float64

// negligible is a relative change of a distance that uses up none of a bound's slack to speak of.
const negligible = 0x1p-40

// compare returns the first pair whose change rounding does not explain, or -1.
// Another CPU may round differently, which is no error, but uses up slack that a
// saved structure's bounds need. So same reports whether all agree far better than that slack.
func (s *scale) compare(was, now []samplePair) (same bool, changed int) {
	for _, pair := range was {
		if d := math.Abs(pair.Distance); d <= math.MaxFloat64 {
			*s = max(*s, scale(d))
		}
	}
	share := func(d float64) float64 { return math.Abs(d) / float64(*s) }
	same = true
	for i := range was {
		a, b := was[i].Distance, now[i].Distance
		if cmp.Compare(a, b) == 0 || math.Abs(a-b) <= min(math.Abs(a), math.Abs(b))*negligible {
			continue
		}
		// Squares are compared, since a root or an arc cosine magnifies the error of a short distance.
		same = false
		if !(share(a-b)*(share(a)+share(b)) <= 2*bnb.Rounding) {
			return false, i
		}
	}
	return same, -1
}

// keySum returns a checksum of the keys that a part's structure rests on, or ""
// if it has none. Other keys, such as mirrored ones, may well have the same distances.
func (p *part[T]) keySum() (sum string, ok bool) {
	if p.store.Keys == nil {
		return "", true
	}
	sum, err := checksum(p.store.Keys)
	return sum, err == nil
}

func checksum(keys func() any) (string, error) {
	list := keys()
	fields, several := list.([]func() any)
	if !several {
		crc, err := codec.Checksum(list)
		return fmt.Sprintf("%08x", crc), err
	}
	var all strings.Builder
	for _, field := range fields {
		sum, err := checksum(field)
		if err != nil {
			return "", err
		}
		all.WriteString(sum)
	}
	return all.String(), nil
}
