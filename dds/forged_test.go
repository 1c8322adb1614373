package dds_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"unsafe"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/metric"
)

// The forged files of the root package are too small to have axes and cells.
func TestForgedCells(t *testing.T) {
	if testing.Short() {
		t.Skip("cells take many items")
	}
	traits := metric.TraitsOf[point](l2)
	space := traits.Space(must(traits.Pack(topics(1).draw(1, 22_000, topicDims))), 22_000)
	scan := must(dds.Scan{}.Build(space)).(bnb.Flat)
	part := drive.Part(space, scan)
	_, fields := scan.Layout()
	r := rand.New(rand.NewPCG(1, 0))
	refused, searched := 0, 0
	for i := range 40 * len(fields) {
		restore := forge(r, reflect.ValueOf(fields[i%len(fields)]).Elem())
		if scan.(interface{ Validate() error }).Validate() != nil {
			refused++
		} else {
			searched++
			for _, miss := range []float64{0, 0.1} {
				space.From(i, func(probe bnb.Probe) {
					var e engine.Engine
					e.Start(t.Context(), &engine.Goal{K: 5, Radius: math.Inf(1), Budget: 500, Miss: miss})
					e.Add(&part, probe)
					e.Run()
					engine.Sweep(&e)
				})
			}
		}
		restore()
	}
	if refused == 0 || searched == 0 {
		t.Errorf("%d forgeries are refused and %d searched", refused, searched)
	}
}

// forge shortens a list, or overwrites a stretch of a field's bytes.
func forge(r *rand.Rand, field reflect.Value) (restore func()) {
	start, size := field.Addr().UnsafePointer(), int(field.Type().Size())
	if field.Kind() == reflect.Slice {
		n := field.Len()
		if n == 0 || r.IntN(4) == 0 {
			field.SetLen(max(n-1-r.IntN(64), 0))
			return func() { field.SetLen(n) }
		}
		start, size = field.UnsafePointer(), n*int(field.Type().Elem().Size())
	}
	all := unsafe.Slice((*byte)(start), size)
	stretch := all[r.IntN(size):]
	stretch = stretch[:min(len(stretch), 1<<r.IntN(20))]
	saved := string(stretch)
	value := []byte{0, 1, 0x7f, 0x80, 0xff}[r.IntN(5)]
	for i := range stretch {
		stretch[i] = value
	}
	return func() { copy(stretch, saved) }
}
