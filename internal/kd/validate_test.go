package kd_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

func TestATreeInFloat64SurvivesSaving(t *testing.T) {
	points, m := pointsOf[float64](layouts[1], 1000, 1), vector.L2[float64]{}
	var file bytes.Buffer
	must(0, must(index.New(points, m, trees.KD{})).Save(&file))
	x := must(index.Load(&file, m, trees.KD{}))
	if !strings.Contains(x.Structure(), "float64") {
		t.Errorf("got %s", x.Structure())
	}
	proptest.Index(t, x, points[:2])
}

// A forger builds a tree and changes one of its fields. It fails where Validate does.
type forger struct{ random *rand.Rand }

func (f forger) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	h := must(trees.KD{LeafSize: 16}.Build(sp)).(bnb.Flat)
	_, fields := h.Layout()
	v := reflect.ValueOf(fields[f.random.IntN(len(fields))]).Elem()
	if v.Kind() == reflect.Slice && f.random.IntN(10) == 0 {
		v.SetLen(v.Len() - 1)
		return h, drive.Validate(h)
	}
	for range 8 {
		f.change(v)
	}
	return h, drive.Validate(h)
}

func (f forger) change(v reflect.Value) {
	choice := f.random.IntN(6)
	switch v.Kind() {
	case reflect.Slice:
		f.change(v.Index(f.random.IntN(v.Len())))
	case reflect.Float64:
		v.SetFloat([]float64{0, -1, 1e-320, 1e308, math.Inf(1), math.NaN()}[choice])
	case reflect.Int32:
		v.SetInt([]int64{0, 1, 2, -1, 300, math.MaxInt32}[choice])
	default: // as a float's bits: 0, NaNs and an infinity
		v.SetUint([]uint64{0, 1, math.MaxUint32, 0x7ff00000, 0xff800000, uint64(f.random.Uint32())}[choice])
	}
}

// The answers may be anything, and so may the errors.
func TestATreeThatPassesValidateIsSafe(t *testing.T) {
	random, passed := rand.New(rand.NewPCG(1, 1)), 0
	const rounds = 300
	for round := range rounds {
		points := pointsOf[float64](layouts[round%2], 300, 1)
		x, err := index.New(points, vector.L2[float64]{}, forger{random})
		if err != nil {
			continue
		}
		passed++
		for _, query := range []index.Query{index.Nearest(3), index.Nearest(280), index.Within(math.Inf(1))} {
			_, _ = x.Batch(t.Context(), [][]float64{points[0], {1e200, 0}}, query)
		}
		goOn := func(join.Pair, error) bool { return true }
		join.Pairs(t.Context(), x, 0.01)(goOn)
		join.Graph(t.Context(), x, index.Nearest(2))(goOn)
	}
	if passed < rounds/10 || passed > rounds-rounds/10 {
		t.Errorf("%d of %d forged trees pass", passed, rounds)
	}
}
