package kernel

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// A nearCase is some groups with each row's sum. Its small whole numbers are exact
// in float32, and often tie with each other and with the limit.
type nearCase struct {
	term   Term
	shape  Shape
	groups int
	query  []float64
	rows   []uint32
	sums   []float64
	limit  float64
}

const firstTag = 1000

// drawNearCase moves all coordinates by an offset, and writes each in so many words.
func drawNearCase(t *rapid.T, words int, offset float64) nearCase {
	number := rapid.Map(rapid.IntRange(-6, 6), func(i int) float64 { return offset + float64(i) })
	c := nearCase{
		term:   rapid.SampledFrom([]Term{SquaredGap, AbsoluteGap, LargestGap}).Draw(t, "term"),
		shape:  rapid.SampledFrom([]Shape{Points, Boxes}).Draw(t, "shape"),
		groups: rapid.IntRange(1, 3).Draw(t, "groups"),
		query:  rapid.SliceOfN(number, 1, 5).Draw(t, "query"),
		limit:  float64(rapid.IntRange(0, 60).Draw(t, "limit")),
	}
	stride := groupWords(c.shape, words*len(c.query))
	c.rows = make([]uint32, c.groups*stride)
	c.sums = make([]float64, c.groups*Group)
	for row := range c.sums {
		at := row/Group*stride + row%Group
		for _, q := range c.query {
			low := number.Draw(t, "low")
			high := low + float64(c.shape-1)*float64(row%4)
			for _, x := range []float64{low, high}[:c.shape] {
				c.rows[at] = math.Float32bits(float32(x))
				if words == 2 {
					c.rows[at] = uint32(math.Float64bits(x) >> 32)
					c.rows[at+Group] = uint32(math.Float64bits(x))
				}
				at += words * Group
			}
			c.sums[row] = c.term.add(c.sums[row], max(low-q, q-high, 0), 0)
		}
	}
	return c
}

func (c nearCase) query32() (query []float32) {
	for _, q := range c.query {
		query = append(query, float32(q))
	}
	return query
}

// check compares a kernel's keys at each level, and the guards around them.
func (c nearCase) check(t *rapid.T, want []Key, kernel func(keys []Key) int) {
	eachLevel(func(l level) {
		keys := slices.Repeat([]Key{7}, c.groups*Group+2)
		n := kernel(keys[1 : len(keys)-1])
		if !slices.Equal(keys[1:n+1], want) || keys[0] != 7 || keys[len(keys)-1] != 7 {
			t.Fatalf("level %d wrote %d keys in %x, want %x", l, n, keys, want)
		}
	})
}

func TestNear(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawNearCase(t, 1, 0)
		var want []Key
		for row, sum := range c.sums {
			if sum <= c.limit {
				want = append(want, Key(math.Float32bits(float32(sum)))<<32|Key(firstTag+row))
			}
		}
		c.check(t, want, func(keys []Key) int {
			return Near(c.term, c.shape, c.query32(), c.rows, c.groups, float32(c.limit), firstTag, keys)
		})
		c.check(t, want, func(keys []Key) int {
			q := GapQuery{Term: c.term, Keys: keys, Point32: c.query32()}
			return q.Near(c.shape, c.rows, c.groups, NewKey(float32(c.limit), 0), firstTag)
		})
	})
}

func TestNearInFloat64(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.IntRange(1, 2).Draw(t, "words")
		c := drawNearCase(t, words, float64(words-1)*1e15)
		var want []Key
		for row, sum := range c.sums {
			if sum <= c.limit {
				want = append(want, math.Float64bits(sum)|Key(firstTag+row))
			}
		}
		c.check(t, want, func(keys []Key) int {
			q := GapQuery{Term: c.term, Keys: keys, Point64: c.query, Words: words, Tags: 1<<11 - 1}
			return q.Near(c.shape, c.rows, c.groups, math.Float64bits(c.limit), firstTag)
		})
	})
}

func TestMerge(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := 8 * rapid.IntRange(1, 5).Draw(t, "size")
		rounds := rapid.SliceOfN(rapid.SliceOfN(rapid.Uint64Max(NoKey-1), 1, 40), 1, 4).Draw(t, "keys")
		want := append(slices.Concat(rounds...), slices.Repeat([]Key{NoKey}, size)...)
		slices.Sort(want)
		eachLevel(func(l level) {
			best := slices.Concat([]Key{7}, slices.Repeat([]Key{NoKey}, size), []Key{7})
			for _, keys := range rounds {
				Merge(best[1:size+1], append(slices.Clone(keys), 0, 0, 0), len(keys))
			}
			if !slices.Equal(best[1:size+1], want[:size]) || best[0] != 7 || best[size+1] != 7 {
				t.Fatalf("level %d has %x, want %x", l, best, want[:size])
			}
		})
	})
}
