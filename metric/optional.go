package metric

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/bound"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/identity"
)

// Optional is [By] for a field that may be missing, which key reports with false.
// If either item lacks it, or both do, the distance is cost, which must be finite
// and not negative. That breaks the axioms, but an index still uses m's structure.
func Optional[T, K any](cost float64, key func(T) (K, bool), m Metric[K]) Metric[T] {
	return optional[T, K]{cost, key, m}
}

type optional[T, K any] struct {
	cost  float64
	key   func(T) (K, bool)
	inner Metric[K]
}

func (m optional[T, K]) Distance(a, b T) float64 {
	keyA, hasA := m.key(a)
	keyB, hasB := m.key(b)
	if !hasA || !hasB {
		return m.cost
	}
	return m.inner.Distance(keyA, keyB)
}

func (m optional[T, K]) Identity() identity.Func[T] {
	ofKey := identity.Under[K](m.inner)
	return func(dst []byte, item T) []byte {
		if key, ok := m.key(item); ok {
			return ofKey(append(dst, 1), key)
		}
		return append(dst, 0)
	}
}

func (m optional[T, K]) Traits() Traits[T] {
	if !(m.cost >= 0) || math.IsInf(m.cost, 1) {
		return refusing(m, "metric.Optional has the cost %v, but needs one that is finite and not negative", m.cost)
	}
	inner := partTraits(m.inner)
	t := inherit[T](m, inner)
	t.Name = nameOf("optional", m.cost, inner.Name)
	t.Builder = bound.Builder{}
	t.Integer = t.Integer && m.cost == math.Trunc(m.cost)
	t.NoTriangle, t.FourPoint = true, false
	t.Pack = func(items []T) (Store[T], error) { return m.pack(&inner, items) }
	return t
}

// absent is the place among the keys of an item that has none.
const absent = -1

// pack gives the formula a field of the items that lack the key, and then those of the keys' metric.
func (m optional[T, K]) pack(inner *Traits[K], items []T) (Store[T], error) {
	var keys []K
	having, lacking := []int32{}, []int32{}
	places := make([]int32, len(items))
	for i, item := range items {
		if key, ok := m.key(item); ok {
			places[i] = int32(len(keys))
			keys = append(keys, key)
			having = append(having, int32(i))
		} else {
			places[i] = absent
			lacking = append(lacking, int32(i))
		}
	}
	store, err := inner.Pack(keys)
	if err != nil {
		return Store[T]{}, drive.Renumber(err, func(place int) int { return int(having[place]) })
	}
	part := termOf(inner, store, len(keys))
	value := func(distances []float64) float64 {
		if math.IsNaN(distances[0]) { // the query lacks the key
			return m.cost
		}
		return min(distances[0], part.Value(distances[1:]))
	}
	cost := bound.Constant(m.cost)
	formula := &bound.Formula{Fields: []bound.Field{cost.Field(lacking)}, Value: value, Loose: part.Loose}
	for _, field := range part.Fields {
		formula.Fields = append(formula.Fields, field.Among(having))
	}
	if len(having) > 0 {
		formula.Witnesses = []int{int(having[0])}
	}
	for _, place := range part.Witnesses {
		formula.Witnesses = append(formula.Witnesses, int(having[place]))
	}
	probe := func() (*bound.Probe, func(T) error) {
		own, aimAtKey := part.probe()
		p := &optionalProbe{inner: own, places: places, cost: cost}
		aim := func(query T) error {
			var key K
			key, p.present = m.key(query)
			if !p.present {
				return nil
			}
			return aimAtKey(key)
		}
		return &bound.Probe{Probe: p, Fields: p.fields, Parts: own.Parts}, aim
	}
	whole := term[T]{Formula: formula, item: keep(items), probe: probe, keys: append(part.keys, func() any { return places })}
	return whole.store(), nil
}

type optionalProbe struct {
	inner   *bound.Probe
	places  []int32
	cost    bnb.Probe
	present bool // the query has the field
}

func (p *optionalProbe) Distance(item int, limit float64) float64 {
	if place := p.places[item]; p.present && place != absent {
		return p.inner.Distance(int(place), limit)
	}
	return p.cost.Distance(item, limit)
}

func (p *optionalProbe) fields(dst []bnb.Probe) []bnb.Probe {
	from := len(dst)
	dst = p.inner.Fields(append(dst, p.cost))
	if !p.present {
		clear(dst[from:])
	}
	return dst
}
