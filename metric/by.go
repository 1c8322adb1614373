package metric

import (
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/identity"
)

// By measures items by their keys. It keeps the promises and the speed of m.
// An item's key must not change while the item is in an index.
func By[T, K any](key func(T) K, m Metric[K]) Metric[T] {
	return by[T, K]{key, m}
}

type by[T, K any] struct {
	key   func(T) K
	inner Metric[K]
}

func (m by[T, K]) Distance(a, b T) float64 { return m.inner.Distance(m.key(a), m.key(b)) }

func (m by[T, K]) Identity() identity.Func[T] {
	ofKey := identity.Under[K](m.inner)
	return func(dst []byte, item T) []byte { return ofKey(dst, m.key(item)) }
}

func (m by[T, K]) Traits() Traits[T] {
	inner := partTraits(m.inner)
	t := inherit[T](m, inner)
	t.Name = nameOf("by", inner.Name)
	t.Pack = func(items []T) (Store[T], error) {
		keys := make([]K, len(items))
		for i, item := range items {
			keys[i] = m.key(item)
		}
		store, err := inner.Pack(keys)
		probe := func() (bnb.Probe, func(T) error) {
			p, aim := store.Probe()
			return p, func(query T) error { return aim(m.key(query)) }
		}
		if keys := keysOf(store, len(items)); keys != nil {
			store.Keys = keys[0]
		}
		return Store[T]{Item: keep(items), Probe: probe, Data: store.Data, Keys: store.Keys}, err
	}
	return t
}
