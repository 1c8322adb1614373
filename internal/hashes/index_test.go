package hashes_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/hashes"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/vector"
)

// clusters returns hashes that are mostly earlier ones with a few bits flipped.
// Each byte has only the bits of a mask.
func clusters(n, size int, mask byte) [][]byte {
	random := rand.New(rand.NewPCG(uint64(n), uint64(size)))
	items := make([][]byte, n)
	for i := range items {
		hash := make([]byte, size)
		for j := range hash {
			hash[j] = byte(random.Uint32()) & mask
		}
		if random.IntN(8) > 0 && i > 0 && size > 0 {
			copy(hash, items[random.IntN(i)])
			for range random.IntN(2 + size/2) {
				hash[random.IntN(size)] ^= 1 << random.IntN(8) & mask
			}
		}
		items[i] = hash
	}
	return items
}

func build(t *testing.T, items [][]byte, b bnb.Builder) *index.Index[[]byte] {
	t.Helper()
	x, err := index.New(items, vector.Hamming{}, b)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

var widths = []struct {
	size int
	mask byte
}{{0, 0}, {1, 0xff}, {3, 0xff}, {8, 0xff}, {8, 0x13}, {8, 0}, {9, 0xff}, {16, 0x0f}, {20, 0xff}, {32, 0xff}, {70, 0xff}}

func TestSearchesAreExact(t *testing.T) {
	for _, w := range widths {
		for _, stages := range []int32{5, 8*int32(w.size) + 1} {
			t.Run(fmt.Sprintf("%d bytes of %#x, %d stages", w.size, w.mask, stages), func(t *testing.T) {
				items := clusters(400, w.size, w.mask)
				queries := append(items[394:], make([]byte, w.size), slices.Repeat([]byte{0xff}, w.size))
				proptest.Index(t, build(t, items[:396], hashes.Eager{Stages: stages}), queries)
			})
		}
	}
}

func TestLargeBucketsOfCopies(t *testing.T) {
	for _, size := range []int{8, 16} {
		items := clusters(15000, size, 0xff)
		for i := range items {
			if i%3 == 1 {
				items[i] = items[0]
			}
		}
		x := build(t, items, hashes.Builder{})
		if !strings.HasPrefix(x.Structure(), "multi-index hashing") {
			t.Fatalf("the structure is %q", x.Structure())
		}
		near := slices.Clone(items[0])
		near[0] ^= 1
		proptest.Index(t, x, [][]byte{items[0], near, items[14999]})

		var r index.Result[[]byte]
		if err := x.SearchInto(&r, items[0], index.Nearest(3)); err != nil || r.Calls > 1500 {
			t.Errorf("3 of 5,000 copies took %d calls, error %v", r.Calls, err)
		}
	}
}

// An entry has no room for some bits of its hash, which must count all the same.
func TestTablesOfUint64s(t *testing.T) {
	var items []uint64
	for _, hash := range clusters(9000, 8, 0xff) {
		items = append(items, binary.LittleEndian.Uint64(hash))
	}
	x, err := nearby.New(items, vector.Hamming64{})
	if err != nil || !strings.HasPrefix(x.Structure(), "multi-index hashing") {
		t.Fatalf("no tables were built, error %v", err)
	}
	for bit := range 64 {
		q := items[bit] ^ 1<<bit
		want := 0
		for _, hash := range items {
			if bits.OnesCount64(hash^q) <= 3 {
				want++
			}
		}
		if got, err := x.Count(q, index.Within(3)); err != nil || got != want {
			t.Errorf("with bit %d flipped there are %d hits, want %d, error %v", bit, got, want, err)
		}
	}
}

func TestSavedTables(t *testing.T) {
	items := clusters(9000, 12, 0xff)
	var file bytes.Buffer
	if err := build(t, items, hashes.Builder{}).Save(&file); err != nil {
		t.Fatal(err)
	}
	x, err := nearby.Load(&file, vector.Hamming{})
	if err != nil {
		t.Fatal(err)
	}
	proptest.Index(t, x, items[:3])
}

func TestVeryWideHashes(t *testing.T) {
	for _, size := range []int{8192, 8193} {
		items := clusters(20, size, 0xff)
		proptest.Index(t, build(t, items[2:], hashes.Builder{}), items[:3])
	}
}

func TestOtherMetricsAreRefused(t *testing.T) {
	if _, err := index.New([][]float64{{1}}, vector.L2[float64]{}, hashes.Builder{}); err == nil {
		t.Error("vectors were indexed as hashes")
	}
}

func TestLargeK(t *testing.T) {
	items := clusters(3000, 8, 0xff)
	for i := 0; i < len(items); i += 16 {
		items[i] = items[0]
	}
	x := build(t, items, hashes.Builder{})
	for _, q := range items[:4] {
		all, _ := x.Within(q, 64)
		for _, k := range []int{128, 512, 2999} {
			for _, every := range []int{1, 5} {
				want := slices.DeleteFunc(slices.Clone(all), func(n index.Neighbor[[]byte]) bool { return n.ID%every != 0 })
				got, err := x.Search(q, index.Nearest(k).Where(func(id int) bool { return id%every == 0 }))
				if err != nil || !slices.EqualFunc(got, want[:min(k, len(want))], func(a, b index.Neighbor[[]byte]) bool { return a.ID == b.ID }) {
					t.Fatalf("k = %d among every %d items: wrong results, error %v", k, every, err)
				}
			}
		}
	}
}

func TestCountOfAScan(t *testing.T) {
	items := make([][]byte, 1<<12)
	for i := range items {
		items[i] = []byte{byte(i), byte(i >> 8)}
	}
	x, half := build(t, items, hashes.Builder{}), index.Within(6)
	for want, query := range map[int]index.Query{ // sums of binomial coefficients
		2510: half, 1486: half.Where(func(id int) bool { return id%2 == 0 }), 1000: half.Budget(1000), 70: half.Nearest(70),
	} {
		if got, err := x.Count(items[0], query); got != want || err != nil {
			t.Errorf("the count is %d, want %d, error %v", got, want, err)
		}
	}
}

func TestJoinYieldsEachPairOnce(t *testing.T) {
	n := 300
	if testing.Short() {
		n = 100
	}
	for _, w := range widths {
		items := clusters(n, w.size, w.mask)
		x := build(t, items, hashes.Eager{Stages: math.MaxInt32})
		for _, radius := range []float64{0, 1, 4.5, float64(2 * w.size), math.Inf(1)} {
			var got, want []bnb.Pair
			tasks, _ := hooks.Of(x).SelfJoin(radius)
			if tasks == nil && w.size*int(w.mask) == 0 { // equal hashes get no tables
				continue
			}
			for _, task := range tasks {
				got = slices.AppendSeq(got, task)
			}
			got = slices.DeleteFunc(got, func(p bnb.Pair) bool { return p.A == p.B })
			slices.SortFunc(got, func(p, q bnb.Pair) int { return cmp.Or(p.A-q.A, p.B-q.B) })
			for a := range items {
				for b := a + 1; b < len(items); b++ {
					if d := (vector.Hamming{}).Distance(items[a], items[b]); d <= radius {
						want = append(want, bnb.Pair{A: a, B: b, Distance: d})
					}
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%d bytes of %#x, radius %v: got %d pairs, want %d, or others", w.size, w.mask, radius, len(got), len(want))
			}
		}
	}
}

func TestABudgetMayEndBeforeAPartWithNoTables(t *testing.T) {
	items := clusters(9100, 8, 0xff)
	x := build(t, items[:9000], hashes.Builder{})
	if _, err := x.InsertAll(items[9000:]); err != nil {
		t.Fatal(err)
	}
	var r index.Result[[]byte]
	if err := x.SearchInto(&r, items[0], index.Nearest(1).Budget(0)); err != nil || r.Exact || len(r.Neighbors) > 0 {
		t.Errorf("the result is %+v, error %v; want an empty one that is not exact", r, err)
	}
}
