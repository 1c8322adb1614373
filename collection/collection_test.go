package collection_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nearby-go/nearby/collection"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

type (
	point = []float32
	label struct {
		Version int
		Text    string
	}
	points = collection.Collection[point, label]
	entry  = collection.Entry[point, label]
	model  = map[string]entry
)

var l2 = vector.L2[float32]{}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func tagsOf(l label) []string {
	return []string{fmt.Sprint("mod2=", l.Version%2), fmt.Sprint("mod5=", l.Version%5)}
}

func openPoints(dir string) (*points, error) {
	return collection.Open[point, label](dir, l2, collection.Tags(tagsOf))
}

// open returns a collection that is closed at the end of the test, if not before.
func open(t *testing.T, dir string) *points {
	t.Helper()
	c, err := openPoints(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// made returns the entry for a key and a version, so that a reader can tell an item that goes with another value.
func made(key string, version int) entry {
	random := rand.New(rand.NewPCG(1, uint64(version)))
	return entry{Key: key, Item: point{random.Float32(), random.Float32(), float32(version)}, Value: label{version, strings.Repeat(key, version%40)}}
}

// numbered returns the entries of some versions, each under a key of its own.
func numbered(from, to int) (entries []entry) {
	for version := from; version < to; version++ {
		entries = append(entries, made(fmt.Sprint("k", version), version))
	}
	return entries
}

func modelOf(entries []entry) model {
	m := model{}
	for _, e := range entries {
		m[e.Key] = e
	}
	return m
}

func keysOf(entries []entry) []string { return slices.Collect(maps.Keys(modelOf(entries))) }

// contents returns what a search of everything finds, having checked that the other reads agree.
func contents(t *testing.T, c *points) model {
	t.Helper()
	got := model{}
	hits := must(c.Search(t.Context(), point{0, 0, 0}, index.Within(math.Inf(1))))
	for _, hit := range hits {
		got[hit.Key] = entry{Key: hit.Key, Item: hit.Item, Value: hit.Value}
		item, value, err := c.Get(hit.Key)
		if err != nil || !slices.Equal(item, hit.Item) || value != hit.Value {
			t.Fatalf("the hit is %v, but Get gives %v, %v, %v", hit, item, value, err)
		}
	}
	if len(hits) != len(got) || c.Len() != len(got) || len(c.Keys()) != len(got) {
		t.Fatalf("%d hits have %d keys, the length is %d, and Keys lists %d", len(hits), len(got), c.Len(), len(c.Keys()))
	}
	return got
}

func expect(t *testing.T, c *points, want model) {
	t.Helper()
	if got := contents(t, c); !reflect.DeepEqual(got, want) {
		t.Fatalf("the %d entries differ from the %d wanted", len(got), len(want))
	}
}

func TestPutReplacesAndDeleteRemoves(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "there")
	c := open(t, dir)
	odd := "\xff\x00 no UTF-8"
	long := strings.Repeat("k", 100_000)
	check(c.PutAll([]entry{made("a", 1), made("b", 2), made("a", 3), made("", 4), made(odd, 40), made(long, 80)}))
	check(c.Put("b", made("b", 5).Item, made("b", 5).Value))
	if err := c.DeleteAll([]string{"a", "c"}); !errors.Is(err, collection.ErrNotFound) || !strings.Contains(err.Error(), `"c"`) {
		t.Errorf("an unknown key gives %v", err)
	}
	check(c.PutAll([]entry{made("c", 6)}))
	check(c.DeleteAll([]string{"c", "c"}))
	if _, _, err := c.Get("c"); !errors.Is(err, collection.ErrNotFound) {
		t.Errorf("a deleted key gives %v", err)
	}
	want := modelOf([]entry{made("a", 3), made("b", 5), made("", 4), made(odd, 40), made(long, 80)})
	expect(t, c, want)

	check(c.Close())
	_, _, errGet := c.Get("a")
	_, errSearch := c.Search(t.Context(), point{0, 0, 0}, index.Nearest(1))
	for _, err := range []error{errGet, errSearch, c.Put("a", point{0, 0, 0}, label{}), c.Delete("a"), c.Close()} {
		if !errors.Is(err, fs.ErrClosed) {
			t.Errorf("a call after Close gives %v", err)
		}
	}
	expect(t, open(t, dir), want)
}

func TestABadWriteNamesItsKeyAndChangesNothing(t *testing.T) {
	dir := t.TempDir()
	c := must(collection.Open[point, any](dir, l2))
	check(c.Put("good", point{1, 2}, nil))
	for _, size := range []int{1, 300} {
		for _, bad := range []collection.Entry[point, any]{
			{Key: "good", Item: point{1}},
			{Key: "nil"},
			{Key: "NaN", Item: point{1, float32(math.NaN())}},
			{Key: "no JSON", Item: point{1, 2}, Value: func() {}},
		} {
			batch := slices.Repeat([]collection.Entry[point, any]{{Key: "other", Item: point{3, 4}}}, size)
			err := c.PutAll(append(batch, bad))
			if e, ok := errors.AsType[*collection.KeyError](err); !ok || !slices.Equal(e.Keys, []string{bad.Key}) {
				t.Errorf("%s gives %v", bad.Key, err)
			}
		}
	}
	check(c.Close())
	c = must(collection.Open[point, any](dir, l2))
	defer c.Close()
	if item, _, err := c.Get("good"); c.Len() != 1 || !slices.Equal(item, point{1, 2}) {
		t.Errorf("there are %d entries, and the first is %v, %v", c.Len(), item, err)
	}
}

func TestNothingIsSharedWithTheCaller(t *testing.T) {
	m := metric.Func(func(a, b []int) float64 { return math.Abs(float64(a[0] - b[0])) })
	c := must(collection.Open[[]int, map[string]any](t.TempDir(), m))
	defer c.Close()
	item, value := []int{1}, map[string]any{"tags": []any{"a"}, "n": 1.5}
	check(c.Put("key", item, value))
	for range 3 {
		item[0] = 7
		clear(value)
		hit := must(c.Where(func(_ string, v map[string]any) bool { return v["n"] == 1.5 }).Search(t.Context(), []int{1}, index.Within(0)))[0]
		hit.Item[0] = 7
		clear(hit.Value)
		var err error
		item, value, err = c.Get("key")
		if err != nil || item[0] != 1 || !reflect.DeepEqual(value, map[string]any{"tags": []any{"a"}, "n": 1.5}) {
			t.Fatalf("the entry has become %v, %v, %v", item, value, err)
		}
	}
}

func TestNoFieldOfAValueIsSharedWithTheCaller(t *testing.T) {
	type value struct {
		At    time.Time
		Lists [1]struct{ Of []int }
	}
	c := must(collection.Open[point, value](t.TempDir(), l2))
	defer c.Close()
	var v value
	v.Lists[0].Of = []int{1}
	check(c.Put("key", point{0}, v))
	for range 3 {
		v.Lists[0].Of[0] = 7
		v = must(c.Search(t.Context(), point{0}, index.Nearest(1)))[0].Value
		if v.Lists[0].Of[0] != 1 {
			t.Fatalf("the value has become %v", v)
		}
	}
}

func TestItemsOfEveryShape(t *testing.T) {
	type person struct {
		Name string
		Age  *int
	}
	roundTrip(t, strs.Levenshtein{}, "", "naïve")
	roundTrip(t, vector.Hamming64{}, 0, math.MaxUint64)
	roundTrip(t, vector.Hamming{}, []byte{1, 2, 3}, []byte{0, 0, 7})
	roundTrip(t, vector.L1[float64]{}, []float64{1}, []float64{2})
	roundTrip(t, vector.Haversine{}, vector.LatLon{Lat: 1, Lon: 2}, vector.LatLon{})
	roundTrip(t, sets.Jaccard[string]{}, sets.Of("a", "b"), sets.Of("c"))
	roundTrip(t, metric.By(func(p person) string { return p.Name }, strs.Damerau{}), person{"Ada", new(36)}, person{})
}

// roundTrip reads some items back, from the saved index and then from the store alone.
func roundTrip[T any](t *testing.T, m metric.Metric[T], items ...T) {
	dir := t.TempDir()
	c := must(collection.Open[T, int](dir, m))
	for i, item := range items {
		check(c.Put(fmt.Sprint(i), item, i))
	}
	check(c.Close())
	for range 2 {
		c = must(collection.Open[T, int](dir, m))
		for i, item := range items {
			hit := must(c.Search(t.Context(), item, index.Nearest(1)))[0]
			if hit.Value != i || hit.Distance != 0 || !reflect.DeepEqual(hit.Item, item) {
				t.Errorf("%v came back as %v", item, hit)
			}
		}
		check(c.Close())
		check(os.Remove(filepath.Join(dir, "index.nearby")))
	}
}

func TestWhatMayChangeBetweenRuns(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir)
	check(c.PutAll([]entry{{Key: "diagonal", Item: point{2, 2}, Value: label{Version: 1}}, {Key: "straight", Item: point{3, 0}}}))
	check(c.Close())

	type wider struct {
		Version int
		Owner   string
	}
	logged := captureLog(t)
	d := must(collection.Open[point, wider](dir, vector.L1[float32]{}))
	hits := must(d.Search(t.Context(), point{0, 0}, index.Nearest(2)))
	if hits[0].Key != "straight" || hits[1].Value != (wider{Version: 1}) || hits[1].Distance != 4 || logged.Len() == 0 {
		t.Errorf("another metric and a new field give %v, and log %q", hits, logged)
	}
	check(d.Close())

	if _, err := collection.Open[[]float64, label](dir, vector.L2[float64]{}); err == nil || !strings.Contains(err.Error(), "[]float32") {
		t.Errorf("another item type gives %v", err)
	}
	e := must(collection.Open[point, int](dir, l2))
	defer e.Close()
	_, _, errGet := e.Get("diagonal")
	_, errFilter := e.Where(func(string, int) bool { return false }).Search(t.Context(), point{0, 0}, index.Nearest(1))
	if errGet == nil || errFilter == nil {
		t.Errorf("a value that does not fit gives %v and %v", errGet, errFilter)
	}
}

