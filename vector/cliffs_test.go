package vector_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

func normals(seed uint64, n, dim int) [][]float32 {
	r := rand.New(rand.NewPCG(seed, 0))
	rows := make([][]float32, n)
	for i := range rows {
		rows[i] = make([]float32, dim)
		for j := range dim {
			rows[i][j] = float32(r.NormFloat64())
		}
	}
	return rows
}

// stretches give an item's length a factor.
var stretches = []struct {
	name   string
	factor func(r *rand.Rand, i int) float64
}{
	{"clean", func(*rand.Rand, int) float64 { return 1 }},
	{"one long", func(_ *rand.Rand, i int) float64 { return 1 + 1e6*only(i == 77) }},
	{"a ladder", func(_ *rand.Rand, i int) float64 { return math.Pow(100, float64(i)*only(i < 15)) }},
	{"many long", func(_ *rand.Rand, i int) float64 { return 1 + 1e6*only(i%20 == 0) + 1e12*only(i == 77) }},
	{"mostly zero", func(_ *rand.Rand, i int) float64 { return only(i%3 == 0) + 1e6*only(i == 77) }},
	{"lognormal", func(r *rand.Rand, _ int) float64 { return math.Exp(3 * r.NormFloat64()) }},
}

func only(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func stretched(n, dim int, factor func(*rand.Rand, int) float64) [][]float32 {
	r := rand.New(rand.NewPCG(7, 0))
	rows := normals(1, n, dim)
	for i, row := range rows {
		f := float32(factor(r, i))
		for j := range row {
			row[j] *= f
		}
	}
	return rows
}

func TestLongVectorsSpareTheRest(t *testing.T) {
	const n = 3000
	m := vector.InnerProduct[float32]{}
	for _, stretch := range stretches {
		for dim, b := range map[int]bnb.Builder{4: trees.KD{}, 40: dds.Scan{}} {
			t.Run(fmt.Sprint(stretch.name, dim), func(t *testing.T) {
				x := must(index.New(stretched(n, dim, stretch.factor), m, b))
				queries := normals(2, 6, dim)
				var file bytes.Buffer
				path := filepath.Join(t.TempDir(), "index")
				if err := x.Save(&file); err != nil || os.WriteFile(path, file.Bytes(), 0o600) != nil {
					t.Fatal(err)
				}
				loaded := must(index.Load(&file, m, b))
				mapped := must(index.Open(path, m, b))
				defer mapped.Close()
				proptest.Index(t, loaded, queries[:2])
				var r index.Result[[]float32]
				for _, q := range queries {
					want := must(x.Nearest(q, 10))
					err := mapped.SearchInto(&r, q, index.Nearest(10))
					if err != nil || r.Calls > n/10 || r.Neighbors[0].ID != want[0].ID || r.Neighbors[9].ID != want[9].ID {
						t.Fatalf("%d calls give %v, %v; want %v", r.Calls, r.Neighbors, err, want)
					}
				}
			})
		}
	}
}

// BenchmarkLongVectors should find none more than three times as slow as clean data.
func BenchmarkLongVectors(b *testing.B) {
	for _, dim := range []int{4, 64} {
		for _, n := range []int{10_000, 100_000} {
			for _, stretch := range stretches {
				b.Run(fmt.Sprintf("dim=%d/n=%d/%s", dim, n, stretch.name), func(b *testing.B) {
					timeSearches(b, must(nearby.New(stretched(n, dim, stretch.factor), vector.InnerProduct[float32]{})), dim)
				})
			}
		}
	}
}

// BenchmarkChoice times both structures on each side of the dimension where the choice between them turns.
func BenchmarkChoice(b *testing.B) {
	m := vector.L2[float32]{}
	for _, dim := range []int{6, 10, 14, 20} {
		for _, builder := range []bnb.Builder{trees.KD{}, dds.Scan{}, nearby.Auto(m)} {
			b.Run(fmt.Sprintf("dim=%d/%T", dim, builder), func(b *testing.B) {
				timeSearches(b, must(index.New(normals(1, 100_000, dim), m, builder)), dim)
			})
		}
	}
}

func timeSearches(b *testing.B, x *index.Index[[]float32], dim int) {
	queries := normals(2, 200, dim)
	var r index.Result[[]float32]
	for i := 0; b.Loop(); i++ {
		if err := x.SearchInto(&r, queries[i%len(queries)], index.Nearest(10)); err != nil {
			b.Fatal(err)
		}
	}
}

func TestTermThatRoundsBelowZero(t *testing.T) {
	squares := vector.Sum[float64]{Term: func(_ int, a, b float64) float64 { return a*a - 2*a*b + b*b }}
	items := make([][]float64, 600)
	negative := 0
	for i := range items {
		items[i] = []float64{0.3 + float64(i)*1e-12, 1 + float64(i)}
		negative += int(only(squares.Term(0, 0.3, items[i][0]) < 0))
	}
	hits, err := must(nearby.New(items, squares)).Nearest([]float64{0.3, 8}, len(items))
	if negative == 0 || err != nil || len(hits) != len(items) || hits[0].ID != 7 || hits[0].Distance < 0 {
		t.Errorf("with %d negative terms, a search gives %d results and the error %v", negative, len(hits), err)
	}
}

func TestOverflowIsAnError(t *testing.T) {
	items := append(slices.Repeat([][]float64{{1, 1}}, 3), []float64{1e308, 1e308})
	gaps := vector.Sum[float64]{Term: func(_ int, a, b float64) float64 { return math.Abs(a - b) }}
	for name, err := range map[string]error{
		"sum":              failure(must(nearby.New(items, gaps)).Nearest([]float64{0, 0}, 4)),
		"negative product": failure(must(nearby.New(items, vector.InnerProduct[float64]{})).Nearest([]float64{-2, -2}, 4)),
		"positive product": failure(must(nearby.New(items, vector.InnerProduct[float64]{})).Nearest([]float64{2, 2}, 1)),
	} {
		if !strings.Contains(fmt.Sprint(err), "item 3: its distance from the query is NaN") {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}

func TestInfiniteTermRulesOut(t *testing.T) {
	atMost := vector.Sum[float64]{Term: func(_ int, a, b float64) float64 {
		if b > a {
			return math.Inf(1)
		}
		return a - b
	}}
	hits, err := must(nearby.New([][]float64{{1, 1}, {1, 9}, {2, 2}}, atMost)).Nearest([]float64{3, 3}, 3)
	if err != nil || len(hits) != 2 || hits[0].ID != 2 {
		t.Errorf("got %v, %v", hits, err)
	}
}
