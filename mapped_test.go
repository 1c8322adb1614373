package nearby_test

import (
	"bytes"
	"errors"
	"io/fs"
	"iter"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/codec"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

// streamOf yields the rows in one reused slice, and then any error.
func streamOf(rows [][]float32, err error) iter.Seq2[[]float32, error] {
	return func(yield func([]float32, error) bool) {
		var buffer []float32
		for _, row := range rows {
			if buffer = append(buffer[:0], row...); !yield(buffer, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

var l2 = vector.L2[float32]{}

func createFile(t *testing.T, rows [][]float32, m metric.Metric[[]float32]) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "index")
	if err := nearby.Create(path, streamOf(rows, nil), m); err != nil {
		t.Fatal(err)
	}
	return path
}

func openFile(t *testing.T, path string, m metric.Metric[[]float32]) *index.Mapped[[]float32] {
	t.Helper()
	x, err := nearby.Open(path, m)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = x.Close() })
	return x
}

func TestCreateWritesWhatSaveWould(t *testing.T) {
	for _, m := range []metric.Metric[[]float32]{l2, vector.Cosine[float32]{}, vector.InnerProduct[float32]{}} {
		for _, n := range []int{0, 1, 300, 17_000} { // enough for the builder's arrays to lie on disk
			rows := sample(1, n, someVector[float32](16))
			path := createFile(t, rows, m)
			if got, _ := os.ReadFile(path); !bytes.Equal(got, saved(t, indexOf(t, rows, m, nearby.Auto(m)))) {
				t.Errorf("the files of %d items under %T differ", n, m)
			}
			if all, _ := os.ReadDir(filepath.Dir(path)); len(all) != 1 {
				t.Errorf("it left %v", all)
			}
		}
	}
}

func TestCreateStopsAtBadInput(t *testing.T) {
	good, m := []float32{1, 2}, vector.Cosine[float32]{}
	path := createFile(t, [][]float32{good}, m)
	for want, err := range map[string]error{
		"item 0: it has no coordinates":  nearby.Create(path, streamOf([][]float32{{}}, nil), m),
		"item 1: its dimension is 1":     nearby.Create(path, streamOf([][]float32{good, {1}}, nil), m),
		"item 1: it is a zero vector":    nearby.Create(path, streamOf([][]float32{good, {0, 0}}, nil), m),
		"item 2: coordinate 1 is NaN":    nearby.Create(path, streamOf([][]float32{good, good, {1, float32(math.NaN())}}, nil), m),
		"the source broke":               nearby.Create(path, streamOf([][]float32{good, good}, errors.New("the source broke")), m),
		"use New and SaveFile":           nearby.Create(path, streamOf(nil, nil), metric.Func(l2.Distance)),
		"needs a metric and a builder, ": nearby.Create(path, streamOf(nil, nil), nil),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if all, _ := os.ReadDir(filepath.Dir(path)); len(all) != 1 || openFile(t, path, m).Len() != 1 {
		t.Errorf("the old file is not as it was, among %v", all)
	}
}

func TestMappedQueries(t *testing.T) {
	rows := sample(1, 3000, someVector[float32](50))
	x, q := openFile(t, createFile(t, rows, l2), l2), sample(2, 1, someVector[float32](50))[0]
	want := byLoop(l2, maps.Collect(slices.All(rows)), q)[:30]

	nearest, err1 := x.Nearest(q, 30)
	within, err2 := x.Within(q, want[29].Distance)
	batch, err3 := x.Batch(t.Context(), [][]float32{q, q}, index.Nearest(30))
	count, err4 := x.Count(q, index.Within(want[29].Distance))
	item, err5 := x.Item(7)
	var last int
	err4 = errors.Join(err4, x.Each(t.Context(), [][]float32{q}, index.Nearest(30), func(_ int, hits []bnb.Hit) { last = hits[29].ID }))
	var streamed []index.Neighbor[[]float32]
	for hit, err := range x.Stream(q, index.Nearest(30)) {
		streamed, err5 = append(streamed, hit), errors.Join(err5, err)
	}
	if _, err := x.Item(3000); !errors.Is(err, index.ErrNotFound) {
		t.Errorf("an unknown id gave %v", err)
	}
	if err := errors.Join(err1, err2, err3, err4, err5, x.Close()); err != nil {
		t.Fatal(err)
	}
	// All this would fault if a result lay in the map.
	for i, got := range append(batch, nearest, within, streamed) {
		if !sameNeighbors(got, want) {
			t.Errorf("answer %d is %v", i, got)
		}
	}
	if count != 30 || last != want[29].ID || !slices.Equal(item, rows[7]) {
		t.Errorf("got the count %d, the last id %d and the item %v", count, last, item)
	}
	if _, err := x.Nearest(q, 1); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("a closed index gave %v", err)
	}
}

func TestCloseDuringSearches(t *testing.T) {
	rows := sample(1, 3000, someVector[float32](50))
	path := createFile(t, rows, l2)

	x := openFile(t, path, l2)
	closing := index.Nearest(len(rows)).Where(func(int) bool { _ = x.Close(); return true })
	if hits, err := x.Search(rows[0], closing); len(hits) != len(rows) {
		t.Errorf("a search that had begun found %d items, %v", len(hits), err)
	}

	x = openFile(t, path, l2)
	var started, searchers sync.WaitGroup
	started.Add(4)
	for range 4 {
		searchers.Go(func() {
			started.Done()
			for {
				all, err := x.Batch(t.Context(), rows[:8], index.Nearest(1))
				if errors.Is(err, fs.ErrClosed) {
					return
				} else if err != nil || !slices.Equal(all[7][0].Item, rows[7]) {
					t.Errorf("got %v, %v", all, err)
					return
				}
			}
		})
	}
	started.Wait()
	if err := x.Close(); err != nil {
		t.Error(err)
	}
	searchers.Wait()
}

func TestRowsAreCheckedOnFirstTouch(t *testing.T) {
	if !codec.InPlace {
		t.Skip("this machine reads all the rows, to reorder their bytes")
	}
	rows := sample(1, 3000, someVector[float32](50))
	for _, m := range []metric.Metric[[]float32]{l2, vector.InnerProduct[float32]{}} {
		path := createFile(t, rows, m)
		file, _ := os.ReadFile(path)
		file[bytes.Index(file, codec.Bytes(&rows[2000]))] ^= 1
		if err := os.WriteFile(path, file, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, touch := range []func(*index.Mapped[[]float32]) error{
			func(x *index.Mapped[[]float32]) error { _, err := x.Item(2000); return err },
			func(x *index.Mapped[[]float32]) error { _, err := x.Count(rows[0], index.Nearest(3000)); return err },
			func(x *index.Mapped[[]float32]) error {
				_, err := x.Batch(t.Context(), rows[:2], index.Nearest(3000))
				return err
			},
			func(x *index.Mapped[[]float32]) error {
				return x.Each(t.Context(), rows[:2], index.Nearest(3000), func(int, []bnb.Hit) { t.Error("it visited an answer") })
			},
		} {
			x := openFile(t, path, m)
			if _, err := x.Search(rows[0], index.Nearest(1).Where(func(id int) bool { return id < 100 })); err != nil {
				t.Errorf("a search among sound rows gave %v", err)
			}
			if err := touch(x); !errors.Is(err, index.ErrDamaged) {
				t.Errorf("the damaged row gave %v", err)
			}
		}
	}
}

func TestFileChangesWhileMapped(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows lets no one replace a mapped file")
	}
	rows := sample(1, 3000, someVector[float32](50))
	path := createFile(t, rows, l2)
	x := openFile(t, path, l2)
	if err := nearby.Create(path, streamOf(rows[1:], nil), l2); err != nil {
		t.Fatal(err)
	}
	if hits, err := x.Nearest(rows[5], 1); err != nil || hits[0].ID != 5 {
		t.Errorf("after a save to its path, the open index gave %v, %v", hits, err)
	}

	// As when another file is copied over it, in the middle of a batch.
	for _, queries := range [][][]float32{rows[:1], rows[:8]} {
		if err := index.Create(path, streamOf(rows, nil), l2, trees.Linear{}); err != nil {
			t.Fatal(err)
		}
		x = openFile(t, path, l2)
		cutting := index.Nearest(1).Where(func(int) bool { return os.Truncate(path, 0) == nil })
		if all, err := x.Batch(t.Context(), queries, cutting); all != nil || !errors.Is(err, index.ErrDamaged) {
			t.Errorf("got %v, %v", all, err)
		}
	}
}

func TestMappedKeepsTheCallersPanic(t *testing.T) {
	x := openFile(t, createFile(t, [][]float32{{1}}, l2), l2)
	defer func() {
		if got := recover(); got != "mine" {
			t.Errorf("recovered %v", got)
		}
	}()
	_, _ = x.Search([]float32{1}, index.Nearest(1).Where(func(int) bool { panic("mine") }))
}
