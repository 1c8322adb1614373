package codec

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

type encoded[T any] struct {
	Codec[T]
	List
}

func encode[T any](items ...T) (c encoded[T], data []byte, err error) {
	if c.Codec, err = For[T](); err != nil {
		return c, nil, err
	}
	c.List, err = c.Encode(len(items), func(i int) T { return items[i] })
	for piece := range c.Pieces {
		data = append(data, piece...)
	}
	return c, data, err
}

func roundTrip[T any](t rapid.TB, name string, items ...T) {
	t.Helper()
	c, data, err := encode(items...)
	if err != nil {
		t.Fatal(err)
	}
	if name != "" && c.Name() != name {
		t.Errorf("the name is %s, want %s", c.Name(), name)
	}
	if _, again, _ := encode(items...); !bytes.Equal(data, again) {
		t.Errorf("%s is encoded in two ways", c.Name())
	}
	if c.Size != int64(len(data)) {
		t.Errorf("%d bytes were announced, but %d came", c.Size, len(data))
	}
	for _, wrong := range [][]byte{data[:len(data)-1], append(slices.Clone(data), 0)} {
		if got, err := c.Decode(len(items), c.Width, wrong); err == nil {
			t.Errorf("%d bytes in place of %d gave %#v", len(wrong), len(data), got)
		}
	}
	if copied, err := c.Copy(items[0]); err != nil || !reflect.DeepEqual(copied, items[0]) {
		t.Errorf("%#v was copied as %#v, %v", items[0], copied, err)
	}
	got, err := c.Decode(len(items), c.Width, data)
	if err != nil || !reflect.DeepEqual(got, items) {
		t.Errorf("%#v came back as %#v, %v", items, got, err)
	}
}

type (
	base struct{ Key int }
	tree struct {
		Label string
		Kids  []*tree
	}
	secret  struct{ text string }
	stamped struct {
		time.Time
		Label string
	}
	record struct {
		base
		Text    string
		Flag    bool
		Count   uint
		Small   int8
		Grid    [2][3]uint16
		Weights []float32
		Lists   [][]string
		Tags    map[string]struct{}
		Table   map[int16][]int
		Link    **int64
		None    [0]int
	}
)

func (s secret) MarshalBinary() ([]byte, error) {
	if s.text == "refuse" {
		return nil, errors.New("refused")
	}
	return []byte(s.text), nil
}

func (s *secret) UnmarshalBinary(data []byte) error {
	if s.text = string(data); s.text == "one way" {
		return errors.New("unreadable")
	}
	return nil
}

func TestValuesComeBackWhole(t *testing.T) {
	roundTrip(t, "string", "", "café", "\xe9", strings.Repeat("long", 5000), "after")
	roundTrip(t, "int", math.MinInt, -1, 0, math.MaxInt)
	roundTrip(t, "complex64", complex64(1+2i))
	roundTrip(t, "[]uint8", nil, []byte{}, []byte{1})
	roundTrip(t, "[]int16", []int16{1, -2}, []int16{3, 4}, []int16{5, 6})
	roundTrip(t, "[]string", []string{}, nil, []string{"a"}, []string{"", "bc", "d", "e", "f"}, []string{}, []string{"g"})
	roundTrip(t, "[]int", slices.Repeat([][]int{{1, 2}, {3}}, 30_000)...) // in several pieces
	roundTrip(t, "map[string]bool", nil, map[string]bool{}, map[string]bool{"a": true, "b": false, "c": true})
	roundTrip(t, "", map[int8]map[int8]*int{1: {1: new(1), 2: nil, 3: new(3)}, 2: nil, 3: {4: new(4)}})
	type pair struct {
		A int16
		B [2]uint8
	}
	type padded struct {
		A int8
		B pair
	}
	roundTrip(t, "struct{A int16; B [2]uint8}", pair{-1, [2]uint8{2, 3}}, pair{4, [2]uint8{}})
	roundTrip(t, "", []padded{{1, pair{A: 2}}, {3, pair{A: 4}}})
	roundTrip(t, "struct{}", struct{}{}, struct{}{})
	roundTrip(t, "*struct{Label string; Kids []^3}", nil, &tree{"a", []*tree{{"b", nil}, nil}})
	roundTrip(t, "[]binary", []secret{{"a"}, {}})
	roundTrip(t, "binary", netip.MustParseAddr("192.0.2.1"))
	roundTrip(t, "*gob", big.NewInt(-1<<40))
	// The methods that it inherits would drop the label.
	roundTrip(t, "struct{Time binary; Label string}", stamped{time.Date(2020, 1, 2, 3, 4, 5, 6, time.UTC), "a"})

	rapid.Check(t, func(t *rapid.T) {
		r := rapid.Make[record]().Draw(t, "record")
		r.Key = rapid.Int().Draw(t, "key")
		roundTrip(t, "", r, record{}, r)
	})
}

