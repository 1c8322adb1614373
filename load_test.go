package nearby_test

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

// A watched builder counts its builds.
type watched struct {
	bnb.Builder
	builds *int
}

func (w watched) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	*w.builds++
	return w.Builder.Build(sp)
}

func (w watched) Blank(sp *bnb.Space, layout string) bnb.Flat {
	return drive.Blank(w.Builder, sp, layout)
}

// loadWatched also reports whether loading built anything.
func loadWatched[T any](t *testing.T, file []byte, m metric.Metric[T], b bnb.Builder) (x *index.Index[T], built bool) {
	t.Helper()
	w := watched{b, new(int)}
	x, err := index.Load(bytes.NewReader(file), m, w)
	if err != nil {
		t.Fatal(err)
	}
	return x, *w.builds > 0
}

func (k kind[T]) checkRestores(t *testing.T) {
	for _, b := range k.builders() {
		for _, n := range []int{0, 1, 100, 2500} {
			x := indexOf(t, sample(1, n, k.make), k.metric, b)
			file := saved(t, x)
			y, built := loadWatched(t, file, k.metric, b)
			if built && n > 0 {
				t.Errorf("loading %d items built the %s again", n, x.Structure())
			}
			proptest.Index(t, y, sample(2, 1, k.make))

			// The same file again means the same items, builder and structure.
			y, err := nearby.Load(bytes.NewReader(file), k.metric)
			if err != nil {
				t.Fatal(err)
			}
			if y.Structure() != x.Structure() || !bytes.Equal(saved(t, y), file) {
				t.Errorf("a %s of %d items came back changed, as a %s", x.Structure(), n, y.Structure())
			}
		}
	}
}

func TestLoadRestoresEveryStructure(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.String(), k.checkRestores)
	}
}

// backwards is a user's structure. It is not flat, so a file has no cache of it.
type backwards struct{ n int }

func (backwards) Build(sp *bnb.Space) (bnb.Hierarchy, error) { return backwards{sp.Len}, nil }

func (b backwards) Expand(s *bnb.Search, _ bnb.Node) {
	for i := range b.n {
		s.Scan(b.n - 1 - i)
	}
}

func TestLoadBuildsWhatItCannotRestore(t *testing.T) {
	cells, m := sample(1, 200, someCell), metric.Func(blocks)
	for _, b := range []bnb.Builder{backwards{}, trees.Linear{}} {
		x, built := loadWatched(t, saved(t, indexOf(t, cells, m, b)), m, trees.VP{})
		if !built {
			t.Errorf("a %T was taken for a VP tree", b)
		}
		proptest.Index(t, x, cells[:2])
	}
}

func TestLoadChecksTheMetric(t *testing.T) {
	words, points := sample(1, 500, someWord), sample(1, 50, someVector[float64](3))
	load := func(m, other metric.Metric[string]) error {
		_, err := nearby.Load(bytes.NewReader(saved(t, indexOf(t, words, m, trees.VP{}))), other)
		return err
	}
	edits, swaps := metric.Func(strs.Levenshtein{}.Distance), metric.Func(strs.Damerau{}.Distance)
	vectors := saved(t, indexOf(t, points, vector.Lp[float64]{P: 3}, trees.VP{}))
	_, parameter := nearby.Load(bytes.NewReader(vectors), vector.Lp[float64]{P: 4})
	for want, err := range map[string]error{
		"under levenshtein, not damerau":    load(strs.Levenshtein{}, strs.Damerau{}),
		"under levenshtein, not a function": load(strs.Levenshtein{}, edits),
		"apart when the index was saved":    load(edits, swaps),
		"apart now":                         load(metric.By(strings.Clone, strs.Levenshtein{}), metric.By(func(s string) string { return s + s }, strs.Levenshtein{})),
		"(4)":                               parameter,
	} {
		if !errors.Is(err, index.ErrWrongMetric) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	_, err := nearby.Load(bytes.NewReader(vectors), vector.Lp[float32]{P: 3})
	if err == nil || !strings.Contains(err.Error(), "[]float64, not []float32") {
		t.Errorf("another item type gave %v", err)
	}
}

func TestLoadAllowsForRounding(t *testing.T) {
	scaled := func(factor float64) metric.Metric[[2]int] {
		return metric.Func(func(a, b [2]int) float64 { return factor * float64(blocks(a, b)) })
	}
	cells := sample(1, 200, someCell)
	file := saved(t, indexOf(t, cells, scaled(1), trees.VP{}))
	for factor, want := range map[float64]bool{1 + 0x1p-52: false, 1 + 0x1p-22: true} {
		x, built := loadWatched(t, file, scaled(factor), trees.VP{})
		if built != want {
			t.Errorf("distances that grew by a factor of %v led to a build: %v", factor, built)
		}
		proptest.Index(t, x, cells[:2])
	}
}

// An arc cosine in float32 is coarse among near duplicates, and differs where a CPU fuses the sum.
func TestLoadAllowsForACoarseMetric(t *testing.T) {
	angle := func(fused bool) metric.Metric[float64] {
		return metric.Func(func(a, b float64) float64 {
			ax, ay, bx, by := float32(math.Cos(a)), float32(math.Sin(a)), float32(math.Cos(b)), float32(math.Sin(b))
			cosine := float32(ax*bx) + float32(ay*by)
			if fused {
				cosine = float32(float64(ax)*float64(bx) + float64(float32(ay*by)))
			}
			return math.Acos(float64(min(cosine, 1)))
		})
	}
	x := indexOf(t, sample(1, 500, (*rand.Rand).Float64), angle(false), trees.VP{})
	if _, err := x.InsertAll(sample(2, 60, func(r *rand.Rand) float64 { return 0.7 + r.Float64()/1000 })); err != nil {
		t.Fatal(err)
	}
	y, built := loadWatched(t, saved(t, x), angle(true), trees.VP{})
	if !built {
		t.Error("it kept bounds that were measured with other rounding")
	}
	proptest.Index(t, y, []float64{0.2, 0.7})
}

func TestSaveCopesWithInfiniteDistances(t *testing.T) {
	m := vector.L2[float64]{}
	x := indexOf(t, [][]float64{{math.MaxFloat64}, {-math.MaxFloat64}}, m, trees.Linear{})
	if _, err := nearby.Load(bytes.NewReader(saved(t, x)), m); err != nil {
		t.Error(err)
	}
}

func TestSaveRefusesToLoseFields(t *testing.T) {
	type private struct{ Public, private int }
	x := indexOf(t, []private{{1, 2}}, metric.Func(func(a, b private) int { return max(a.Public-b.Public, b.Public-a.Public) }), trees.VP{})
	path := filepath.Join(t.TempDir(), "index")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := x.SaveFile(path); err == nil || !strings.Contains(err.Error(), "field private; export it, or implement encoding.BinaryMarshaler") {
		t.Errorf("got %v", err)
	}
	if got, _ := os.ReadFile(path); string(got) != "old" {
		t.Errorf("the old file became %q", got)
	}
}

// A disk takes so many more bytes.
type disk int

func (d *disk) Write(p []byte) (int, error) {
	n := min(len(p), int(*d))
	if *d -= disk(n); n < len(p) {
		return n, syscall.ENOSPC
	}
	return n, nil
}

func TestSaveReportsAFullDisk(t *testing.T) {
	x := indexOf(t, sample(1, 5000, someVector[float32](40)), vector.L2[float32]{}, trees.Linear{})
	size := len(saved(t, x))
	for _, room := range []int{0, 100, size / 2, size - 1} {
		if err := x.Save(new(disk(room))); !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("with room for %d bytes of %d, got %v", room, size, err)
		}
	}
}

