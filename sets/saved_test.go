package sets

import (
	"math"
	"reflect"
	"testing"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/metric"
)

// forge changes numbers of each field in turn, and its length. It searches and joins whatever passes Validate.
func forge[T any](t *testing.T, m metric.Metric[T], items []T) {
	t.Helper()
	traits := metric.TraitsOf(m)
	store, err := traits.Pack(items)
	if err != nil {
		t.Fatal(err)
	}
	sp := &bnb.Space{Len: len(items), Data: store.Data}
	h, err := traits.Builder.Build(sp)
	if err != nil {
		t.Fatal(err)
	}
	validate := h.(interface{ Validate() error }).Validate
	if err := validate(); err != nil {
		t.Fatal(err)
	}
	part := drive.Part(sp, h)
	probe, aim := store.Probe()
	var e engine.Engine
	refused := 0
	use := func() {
		if validate() != nil {
			refused++
			return
		}
		for i := 0; i < len(items); i += 7 {
			goal := engine.Everything()
			goal.K = 1 + i%5
			_ = aim(items[i])
			e.Start(t.Context(), &goal)
			e.Add(&part, probe)
			e.Run()
			_, _, _ = e.Finish()
		}
		for range h.(bnb.Joiner).Join(0.6)[0] {
			continue
		}
	}
	_, fields := h.(bnb.Flat).Layout()
	for _, field := range fields {
		slice := reflect.ValueOf(field).Elem()
		n := slice.Len()
		slice.SetLen(n - 1)
		use()
		slice.SetLen(n)
		for i := 0; i < n; i += 1 + n/12 {
			number := slice.Index(i)
			before := reflect.ValueOf(number.Interface())
			for _, forged := range []int64{-1, 0, 1, int64(len(items)), math.MaxInt32, math.MaxInt16<<16 | 1000} {
				number.Set(reflect.ValueOf(forged).Convert(number.Type()))
				use()
			}
			number.Set(before)
		}
	}
	if refused == 0 {
		t.Error("no forgery was refused")
	}
}

func TestForgedIndexesAreRefusedOrSafe(t *testing.T) {
	items := make([]Set[int], 150)
	vectors := make([]Weighted[int], len(items))
	for i := 1; i < len(items); i++ {
		items[i] = Of(i%3, i%11, 20+i)
		vectors[i] = new(TFIDF[int]).Weigh(items[i])
	}
	forge(t, Jaccard[int]{}, items)
	forge(t, Cosine[int]{}, vectors)
}
