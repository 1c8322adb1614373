package nearby_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime/metrics"
	"slices"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/codec"
	"github.com/nearby-go/nearby/internal/section"
	"github.com/nearby-go/nearby/metric"
)

// small returns the file of a few items, whose ids have a gap.
func (k kind[T]) small(t testing.TB) []byte {
	x := indexOf(t, sample(1, 5, k.make), k.metric, nearby.Auto(k.metric))
	if err := x.Delete(1); err != nil {
		t.Fatal(err)
	}
	return saved(t, x.WithNote([]byte("note")))
}

func (k kind[T]) checkDamage(t *testing.T) {
	file, path := k.small(t), filepath.Join(t.TempDir(), "index")
	open := func(file []byte) error {
		if err := os.WriteFile(path, file, 0o600); err != nil {
			t.Fatal(err)
		}
		x, err := nearby.Open(path, k.metric)
		if err != nil {
			return err
		}
		defer x.Close()
		_, err = x.Nearest(sample(2, 1, k.make)[0], x.Len())
		return err
	}
	if err := open(file); err != nil {
		t.Fatal(err)
	}
	places := 400
	if testing.Short() {
		places = 40
	}
	for at := 0; at < len(file); at += 1 + len(file)/places {
		changed := slices.Clone(file)
		changed[at] ^= 1 << (at % 8)
		for _, bad := range [][]byte{file[:at], changed} {
			_, err := nearby.Load(bytes.NewReader(bad), k.metric)
			errs := []error{err}
			if at%17 == 0 {
				errs = append(errs, open(bad))
			}
			for _, err := range errs {
				if err == nil || at >= preambleSize && !errors.Is(err, index.ErrDamaged) {
					t.Fatalf("%d bytes of %d, damaged at byte %d, gave %v", len(bad), len(file), at, err)
				}
			}
		}
	}
}

func TestDamagedFiles(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.String(), k.checkDamage)
	}
}

const (
	preambleSize = len(index.Magic) + 4
	firstField   = 6 // after the header, the note, the items, the ids, the pairs and the record
)

func sectionsOf(file []byte) (sections [][]byte) {
	r, _ := section.NewReader(bytes.NewReader(file))
	for {
		data, err := r.Bytes()
		if err != nil {
			return sections
		}
		sections = append(sections, data)
	}
}

// checkForgery gives a file true checksums over a structure of random bytes.
func (k kind[T]) checkForgery(t *testing.T) {
	items, b := sample(1, 100, k.make), nearby.Auto(k.metric)
	sections := sectionsOf(saved(t, indexOf(t, items, k.metric, b)))
	var forged bytes.Buffer
	w := section.NewWriter(&forged)
	for i, data := range sections {
		if i >= firstField && i < len(sections)-1 {
			_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		}
		w.Bytes(data)
	}
	_ = w.Flush()
	x, err := index.Reindex(&forged, k.metric, b)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := x.Nearest(items[0], 5); !sameNeighbors(got, byLoop(k.metric, maps.Collect(slices.All(items)), items[0])[:5]) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestReindexIgnoresAForgedStructure(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.String(), k.checkForgery)
	}
}

func TestFalseIDs(t *testing.T) {
	const secondIDs = 7 // as the first part has no cache, and so no fields
	m := metric.Func(blocks)
	x := indexOf(t, sample(1, 20, someCell), m, backwards{})
	if _, err := x.InsertAll(sample(2, 2, someCell)); err != nil {
		t.Fatal(err)
	}
	sections := sectionsOf(saved(t, x))
	for _, ids := range [][]int64{{20, 21}, {21, 20}, {20, 20}, {19, 21}, {-1, 21}, {20, 22}, {20}, {}} {
		sections[secondIDs] = codec.Bytes(&ids)
		_, err := nearby.Load(bytes.NewReader(frame(lengthPrefixed(sections))), m)
		if errors.Is(err, index.ErrDamaged) == slices.Equal(ids, []int64{20, 21}) {
			t.Errorf("the ids %v gave %v", ids, err)
		}
	}
}

// lengthPrefixed puts each section after its length in two bytes.
func lengthPrefixed(sections [][]byte) (all []byte) {
	for _, data := range sections {
		all = append(binary.LittleEndian.AppendUint16(all, uint16(len(data))), data...)
	}
	return all
}

// frame gives any list good checksums, so that a fuzzer gets past them.
func frame(list []byte) []byte {
	var file bytes.Buffer
	w := section.NewWriter(&file)
	for len(list) >= 2 {
		end := min(2+int(binary.LittleEndian.Uint16(list)), len(list))
		w.Bytes(list[2:end])
		list = list[end:]
	}
	_ = w.Flush()
	return file.Bytes()
}

func (k kind[T]) fuzzTarget(t testing.TB) (seed []byte, load func([]byte) error) {
	return k.small(t), func(file []byte) error {
		x, err := nearby.Load(bytes.NewReader(file), k.metric)
		if err != nil {
			return err
		}
		for id := range x.All() {
			if _, ok := x.Item(id); !ok {
				panic("an item is listed, but not found")
			}
		}
		return nil
	}
}

func FuzzLoad(f *testing.F) {
	var loaders []func([]byte) error
	for i, k := range kinds {
		seed, load := k.fuzzTarget(f)
		if err := load(frame(lengthPrefixed(sectionsOf(seed)))); err != nil {
			f.Fatalf("%v: %v", k, err)
		}
		loaders = append(loaders, load)
		f.Add(uint8(i), false, seed)
		f.Add(uint8(i), true, lengthPrefixed(sectionsOf(seed)))
	}
	f.Fuzz(func(t *testing.T, which uint8, reframe bool, file []byte) {
		if reframe {
			file = frame(file)
		}
		loadFrugally(t, loaders[int(which)%len(loaders)], file)
	})
}

// loadFrugally lets a file load or fail, but neither panic nor take much memory.
func loadFrugally(t *testing.T, load func([]byte) error, file []byte) {
	frugally(t, 4<<20+500*uint64(len(file)), func() { _ = load(file) })
}

func frugally(t *testing.T, most uint64, work func()) {
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(allocated)
	before := allocated[0].Value.Uint64()
	work()
	metrics.Read(allocated)
	if spent := allocated[0].Value.Uint64() - before; spent > most {
		t.Errorf("it took %d bytes, of at most %d", spent, most)
	}
}

// A fuzzer seldom hits on a large count in good JSON, or on a missing section.
func TestFalseRecords(t *testing.T) {
	count := regexp.MustCompile(`"(parts|len|width|next_id)":\d+`)
	for _, k := range kinds {
		file, load := k.fuzzTarget(t)
		sections := sectionsOf(file)
		for i, data := range sections {
			try := func(instead ...[]byte) {
				loadFrugally(t, load, frame(lengthPrefixed(slices.Concat(sections[:i], instead, sections[i+1:]))))
			}
			try()
			try(nil)
			try(data, data)
			try(data[:len(data)/2])
			for _, field := range count.FindAllSubmatch(data, -1) {
				for _, n := range []int64{-1, 0, 1, 3, 1 << 30, 1 << 32, math.MaxInt64} {
					try(bytes.Replace(data, field[0], fmt.Appendf(nil, "%q:%d", field[1], n), 1))
				}
			}
		}
	}
}