func TestMisusedSearches(t *testing.T) {
	c := must(collection.Open[point, label](t.TempDir(), l2))
	defer c.Close()
	check(c.PutAll(numbered(0, 5)))
	q := point{0, 0, 0}
	_, errTag := c.Tagged("a").Search(t.Context(), q, index.Nearest(1))
	_, errIDs := c.Search(t.Context(), q, index.Nearest(1).Among([]int{1}))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, errContext := c.Search(ctx, q, index.Nearest(1))
	if errTag == nil || errIDs == nil || !errors.Is(errContext, context.Canceled) {
		t.Errorf("the errors are %v, %v and %v", errTag, errIDs, errContext)
	}
}

func TestConcurrentWritesShareASync(t *testing.T) {
	c := open(t, t.TempDir())
	entries := numbered(0, 20)
	check(c.PutAll(entries[:1]))
	queued, release := c.HoldWrites()
	var writers sync.WaitGroup
	for _, e := range entries {
		writers.Go(func() { check(c.Put(e.Key, e.Item, e.Value)) })
	}
	writers.Go(func() {
		if c.Put("bad", point{1}, label{}) == nil {
			t.Error("a bad write passed among good ones")
		}
	})
	for queued() <= len(entries) {
		runtime.Gosched()
	}
	expect(t, c, modelOf(entries[:1])) // reads do not wait
	release()
	writers.Wait()
	if c.Syncs() != 2 {
		t.Errorf("the writes took %d syncs", c.Syncs()-1)
	}
	expect(t, c, modelOf(entries))
}

