package nearby_test

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
)

// A machine does to an index what it does to a map, and compares the two.
type machine[T any] struct {
	metric metric.Metric[T]
	make   func(*rand.Rand) T
	path   string

	x      *index.Index[T]
	model  map[int]T
	nextID int
}

func (k kind[T]) runMachine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "index")
	for _, b := range k.builders() {
		t.Run(reflect.TypeOf(b).String(), func(t *testing.T) {
			check(t, func(t *rapid.T) {
				m := &machine[T]{metric: k.metric, make: k.make, path: path, model: map[int]T{}}
				items := m.items(t, rapid.SampledFrom([]int{0, 1, 5, 40, 300, 1200}).Draw(t, "size"))
				var err error
				m.x, err = index.New(items, k.metric, b)
				m.added(t, 0, items, err)
				t.Repeat(rapid.StateMachineActions(m))
			})
		})
	}
}

func TestStateMachine(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.String(), k.runMachine)
	}
}

func (m *machine[T]) items(t *rapid.T, n int) []T {
	return sample(rapid.Uint64().Draw(t, "seed"), n, m.make)
}

func (m *machine[T]) added(t *rapid.T, first int, items []T, err error) {
	if err != nil || first != m.nextID {
		t.Fatalf("got id %d, %v; want id %d", first, err, m.nextID)
	}
	for _, item := range items {
		m.model[m.nextID] = item
		m.nextID++
	}
}

// holds checks the error of a write to an id, and reports whether the id is live.
func (m *machine[T]) holds(t *rapid.T, id int, err error) bool {
	_, live := m.model[id]
	if live && err != nil || !live && !errors.Is(err, index.ErrNotFound) {
		t.Fatalf("id %d, which is live: %v, gave %v", id, live, err)
	}
	return live
}

func (m *machine[T]) Insert(t *rapid.T) {
	items := m.items(t, 1)
	id, err := m.x.Insert(items[0])
	m.added(t, id, items, err)
}

func (m *machine[T]) InsertAll(t *rapid.T) {
	items := m.items(t, rapid.IntRange(0, 150).Draw(t, "n"))
	first, err := m.x.InsertAll(items)
	m.added(t, first, items, err)
}

func (m *machine[T]) Update(t *rapid.T) {
	id, item := rapid.IntRange(-1, m.nextID).Draw(t, "id"), m.items(t, 1)[0]
	if m.holds(t, id, m.x.Update(id, item)) {
		m.model[id] = item
	}
}

func (m *machine[T]) Delete(t *rapid.T) {
	last := m.nextID - rapid.IntRange(0, m.nextID).Draw(t, "from the end")
	for i := range rapid.IntRange(1, 100).Draw(t, "n") {
		m.holds(t, last-i, m.x.Delete(last-i))
		delete(m.model, last-i)
	}
}

func (m *machine[T]) Search(t *rapid.T) { m.search(t, m.x.Search) }

func (m *machine[T]) SaveAndLoad(t *rapid.T) {
	var err error
	if m.x, err = nearby.Load(bytes.NewReader(saved(t, m.x)), m.metric); err != nil {
		t.Fatal(err)
	}
	m.search(t, m.x.Search)
}

func (m *machine[T]) SaveAndOpen(t *rapid.T) {
	if err := os.WriteFile(m.path, saved(t, m.x), 0o600); err != nil {
		t.Fatal(err)
	}
	mapped, err := nearby.Open(m.path, m.metric)
	if err != nil {
		t.Fatal(err)
	}
	defer mapped.Close()
	m.search(t, mapped.Search)
}

func (m *machine[T]) search(t *rapid.T, search func(T, index.Query) ([]index.Neighbor[T], error)) {
	q, k, radius := m.items(t, 1)[0], rapid.SampledFrom([]int{1, 10, math.MaxInt}).Draw(t, "k"), math.Inf(1)
	want := byLoop(m.metric, m.model, q)
	if len(want) > 0 && rapid.Bool().Draw(t, "limited") {
		radius = want[rapid.IntRange(0, len(want)-1).Draw(t, "rank")].Distance
	}
	want = slices.DeleteFunc(want[:min(k, len(want))], func(n index.Neighbor[T]) bool { return n.Distance > radius })
	strategy := rapid.SampledFrom([]bnb.Strategy{bnb.BestFirst, bnb.DepthFirst}).Draw(t, "strategy")
	got, err := search(q, index.Nearest(k).Within(radius).Strategy(strategy))
	if err != nil || !sameNeighbors(got, want) {
		t.Fatalf("the neighbours of %v are\n%v, %v; want\n%v", q, got, err, want)
	}
}

func (m *machine[T]) Check(t *rapid.T) {
	if m.x.Len() != len(m.model) {
		t.Fatalf("the length is %d, want %d", m.x.Len(), len(m.model))
	}
}

func (m *machine[T]) List(t *rapid.T) {
	if got := maps.Collect(m.x.All()); !reflect.DeepEqual(got, m.model) {
		t.Fatalf("the items are %v, want %v", got, m.model)
	}
}

// byLoop returns all the items in the order of a search from q.
func byLoop[T any](m metric.Metric[T], items map[int]T, q T) (all []index.Neighbor[T]) {
	for id, item := range items {
		all = append(all, index.Neighbor[T]{ID: id, Item: item, Distance: m.Distance(q, item)})
	}
	slices.SortFunc(all, func(a, b index.Neighbor[T]) int { return cmp.Or(cmp.Compare(a.Distance, b.Distance), a.ID-b.ID) })
	return all
}

func sameNeighbors[T any](a, b []index.Neighbor[T]) bool {
	return len(a)+len(b) == 0 || reflect.DeepEqual(a, b)
}