// The file must be that of an index that never held the deleted items.
func TestDeletedItemsLeaveNoTrace(t *testing.T) {
	var files [][]byte
	for _, secret := range []string{"a secret", "another, much longer"} {
		words := sample(1, 2000, someWord)
		words[7], words[1500] = secret, secret
		x, err := nearby.New(words, strs.Levenshtein{})
		if err != nil {
			t.Fatal(err)
		}
		id, err := x.InsertAll([]string{secret, "kept"})
		if err := errors.Join(err, x.Delete(7), x.Update(1500, "changed"), x.Delete(id)); err != nil {
			t.Fatal(err)
		}
		files = append(files, saved(t, x))
	}
	if !bytes.Equal(files[0], files[1]) {
		t.Error("the file depends on the deleted items")
	}
}

// A program that adds an item each time it runs must not pile up parts, nor build everything.
func TestManyRoundTrips(t *testing.T) {
	m, words := strs.Levenshtein{}, sample(1, 1100, someWord)
	x := indexOf(t, words[:1000], m, trees.Linear{})
	for _, word := range words[1000:] {
		_, err := x.Insert(word)
		if err != nil {
			t.Fatal(err)
		}
		if x, err = nearby.Load(bytes.NewReader(saved(t, x)), m); err != nil {
			t.Fatal(err)
		}
	}
	var r index.Result[string]
	if err := x.SearchInto(&r, "a", index.Nearest(1)); err != nil || r.Nodes < 2 || r.Nodes > 6 {
		t.Errorf("there are %d parts; %v", r.Nodes, err)
	}
}

func TestSaveBesideWriters(t *testing.T) {
	m := metric.Func(blocks)
	x := indexOf(t, sample(1, 300, someCell), m, trees.VP{})
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() { // slides a window of ids along
		for id, cell := range sample(2, 1000, someCell) {
			if _, err := x.Insert(cell); errors.Join(err, x.Delete(id)) != nil {
				t.Error("a write failed")
			}
		}
	})
	for range 20 {
		y, err := nearby.Load(bytes.NewReader(saved(t, x)), m)
		if err != nil {
			t.Fatal(err)
		}
		ids := slices.Sorted(maps.Keys(maps.Collect(y.All())))
		if n := len(ids); n != 300 && n != 301 || ids[n-1]-ids[0] != n-1 {
			t.Fatalf("the index never had the ids %v", ids)
		}
	}
}

func TestPeek(t *testing.T) {
	x := indexOf(t, []string{"a"}, strs.Damerau{}, trees.VP{})
	file := saved(t, x.WithNote([]byte("mine")))
	h, r, err := index.Peek(bytes.NewReader(slices.Concat(file, []byte("rest"))))
	if want := (index.Header{Metric: "damerau", Item: "string", Note: []byte("mine")}); err != nil || !reflect.DeepEqual(h, want) {
		t.Fatalf("got %v, %v", h, err)
	}
	_, err = nearby.Load(r, strs.Damerau{})
	if rest, _ := io.ReadAll(r); err != nil || string(rest) != "rest" {
		t.Errorf("Load gave %v, and left %q", err, rest)
	}
	for _, text := range []string{"", "a", "some lines\nof text\n"} {
		_, r, err := index.Peek(strings.NewReader(text))
		if again, _ := io.ReadAll(r); !errors.Is(err, index.ErrNotSaved) || string(again) != text {
			t.Errorf("%q gave %v, and then %q", text, err, again)
		}
	}
	file[len(index.Magic)] = 2
	if _, _, err := index.Peek(bytes.NewReader(file)); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("a later version gave %v", err)
	}
}