func TestAPanicInTheMetricReachesItsWriter(t *testing.T) {
	m := metric.Func(func(a, b float64) float64 {
		if a == 13 {
			panic("unlucky")
		}
		return math.Abs(a - b)
	})
	c := must(collection.Open[float64, int](t.TempDir(), m))
	defer c.Close()
	func() {
		defer func() {
			if cause := recover(); cause != "unlucky" {
				t.Errorf("recovered %v", cause)
			}
		}()
		_ = c.Put("a", 13, 0)
	}()
	if err := c.Put("b", 1, 0); err != nil || c.Len() != 1 {
		t.Errorf("the next put leaves %d entries, with the error %v", c.Len(), err)
	}
}

// A delete is on disk before the index hears of it, and the index can refuse it.
func TestADeleteHoldsThoughTheIndexFails(t *testing.T) {
	var broken atomic.Bool
	m := metric.Func(func(a, b point) float64 {
		if broken.Load() {
			return math.NaN()
		}
		return l2.Distance(a, b)
	})
	c := must(collection.Open[point, label](t.TempDir(), m))
	defer c.Close()
	entries := numbered(0, 100)
	check(c.PutAll(entries))
	broken.Store(true)
	check(c.DeleteAll(keysOf(entries[:60])))
	broken.Store(false)
	expect(t, c, modelOf(entries[60:]))
	if err := c.Delete("k60"); err == nil || !strings.Contains(err.Error(), "NaN") {
		t.Errorf("the next write gives %v", err)
	}
	check(c.Delete("k60"))
	expect(t, c, modelOf(entries[61:]))
}

