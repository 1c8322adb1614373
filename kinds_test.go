package nearby_test

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

// A kind is an item type under a metric, with the structures to try beside the automatic one.
type kind[T any] struct {
	name   string
	metric metric.Metric[T]
	make   func(*rand.Rand) T
	others []bnb.Builder
}

type anyKind interface {
	fmt.Stringer
	runMachine(*testing.T)
	checkRestores(*testing.T)
	checkOldFiles(*testing.T)
	checkDamage(*testing.T)
	checkForgery(*testing.T)
	checkCopies(*testing.T)
	checkCancel(*testing.T)
	checkKernels(*testing.T)
	targets(testing.TB) []target
	fuzzTarget(testing.TB) (seed []byte, load func([]byte) error)
}

// The later kinds are newer than the files in testdata.
var kinds = slices.Concat(firstKinds, []anyKind{
	kind[string]{"swapped-reads", strs.Damerau{}, someRead, nil},
	kind[string]{"indel-words", strs.Indel{}, someWord, nil},
	kind[string]{"ratio-reads", strs.Ratio{}, someRead, nil},
	kind[string]{"normalized-words", strs.Normalized{}, someWord, nil},
	kind[string]{"jaro-words", strs.JaroWinkler{}, someWord, nil},
	kind[string]{"prefix-words", strs.Prefix{}, someWord, nil},
	kind[[]float32]{"bounded-points", metric.Bounded(metric.NonMetric(uphill), vector.L2[float32]{}), someVector[float32](20), []bnb.Builder{trees.KD{}, dds.Scan{}, trees.VP{}}},
	kind[string]{"bounded-words", metric.Bounded(metric.NonMetric(dearerEdits), strs.Damerau{}), someWord, nil},
	kind[[]float64]{"scaled", metric.Capped(1.5, metric.Scaled(0.4, vector.L2[float64]{})), someVector[float64](3), nil},
	kind[person]{"persons", personMetric, somePerson, nil},
	kind[person]{"partial-persons", partialPersonMetric, somePerson, nil},
	kind[sets.Weighted[int]]{"weighted", sets.Cosine[int]{}, func(r *rand.Rand) sets.Weighted[int] { return new(sets.TFIDF[int]).Weigh(someTags(r)) }, nil},
})

// The files in testdata hold what these generators give, so they must not change.
var firstKinds = []anyKind{
	kind[string]{"words", strs.Levenshtein{}, someWord, nil},
	kind[string]{"swapped-words", strs.Damerau{}, someWord, nil},
	kind[string]{"reads", strs.Levenshtein{}, someRead, nil},
	kind[string]{"barcodes", strs.Hamming{}, func(r *rand.Rand) string { return letters(r, "A C G T", 12) }, nil},
	kind[[]float64]{"points", vector.L2[float64]{}, someVector[float64](3), []bnb.Builder{trees.GH{}, dds.Scan{Threshold: 0.7}, trees.KD{LeafSize: 8}}},
	kind[[]float32]{"embeddings", vector.Cosine[float32]{}, someVector[float32](32), []bnb.Builder{dds.Scan{}}},
	kind[[]float32]{"products", vector.InnerProduct[float32]{}, someVector[float32](20), []bnb.Builder{dds.Scan{}}},
	kind[[]float32]{"histograms", vector.L1[float32]{}, someVector[float32](24), []bnb.Builder{dds.Scan{}}},
	kind[[]float64]{"sums", vector.Sum[float64]{Term: func(_ int, a, b float64) float64 { return max(a-b, 0) }}, someVector[float64](12), nil},
	kind[int16]{"scores", metric.Similarity(func(a, b int16) int16 { return a & b }), func(r *rand.Rand) int16 { return int16(r.Uint32()) }, nil},
	kind[vector.LatLon]{"places", vector.Haversine{}, somePlace, nil},
	kind[uint64]{"hashes64", vector.Hamming64{}, someHash, nil},
	kind[[]byte]{"hashes", vector.Hamming{}, someLongHash, nil},
	kind[sets.Set[string]]{"grams", sets.Jaccard[string]{}, func(r *rand.Rand) sets.Set[string] { return sets.Grams(someWord(r), 2) }, nil},
	kind[sets.Set[int]]{"tags", sets.Jaccard[int]{}, someTags, nil},
	kind[[][]float32]{"shapes", sets.Hausdorff(vector.L2[float32]{}), someShape, nil},
	kind[*product]{"records", metric.By(productName, strs.Levenshtein{}), someProduct, nil},
	kind[[2]int]{"cells", metric.Func(blocks), someCell, []bnb.Builder{
		trees.Linear{}, trees.VP{}, trees.MVP{}, trees.BK{}, trees.PostOffice{}, trees.GH{},
		trees.Bisector{}, trees.Bisector{Monotone: true}, trees.GNAT{Degree: 5},
	}},
}

