package identity

import (
	"bytes"
	"encoding/binary"
	"math"
	"testing"
)

func TestIdentities(t *testing.T) {
	type loop []loop
	type record struct {
		flag  bool
		names [2]string
		rows  [][]float64
		link  *int
		self  loop
	}
	self := make(loop, 1)
	self[0] = self
	link := new(1)
	records := func() []record {
		return []record{
			{}, {flag: true}, {names: [2]string{"ab", "c"}}, {names: [2]string{"a", "bc"}},
			{rows: [][]float64{}}, {rows: [][]float64{{0}}}, {rows: [][]float64{{math.Copysign(0, -1)}}},
			{rows: [][]float64{{0}, {0}}}, {rows: [][]float64{{0, 0}}}, {link: link}, {self: self},
		}
	}
	of := Under[record](nil)
	for i, a := range records() {
		for j, b := range append(records(), record{link: new(1)}) {
			if same := bytes.Equal(of(nil, a), of(nil, b)); same != (i == j) {
				t.Errorf("records %d and %d: the same identity is %v", i, j, same)
			}
		}
	}
}

func TestNumber(t *testing.T) {
	const n = 50_000
	for name, c := range map[string]struct {
		value   func(item int) int
		crowded bool
	}{
		"distinct":     {func(i int) int { return i }, false},
		"pairs":        {func(i int) int { return i / 2 }, false},
		"runs":         {func(i int) int { return i / 20 }, true},
		"placeholders": {func(i int) int { return i * min(i%50, 1) }, true},
		"all equal":    {func(int) int { return 0 }, true},
	} {
		numbers := Number(n, func() Func[int] {
			return func(dst []byte, item int) []byte { return binary.AppendVarint(dst, int64(c.value(item))) }
		})
		if (numbers != nil) != c.crowded {
			t.Errorf("%s: numbered is %v", name, numbers != nil)
		}
		want := map[int]int32{}
		for item, number := range numbers {
			if _, ok := want[c.value(item)]; !ok {
				want[c.value(item)] = int32(len(want))
			}
			if number != want[c.value(item)] {
				t.Fatalf("%s: item %d has the number %d, want %d", name, item, number, want[c.value(item)])
			}
		}
	}
}