func TestBytesAreFixed(t *testing.T) {
	type item struct {
		A int
		B uint16
		C []float32
		D string
		E *bool
	}
	want := "\x03" + "\x02\x01" + "\x02\x00\x00\x80\x3f" + "\x02hi" + "\x01\x01"
	if _, got, err := encode(item{-2, 0x102, []float32{1}, "hi", new(true)}); string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestRefusals(t *testing.T) {
	type (
		hidden   struct{ Shown, hidden int }
		inherits struct {
			time.Time
			hidden int
		}
	)
	var deep *tree
	for range maxDepth {
		deep = &tree{Kids: []*tree{deep}}
	}
	roundTrip(t, "", deep)
	loop := &tree{Label: strings.Repeat("x", 1<<18)}
	loop.Kids = []*tree{loop, loop}
	type web struct {
		Label string
		Links map[int]web
	}
	knot := web{loop.Label, map[int]web{}}
	knot.Links[0], knot.Links[1] = knot, knot
	last := func(_ any, _ []byte, err error) error { return err }
	for want, err := range map[string]error{
		"unexported field hidden; export it, or implement encoding.BinaryMarshaler": last(encode([]*hidden{{1, 2}})),
		"give a name to the embedded Time":                                          last(encode(inherits{hidden: 1})),
		"interface {} cannot be saved":                                              last(encode[map[int]any]()),
		"func() cannot be saved":                                                    last(encode[struct{ F func() }]()),
		"item 1: it has a cycle":                                                    last(encode(nil, loop)),
		"nested more than 10000 deep":                                               last(encode(&tree{Kids: []*tree{deep}})),
		"item 0: it has a cycle":                                                    last(encode(knot)),
		"cannot read what it has written: unreadable":                               last(encode(secret{"one way"})),
		"item 1: refused":                                                           last(encode(secret{}, secret{"refuse"})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

// Each level of this input claims nearly all the bytes for a list of its own.
func TestMemoryFollowsTheData(t *testing.T) {
	type nested []nested
	c, _ := For[nested]()
	data := bytes.Repeat([]byte{0xff, 0x7f}, 1<<14)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := c.Decode(1, 0, data)
	runtime.ReadMemStats(&after)
	if spent := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, errMalformed) || spent > 32*uint64(len(data)) {
		t.Errorf("%d bytes gave %v, after allocating %d", len(data), err, spent)
	}
}

func FuzzDecode(f *testing.F) {
	type item struct {
		Record record
		Tree   tree
		Secret *secret
	}
	c, seed, _ := encode(item{record{Tags: map[string]struct{}{"a": {}}, Weights: []float32{1}}, tree{"a", []*tree{{}}}, &secret{"s"}})
	for n := range len(seed) + 1 {
		f.Add(seed[:n])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		items, err := c.Decode(1, 0, data)
		if len(data) < len(seed) && bytes.HasPrefix(seed, data) && err == nil {
			t.Fatalf("a part of an item gave %v", items)
		}
	})
}

func TestNumbers(t *testing.T) {
	type node struct {
		low   [2]uint16
		child int32
	}
	nodes, want := []node{{[2]uint16{1, 0x203}, -2}}, "\x01\x00\x03\x02\xfe\xff\xff\xff"
	if shape, err := Shapes([]any{&nodes}); err != nil || shape[0] != "[]{[2]uint16,int32}" {
		t.Errorf("the shape is %s, %v", shape, err)
	}
	data := Bytes(&nodes)
	var (
		list []node
		one  node
	)
	if string(data) != want || !Fill(&list, data) || !Fill(&one, data) || list[0] != nodes[0] || one != nodes[0] {
		t.Errorf("%q came back as %v and %v", data, list, one)
	}
	if Fill(&list, data[:7]) || Fill(&one, data[:7]) {
		t.Error("seven bytes filled a node")
	}
	other := []byte(want)
	if swap(other, reflect.TypeFor[node]()); string(other) != "\x00\x01\x02\x03\xff\xff\xff\xfe" {
		t.Errorf("in the other byte order it is %q", other)
	}
	type padded struct {
		A int8
		B int32
	}
	for _, field := range []any{nil, nodes, new(int), new([]string), new([][]byte), new(padded), new([]struct{})} {
		if shape, err := Shapes([]any{field}); err == nil {
			t.Errorf("%T has the shape %s", field, shape)
		}
	}
}