func (k kind[T]) String() string { return k.name }

func (k kind[T]) builders() []bnb.Builder {
	return append([]bnb.Builder{nearby.Auto(k.metric)}, k.others...)
}

func sample[T any](seed uint64, n int, draw func(*rand.Rand) T) []T {
	random, items := rand.New(rand.NewPCG(seed, 0)), make([]T, n)
	for i := range items {
		items[i] = draw(random)
	}
	return items
}

func letters(r *rand.Rand, alphabet string, n int) (s string) {
	all := strings.Fields(alphabet)
	for range n {
		s += all[r.IntN(len(all))]
	}
	return s
}

func someWord(r *rand.Rand) string { return letters(r, "a b c d é \xe9 語", r.IntN(9)) }

// someRead returns one of a few long strings, with a short piece changed.
func someRead(r *rand.Rand) string {
	read, at := letters(rand.New(rand.NewPCG(r.Uint64N(50), 1)), "A C G T", 60), r.IntN(58)
	return read[:at] + letters(r, "A C G T", r.IntN(4)) + read[at+2:]
}

// someVector returns random walks, whose coordinates are correlated, exact and never all 0.
func someVector[F float32 | float64](dim int) func(*rand.Rand) []F {
	return func(r *rand.Rand) []F {
		v, walk := make([]F, dim), 1
		for i := range v {
			walk += 2 * (r.IntN(17) - 8)
			v[i] = F(walk) / 8
		}
		return v
	}
}

func somePlace(r *rand.Rand) vector.LatLon {
	return vector.LatLon{Lat: float64(r.IntN(721)-360) / 4, Lon: float64(r.IntN(1441)-720) / 4}
}

func someHash(r *rand.Rand) uint64 {
	return r.Uint64N(40)*0x9e3779b97f4a7c15 ^ 1<<r.IntN(64) ^ 1<<r.IntN(64)
}

func someLongHash(r *rand.Rand) []byte {
	return fmt.Appendf(nil, "%016x-%016x", someHash(r), r.IntN(99))
}

func someTags(r *rand.Rand) sets.Set[int] {
	return sets.Of(sample(r.Uint64(), r.IntN(8), func(r *rand.Rand) int { return r.IntN(30) - 5 })...)
}

func someShape(r *rand.Rand) [][]float32 {
	return sample(r.Uint64(), 1+r.IntN(3), someVector[float32](2))
}

type product struct {
	Name  string
	Stock map[string]uint
	Sold  bool
	Code  serial
}

func productName(p *product) string { return cmp.Or(p, &product{}).Name } // a fuzzer can make it nil

// A serial has a field that only its own methods can save.
type serial struct{ digits string }

func (s serial) MarshalBinary() ([]byte, error) { return []byte(s.digits), nil }

func (s *serial) UnmarshalBinary(data []byte) error { s.digits = string(data); return nil }

func someProduct(r *rand.Rand) *product {
	return &product{someWord(r), map[string]uint{"a": r.UintN(300), "b": 1}, r.IntN(2) == 0, serial{letters(r, "0 1", 3)}}
}

func someCell(r *rand.Rand) [2]int { return [2]int{r.IntN(60) - 30, r.IntN(60)} }

func blocks(a, b [2]int) int { return int(math.Abs(float64(a[0]-b[0])) + math.Abs(float64(a[1]-b[1]))) }

func indexOf[T any](t rapid.TB, items []T, m metric.Metric[T], b bnb.Builder) *index.Index[T] {
	t.Helper()
	x, err := index.New(items, m, b)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func saved[T any](t rapid.TB, x *index.Index[T]) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := x.Save(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// check is rapid.Check with a small share of -rapid.checks, as there are many structures to try.
func check(t *testing.T, property func(*rapid.T)) {
	checks := flag.Lookup("rapid.checks").Value
	all := checks.String()
	n, _ := strconv.Atoi(all)
	if testing.Short() {
		n /= 4
	}
	_ = checks.Set(strconv.Itoa(max(n/16, 1)))
	defer func() { _ = checks.Set(all) }()
	rapid.Check(t, property)
}
