package nearby_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/internal/section"
)

// A target is a saved index that is large enough to have a real structure.
type target struct {
	name     string
	sections [][]byte
	use      func(t *testing.T, file []byte) // loads, maps and searches it
}

const targetSize = 2500

func (k kind[T]) targets(t testing.TB) (all []target) {
	items, queries := sample(1, targetSize, k.make), sample(2, 2, k.make)
	queries[0] = items[7]
	for i, b := range append(k.builders(), nearby.Auto(k.metric)) {
		if i > len(k.others) {
			items = withCopies(items[:400], 0.3, 3)
		}
		x := indexOf(t, items, k.metric, b)
		near, err := x.Nearest(queries[0], 4)
		if err != nil {
			t.Fatal(err)
		}
		use := func(t *testing.T, file []byte) { k.useForged(t, file, queries, near[3].Distance) }
		all = append(all, target{fmt.Sprintf("%s/%d", k.name, i), sectionsOf(saved(t, x)), use})
	}
	return all
}

// searchable is what Index and Mapped share.
type searchable[T any] interface {
	Structure() string
	Search(T, index.Query) ([]index.Neighbor[T], error)
	Batch(context.Context, []T, index.Query) ([][]index.Neighbor[T], error)
}

// useForged ignores all answers and errors: only a crash or a hang fails it.
func (k kind[T]) useForged(t *testing.T, file []byte, queries []T, radius float64) {
	search := func(x searchable[T]) {
		x.Structure()
		_, _ = x.Search(queries[0], index.Within(radius))
		_, _ = x.Search(queries[1], index.Nearest(3).Where(func(id int) bool { return id%2 == 0 }))
		_, _ = x.Search(queries[1], index.Nearest(2*targetSize))
		_, _ = x.Batch(t.Context(), queries, index.Nearest(10))
	}
	switch file[len(file)-1] % 8 { // the last seal depends on all the data
	case 0:
		path := filepath.Join(t.TempDir(), "index")
		if err := os.WriteFile(path, file, 0o600); err != nil {
			t.Fatal(err)
		}
		if x, err := nearby.Open(path, k.metric); err == nil {
			search(x)
			x.Close()
		}
	case 1:
		if x, err := nearby.Load(bytes.NewReader(file), k.metric); err == nil {
			takeSome(join.Pairs(t.Context(), x, radius))
			takeSome(join.Graph(t.Context(), x, index.Nearest(2)))
		}
	default:
		if x, err := nearby.Load(bytes.NewReader(file), k.metric); err == nil {
			search(x)
		}
	}
}

func takeSome(pairs func(func(join.Pair, error) bool)) {
	left := 200
	pairs(func(join.Pair, error) bool { left--; return left > 0 })
}

// forge changes a section, in a way that a number picks, and computes the checksums again.
func (g target) forge(which uint16, at uint32, how uint8) []byte {
	sections := slices.Clone(g.sections)
	i := int(which) % len(sections)
	data := slices.Clone(sections[i])
	extremes := []uint32{0, 1, math.MaxInt32, math.MaxUint32, 1 << 31, targetSize, math.Float32bits(float32(math.Inf(1)))}
	if len(data) > 0 {
		place := int(at % uint32(len(data)))
		switch word := place &^ 3; {
		case how%16 < 8 || word+4 > len(data):
			data[place] ^= 1 << (how % 8)
		case how%16 < 15:
			binary.LittleEndian.PutUint32(data[word:], extremes[how%16-8])
		default:
			data = data[:place&^7]
		}
	}
	sections[i] = data
	var file bytes.Buffer
	w := section.NewWriter(&file)
	for _, data := range sections {
		w.Bytes(data)
	}
	_ = w.Flush()
	return file.Bytes()
}

func (g target) try(t *testing.T, which uint16, at uint32, how uint8) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Fatalf("%s, forge(%d, %d, %d): %v\n%s", g.name, which, at, how, cause, debug.Stack())
		}
	}()
	const plenty = 128 << 20 // bytes; a join takes the most
	frugally(t, plenty, func() { g.use(t, g.forge(which, at, how)) })
}

// TestForgedFiles changes each section of a structure a few times, and others now and then.
func TestForgedFiles(t *testing.T) {
	const rounds = 2
	if testing.Short() {
		t.Skip("it loads thousands of files")
	}
	for _, k := range kinds {
		t.Run(k.String(), func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for _, g := range k.targets(t) {
				for which := firstField; which < len(g.sections)-1; which++ {
					for range rounds {
						g.try(t, uint16(which), random.Uint32()>>random.IntN(32), uint8(random.Uint32()))
					}
				}
				g.try(t, uint16(random.IntN(firstField)), random.Uint32(), uint8(random.Uint32()))
			}
		})
	}
}

func FuzzForgedFile(f *testing.F) {
	made := make([][]target, len(kinds)) // only as they are needed
	f.Add(uint8(0), uint8(0), uint16(firstField), uint32(0), uint8(0))
	f.Fuzz(func(t *testing.T, kind, builder uint8, which uint16, at uint32, how uint8) {
		i := int(kind) % len(kinds)
		if made[i] == nil {
			made[i] = kinds[i].targets(t)
		}
		made[i][int(builder)%len(made[i])].try(t, which, at, how)
	})
}
