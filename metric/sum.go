package metric

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/bound"
	"github.com/nearby-go/nearby/internal/identity"
)

// Sum adds up the distances of its parts, which are usually the fields of a record
// under [By], weighed by [Scaled] and limited by [Capped]. A sum of true metrics is one.
//
// An index gives each part its own structure, and works out which to search and how far.
// A part that has none is only measured: for the other parts' candidates if it is
// [NonNegative], and else for every item, as it could bring any of them near.
func Sum[T any](parts ...Metric[T]) Metric[T] { return sum[T](slices.Clone(parts)) }

type sum[T any] []Metric[T]

func (m sum[T]) Distance(a, b T) (total float64) {
	for _, part := range m {
		total += part.Distance(a, b)
	}
	return total
}

func (m sum[T]) Identity() identity.Func[T] { return identityOfAll(m...) }

func identityOfAll[T any](parts ...Metric[T]) identity.Func[T] {
	all := make([]identity.Func[T], len(parts))
	for i, part := range parts {
		all[i] = identity.Under[T](part)
	}
	return func(dst []byte, item T) []byte {
		for _, of := range all {
			dst = of(dst, item)
		}
		return dst
	}
}

func (m sum[T]) Traits() Traits[T] {
	if len(m) == 0 {
		return refusing(m, "metric.Sum needs at least one part")
	}
	t := Traits[T]{Owner: m, Builder: bound.Builder{}, Integer: true, Symmetric: true, NonNegative: true, Proven: true}
	parts, names := make([]Traits[T], len(m)), make([]any, len(m))
	growsFrom := 0 // after this part, the total can only grow
	for i := range m {
		part := partTraits(m[i])
		parts[i], names[i] = part, part.Name
		t.Integer = t.Integer && part.Integer
		t.Symmetric = t.Symmetric && part.Symmetric
		t.NonNegative = t.NonNegative && part.NonNegative
		t.Proven = t.Proven && part.Proven
		t.NoTriangle = t.NoTriangle || part.NoTriangle
		if !part.NonNegative {
			growsFrom = i
		}
	}
	t.Name = nameOf("sum", names...)
	t.Pack = func(items []T) (Store[T], error) {
		terms := make([]term[T], len(parts))
		for i := range parts {
			store, err := parts[i].Pack(items)
			if err != nil {
				return store, err
			}
			terms[i] = termOf(&parts[i], store, len(items))
		}
		return add(terms, growsFrom).store(), nil
	}
	return t
}

// add returns the sum of some terms.
func add[T any](terms []term[T], growsFrom int) term[T] {
	total := term[T]{Formula: &bound.Formula{Reach: terms[0].Reach}, item: terms[0].item}
	for _, t := range terms {
		total.Fields = append(total.Fields, t.Fields...)
		total.Loose = total.Loose || t.Loose
		total.Witnesses = append(total.Witnesses, t.Witnesses...)
		total.keys = append(total.keys, t.keys...)
	}
	total.Value = func(distances []float64) (value float64) {
		for i := range terms {
			n := len(terms[i].Fields)
			value += terms[i].Value(distances[:n])
			distances = distances[n:]
		}
		return value
	}
	total.probe = func() (*bound.Probe, func(T) error) {
		measure := &sumProbe{growsFrom: growsFrom}
		var leaves []bnb.Probe
		parts, aims := make([]*bound.Probe, len(terms)), make([]func(T) error, len(terms))
		for i, t := range terms {
			parts[i], aims[i] = t.probe()
			measure.parts = append(measure.parts, parts[i].Probe)
			leaves = append(leaves, parts[i].Parts...)
		}
		fields := func(dst []bnb.Probe) []bnb.Probe {
			for _, part := range parts {
				dst = part.Fields(dst)
			}
			return dst
		}
		return &bound.Probe{Probe: measure, Fields: fields, Parts: leaves}, aimAll(aims...)
	}
	return total
}

func aimAll[T any](aims ...func(T) error) func(T) error {
	return func(query T) error {
		for _, aim := range aims {
			if err := aim(query); err != nil {
				return err
			}
		}
		return nil
	}
}

type sumProbe struct {
	parts     []bnb.Probe
	growsFrom int
}

// Distance gives each part what is left of the limit, and stops at one that exceeds that.
func (p *sumProbe) Distance(item int, limit float64) (total float64) {
	const rounding = 0x1p-48 // of the subtraction, and of the addition that it stands for
	for i, part := range p.parts {
		left := math.Inf(1)
		if i >= p.growsFrom && total <= math.MaxFloat64 {
			left = limit - total + (math.Abs(limit)+math.Abs(total))*rounding
		}
		d := part.Distance(item, max(left, 0))
		total += d
		if d > left {
			return abandoned(total, d)
		}
	}
	return total
}