// Each writer has keys of its own and a model of them. Two keys change only together, for the readers to watch.
func TestModel(t *testing.T) {
	collection.MaintainEagerly(t)
	dir := t.TempDir()
	models := []model{{}, {}, {}}
	for round := range 3 {
		c := open(t, dir)
		var writers, readers sync.WaitGroup
		var done atomic.Bool
		for i, own := range models {
			writers.Go(func() { writeAndCheck(t, c, fmt.Sprint(i, "/"), own, rand.New(rand.NewPCG(uint64(round), uint64(i)))) })
			readers.Go(func() {
				for !done.Load() {
					checkTwins(t, c, fmt.Sprint(i, "/"))
					time.Sleep(time.Millisecond)
				}
			})
		}
		writers.Wait()
		done.Store(true)
		readers.Wait()
		want := model{}
		for _, own := range models {
			maps.Copy(want, own)
		}
		expect(t, c, want)
		check(c.Close())
	}
}

func checkTwins(t *testing.T, c *points, prefix string) {
	twins := c.Where(func(key string, _ label) bool { return strings.HasPrefix(key, prefix+"twin") })
	hits := must(twins.Search(t.Context(), point{0, 0, 0}, index.Nearest(5)))
	if len(hits) > 0 && (len(hits) != 2 || hits[0].Value.Version != hits[1].Value.Version || hits[0].Item[2] != float32(hits[0].Value.Version)) {
		t.Errorf("a reader saw %v", hits)
	}
}

func writeAndCheck(t *testing.T, c *points, prefix string, own model, random *rand.Rand) {
	draw := func() entry { return made(fmt.Sprint(prefix, random.IntN(500)), random.IntN(1e6)) }
	put := func(entries ...entry) {
		check(c.PutAll(entries))
		maps.Copy(own, modelOf(entries))
	}
	for range 50 {
		switch step := random.IntN(10); step {
		case 0:
			entries := make([]entry, random.IntN(300))
			for i := range entries {
				entries[i] = draw()
			}
			put(entries...)
		case 1:
			keys := slices.DeleteFunc(slices.Sorted(maps.Keys(own)), func(key string) bool { return random.IntN(3) == 0 || strings.Contains(key, "twin") })
			check(c.DeleteAll(keys))
			maps.DeleteFunc(own, func(key string, _ entry) bool { return slices.Contains(keys, key) })
		case 2, 3:
			key := draw().Key
			_, held := own[key]
			if err := c.Delete(key); held != (err == nil) {
				t.Errorf("%s was held: %v, and its delete gives %v", key, held, err)
			}
			delete(own, key)
		case 4, 5:
			version := random.IntN(1e6)
			put(made(prefix+"twin1", version), made(prefix+"twin2", version))
		default:
			put(draw())
		}
		checkSearch(t, c, prefix, own, draw().Item, random.IntN(3))
	}
}

// checkSearch compares a search among a writer's keys and under so many tags with a loop.
func checkSearch(t *testing.T, c *points, prefix string, own model, q point, tagCount int) {
	const k = 4
	tags := []string{"mod2=1", "mod5=3"}[:tagCount]
	view := c.Where(func(key string, _ label) bool { return strings.HasPrefix(key, prefix) })
	for _, tag := range tags {
		view = view.Tagged(tag)
	}
	var got, want []float64
	for _, e := range own {
		if slices.Equal(tagsOf(e.Value)[:tagCount], tags) {
			want = append(want, l2.Distance(q, e.Item))
		}
	}
	slices.Sort(want)
	for _, hit := range must(view.Search(t.Context(), q, index.Nearest(k))) {
		got = append(got, hit.Distance)
		if !reflect.DeepEqual(own[hit.Key], entry{Key: hit.Key, Item: hit.Item, Value: hit.Value}) {
			t.Errorf("found %v, want %v", hit, own[hit.Key])
		}
	}
	if want = want[:min(k, len(want))]; !slices.Equal(got, want) {
		t.Errorf("under the tags %v the distances are %v, want %v", tags, got, want)
	}
}

func TestEachVectorIsInMemoryOnce(t *testing.T) {
	const n, dim = 2000, 1024
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	if testing.Short() {
		t.Skip("it builds an index of long vectors")
	}
	dir := t.TempDir()
	before := heap()
	c := open(t, dir)
	entries := numbered(0, n)
	for i := range entries {
		entries[i].Item = append(entries[i].Item, make(point, dim-3)...)
	}
	check(c.PutAll(entries))
	clear(entries)
	if grown := heap() - before; grown > n*dim*4*3/2 || c.Len() != n {
		t.Errorf("%d bytes of vectors take %d", n*dim*4, grown)
	}
}

func TestSearchingAloneLinksNoStore(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a process")
	}
	imports := string(must(exec.Command("go", "list", "-deps", "..", "../vector", "../strs", "../sets", "../index/...").Output()))
	if !strings.Contains(imports, "nearby/index") || strings.Contains(imports, "bbolt") || strings.Contains(imports, "gofrs/flock") {
		t.Errorf("a program that searches links\n%s", imports)
	}
}
