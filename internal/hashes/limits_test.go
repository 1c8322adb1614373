package hashes

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
)

func randomHashes(n int) []uint64 {
	random := rand.New(rand.NewPCG(1, 2))
	items := make([]uint64, n)
	for i := range items {
		items[i] = random.Uint64()
	}
	return items
}

func indexOf(t testing.TB, items []uint64) *index {
	t.Helper()
	store, _ := Pack64(items)
	h, err := Builder{}.Build(&bnb.Space{Len: len(items), Data: store.Data})
	if err != nil || h.(*index).Groups == 0 {
		t.Fatalf("no tables were built, error %v", err)
	}
	return h.(*index)
}

// withLongBuckets returns hashes of which a third differ only in their last 16 bits.
func withLongBuckets(t *testing.T, n int) (*index, []uint64) {
	items := randomHashes(n)
	for i := 0; i < n; i += 3 {
		items[i] = uint64(i / 3)
	}
	x := indexOf(t, randomHashes(n))
	copy(x.column(0), items)
	for i := range x.places { // so that most keys miss those bits
		x.places[i] = int32(i)
	}
	clear(x.starts)
	for i := range x.tables() {
		tb := x.table(i)
		tb.fill(items)
	}
	return x, items
}

func TestJoinOfLongBuckets(t *testing.T) {
	if testing.Short() {
		t.Skip("it compares millions of pairs")
	}
	const radius = 6 // which takes a flip in the first key
	x, items := withLongBuckets(t, 3*(blockSize+2*maxSpan))
	x.Stages = radius + 1
	var got, want, pauses int
	for _, task := range x.Join(radius) {
		pairs := 0
		for p := range task {
			if p.A == p.B {
				pauses++
			} else {
				got += p.A ^ p.B*int(p.Distance)
				pairs++
			}
		}
		if pairs > 2*taskSize {
			t.Errorf("a task has %d pairs", pairs)
		}
	}
	for b, hash := range items {
		for a, other := range items[:b] {
			if d := bits.OnesCount64(hash ^ other); d <= radius {
				want += a ^ b*d
			}
		}
	}
	if got != want || pauses == 0 {
		t.Errorf("the pairs' checksum is %d, want %d; the tasks paused %d times", got, want, pauses)
	}
}

// search runs one query, and returns its hits.
func search(ctx context.Context, x *index, query uint64, goal engine.Goal) ([]bnb.Hit, error) {
	var e engine.Engine
	part := drive.Part(&bnb.Space{Len: x.n}, x)
	e.Start(ctx, &goal)
	e.Add(&part, &probe{x.store, []uint64{query}})
	if e.Run() {
		engine.Sweep(&e)
	}
	hits, _, err := e.Finish()
	return hits, err
}

func TestSearchesOfLongBuckets(t *testing.T) {
	const query = 77
	x, items := withLongBuckets(t, 6*blockSize)
	for _, radius := range []int{0, 2, 64} {
		goal := engine.Everything()
		goal.Radius = float64(radius)
		want := slices.DeleteFunc(slices.Clone(items), func(hash uint64) bool { return bits.OnesCount64(hash^query) > radius })
		if hits, err := search(t.Context(), x, query, goal); err != nil || len(hits) != len(want) {
			t.Errorf("within %d there are %d hits, want %d, error %v", radius, len(hits), len(want), err)
		}
	}
}

// A filter that passes nothing leaves the engine no distance at which to look at the context.
func TestASweepStopsWithItsContext(t *testing.T) {
	x := indexOf(t, randomHashes(20*blockSize))
	ctx, cancel := context.WithCancel(t.Context())
	asked := 0
	goal := engine.Everything()
	goal.Radius = x.typicalDistance() - 1
	goal.Where = func(int) bool {
		cancel()
		asked++
		return false
	}
	if _, err := search(ctx, x, 0, goal); !errors.Is(err, context.Canceled) || asked > blockSize {
		t.Errorf("got %v after %d items", err, asked)
	}
}

func TestValidate(t *testing.T) {
	x := indexOf(t, randomHashes(fewHashes+1))
	if err := errors.Join(x.Validate(), (&index{store: x.store}).Validate()); err != nil {
		t.Error(err)
	}
	for name, forge := range map[string]func(*index){
		"no groups":     func(x *index) { x.Groups = 0 },
		"many groups":   func(x *index) { x.Groups = maxGroups + 1 },
		"no tables":     func(x *index) { x.Tables = 0 },
		"long keys":     func(x *index) { x.KeyBits = 64 },
		"short keys":    func(x *index) { x.KeyBits-- },
		"endless":       func(x *index) { x.Stages = math.MaxInt32 },
		"patient":       func(x *index) { x.Patience = math.MaxInt32 },
		"few places":    func(x *index) { x.places = x.places[1:] },
		"a high place":  func(x *index) { x.places[5] = 64 },
		"a low place":   func(x *index) { x.places[5] = -1 },
		"a first start": func(x *index) { x.starts[0] = -1 },
		"a start":       func(x *index) { x.starts[len(x.starts)-9] = 0 },
		"a last start":  func(x *index) { x.starts[len(x.starts)-1]++ },
		"no padding":    func(x *index) { x.entries = x.entries[:len(x.entries)-1] },
		"an item":       func(x *index) { x.entries[x.tables()*x.n-1] = uint64(x.n) },
	} {
		forged := *x
		forged.places = slices.Clone(x.places)
		forged.starts = slices.Clone(x.starts)
		forged.entries = slices.Clone(x.entries)
		forge(&forged)
		if forged.Validate() == nil {
			t.Errorf("%s: it passed", name)
		}
	}
}

// The tables should take about as long as the scan at the last radius that the policy gives them.
func BenchmarkRadius(b *testing.B) {
	items := randomHashes(1 << 20)
	x := indexOf(b, items)
	for radius := x.Stages - 3; radius <= x.Stages+1; radius++ {
		for name, stages := range map[string]int32{"tables": radius + 1, "scan": 0} {
			forced := *x
			forced.policy = policy{Stages: stages}
			goal := engine.Everything()
			goal.Radius = float64(radius)
			b.Run(fmt.Sprintf("last%+d/%s", radius-(x.Stages-1), name), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					_, _ = search(context.Background(), &forced, items[i%len(items)], goal)
				}
			})
		}
	}
}
