package nearby_test

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

func loaded[T any](t rapid.TB, file []byte, m metric.Metric[T]) *index.Index[T] {
	t.Helper()
	x, err := nearby.Load(bytes.NewReader(file), m)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func comesBack[T any](t *testing.T, items ...T) {
	t.Helper()
	m := metric.Func(func(_, _ T) int { return 0 })
	y := loaded(t, saved(t, indexOf(t, items, m, trees.VP{})), m)
	if got := maps.Collect(y.All()); !reflect.DeepEqual(got, maps.Collect(slices.All(items))) {
		t.Errorf("%#v came back as %#v", items, got)
	}
}

func TestUsersTypesComeBack(t *testing.T) {
	type (
		celsius       float32
		series        []celsius
		name          string
		tagged[V any] struct {
			Tag   name
			Value V
		}
	)
	comesBack(t, series{1, 2}, series{3, 4})
	comesBack(t, series{1}, series{}, nil)
	comesBack(t, nil, series{})
	comesBack[name](t, "", "\xff")
	comesBack(t, tagged[map[name][]int]{"a", map[name][]int{"nil": nil, "empty": {}}}, tagged[map[name][]int]{})
	comesBack(t, tagged[big.Int]{"b", *big.NewInt(-7)})
	comesBack(t, big.NewRat(1, 3), nil)
	comesBack(t, time.Time{}, time.Unix(1e9, 1).UTC())
}

// A time loses its monotonic reading and its zone's name, so distances may shift.
func TestTimesThatShift(t *testing.T) {
	zone := time.FixedZone("far away", 5*3600+60)
	times := sample(1, 300, func(r *rand.Rand) time.Time {
		return time.Unix(r.Int64N(1000), 0).In([]*time.Location{time.UTC, zone}[r.IntN(2)])
	})
	reading := func(t time.Time) float64 { return float64(t.Unix()) + 50*float64(len(t.Location().String())) }
	m := metric.Func(func(a, b time.Time) float64 { return math.Abs(reading(a) - reading(b)) })
	y, built := loadWatched(t, saved(t, indexOf(t, times, m, trees.VP{})), m, trees.VP{})
	if !built {
		t.Error("it kept the bounds of the old distances")
	}
	proptest.Index(t, y, times[:2])
}

// Save must fail, rather than replace a good file by one that Load refuses.
func TestSaveRefusesToChangeDistances(t *testing.T) {
	shared := new(int)
	m := metric.Func(func(a, b *int) int { return map[bool]int{false: 1}[a == b] })
	err := indexOf(t, []*int{new(int), shared, shared}, m, trees.VP{}).Save(io.Discard)
	if err == nil || !strings.Contains(err.Error(), "items 1, 2: they are 0 apart, but would be 1 apart") {
		t.Errorf("got %v", err)
	}
}

func TestReindex(t *testing.T) {
	points := sample(1, 300, someVector[float64](3))
	x := indexOf(t, points[:260], vector.L2[float64]{}, trees.KD{})
	if _, err := x.InsertAll(points[260:]); err != nil || x.Delete(299) != nil {
		t.Fatal("a write failed")
	}
	file := saved(t, x)
	y, err := index.Reindex(bytes.NewReader(file), vector.L1[float64]{}, trees.KD{})
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(maps.Collect(y.All()), maps.Collect(x.All())) || y.Metric() != (vector.L1[float64]{}) {
		t.Error("it has other items, or another metric")
	}
	proptest.Index(t, y, points[:2])
	if id, err := y.Insert(points[0]); id != 300 {
		t.Errorf("the next id is %d, %v", id, err)
	}
	if _, err := index.Reindex(bytes.NewReader(file), strs.Levenshtein{}, trees.VP{}); err == nil {
		t.Error("vectors were read as strings")
	}
}

func TestSeveralIndexesInAStream(t *testing.T) {
	m, sizes := strs.Levenshtein{}, []int{3, 0, 500}
	var all []byte
	for _, n := range sizes {
		all = append(all, saved(t, indexOf(t, sample(1, n, someWord), m, nearby.Auto(m)))...)
	}
	all = append(all, "rest"...)
	path := filepath.Join(t.TempDir(), "indexes")
	err1 := os.WriteFile(path, all, 0o600)
	file, err2 := os.Open(path)
	pipe, w, err3 := os.Pipe()
	if err := errors.Join(err1, err2, err3); err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	defer pipe.Close()
	go func() { _, _ = w.Write(all); w.Close() }()
	slow := iotest.DataErrReader(iotest.OneByteReader(bytes.NewReader(all)))
	for name, r := range map[string]io.Reader{"file": file, "pipe": pipe, "slow reader": slow} {
		for _, n := range sizes {
			if x, err := nearby.Load(r, m); err != nil || x.Len() != n {
				t.Fatalf("in a %s, the index of %d items gave %v", name, n, err)
			}
		}
		if rest, err := io.ReadAll(r); string(rest) != "rest" {
			t.Errorf("a %s was left with %q, %v", name, rest, err)
		}
	}
}

// Each new key keeps the distances, but not the coordinates or letters that the structure holds.
func TestLoadNoticesOtherKeys(t *testing.T) {
	mirror := func(v []float64) []float64 { return []float64{-v[1], v[0]} }
	checkKeys(t, sample(1, 2500, someVector[float64](2)), vector.L2[float64]{}, slices.Clone, mirror)
	words := sample(1, 2500, func(r *rand.Rand) string { return letters(r, "a B c D", 7) })
	checkKeys(t, words, strs.Levenshtein{}, strings.ToLower, strings.ToUpper)
	checkKeys(t, words, metric.By(strings.Clone, strs.Levenshtein{}), strings.ToLower, strings.ToUpper)
}

func checkKeys[T any](t *testing.T, items []T, inner metric.Metric[T], was, now func(T) T) {
	t.Helper()
	m := metric.By(was, inner)
	file := saved(t, indexOf(t, items, m, nearby.Auto(m)))
	if _, built := loadWatched(t, file, m, nearby.Auto(m)); built {
		t.Error("the same keys led to a build")
	}
	proptest.Index(t, loaded(t, file, metric.By(now, inner)), items[:2])
}
