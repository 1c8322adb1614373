package vector_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/vector"
)

func TestHamming64(t *testing.T) {
	m := vector.Hamming64{}
	if d := m.Distance(1<<63|0b1010, 0b0110); d != 3 {
		t.Errorf("the distance is %v, want 3", d)
	}
	proptest.Metric(t, m, rapid.Uint64())
	proptest.Builder(t, nearby.Auto(m), m, rapid.Uint64())
}

func TestHamming(t *testing.T) {
	m := vector.Hamming{}
	if d := m.Distance([]byte("\xff.......\x01"), []byte("\x0f.......\x02")); d != 6 {
		t.Errorf("the distance is %v, want 6", d)
	}
	for _, size := range []int{0, 1, 8, 11, 32} {
		proptest.Metric(t, m, rapid.SliceOfN(rapid.Byte(), size, size))
	}
	proptest.Builder(t, nearby.Auto(m), m, rapid.SliceOfN(rapid.Byte(), 11, 11))
}

func TestHammingRefusesOtherLengths(t *testing.T) {
	items := [][]byte{{1, 2}, {3, 4}, {5}}
	_, built := nearby.New(items, vector.Hamming{})
	x, err := nearby.New(items[:2], vector.Hamming{})
	if err != nil {
		t.Fatal(err)
	}
	_, searched := x.Nearest([]byte{1, 2, 3}, 1)
	_, inserted := x.Insert(nil)
	for want, err := range map[string]error{
		"item 2: the hash has 1 bytes": built, "query: the hash has 3 bytes": searched, "item 2: the hash has 0 bytes": inserted,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestHammingCopiesHashes(t *testing.T) {
	items := [][]byte{{1, 2}}
	x, err := nearby.New(items, vector.Hamming{})
	if err != nil {
		t.Fatal(err)
	}
	items[0][0] = 0xff
	if hits, _ := x.Within([]byte{1, 2}, 0); len(hits) != 1 || hits[0].Item[0] != 1 {
		t.Errorf("after an overwrite the hits are %v", hits)
	}
}
