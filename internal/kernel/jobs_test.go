//go:build unix

package kernel

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/x448/float16"
)

// A job is a use of one kernel. Its test puts all the memory beside guard pages, and the script
// count counts its instructions. prepare returns the call, and what then gives the result on which all levels agree.
type job struct {
	name    string
	prepare func(in input) (call func(), result func() any)
}

var jobs = []job{
	{"`Aligner`: Levenshtein within 3, 2,048 words", alignJob(Levenshtein, 3)},
	{"`Aligner`: Damerau within 3", alignJob(Damerau, 3)},
	{"`Aligner`: 6 insertions and deletions", alignJob(Indel, 6)},
	{"`Aligner`: 10 insertions and deletions", alignJob(Indel, 10)},
	{"`Completer`: 2 edits", completeJob(2)},
	{"`Completer`: 5 edits", completeJob(5)},
	{"`LookUp`: 16 buckets of 32", lookUpJob},
	{"`AddBitmaps`: 16 of 4,096 bits", bitmapsJob},
	{"`CollectSums`: 2,048", collectJob},
	{"`AddProducts`: 512", productsJob},
	{"`NearBits`: 1,024 hashes of 64 bits", bitsJob(1)},
	{"`NearBits`: of 256 bits", bitsJob(4)},
	{"`PivotGaps`: 16 pivots", pivotsJob},
	{"`Descent`: 10 nearest, 3-d", descentJob(3)},
	{"`Descent`: 8-d", descentJob(8)},
	{"`Near`: 64 points, 3-d", nearJob(Points, 0)},
	{"`Near`: 64 boxes", nearJob(Boxes, 0)},
	{"`Near`: 64 points in float64", nearJob(Points, 2)},
	{"`Merge`: 16 keys into 16", mergeJob},
	{"`Cross`: 64 points, 3-d", crossJob},
	{"`Rank`: 32 keys into 16", rankJob},
	{"`Sift`: products, 256 items, 64-d", siftJob(Product, 1)},
	{"`Sift`: products, 4 queries", siftJob(Product, tile)},
	{"`Sift`: sums of gaps", siftJob(AbsoluteGap, 1)},
	{"`Sift`: sums of gaps, 4 queries", siftJob(AbsoluteGap, tile)},
	{"`Sift`: largest gaps", siftJob(LargestGap, 1)},
	{"`Resift`: products, 256 items, 64-d", resiftJob(Product)},
	{"`Resift`: sums of gaps", resiftJob(AbsoluteGap)},
	{"`Rate`: 128 centres, 128-d", rateJob(1)},
	{"`Rate`: 4 queries", rateJob(tile)},
	{"`Lowest`: 1,024", lowestJob},
	{"`Estimate`: 128 items, 320-d", estimateJob},
	{"`Project`: 128-d", projectJob(1)},
	{"`Project`: 4 queries", projectJob(tile)},
	{"`Quantize`: 256-d", quantizeJob},
	{"`Shift`: 256-d", shiftJob},
	{"`Mix`: 256-d", mixJob},
	{"`TakeSigns`: 256-d", takeSignsJob},
	{"`Widen`: 256 float32s", widenJob},
	{"`Fold`: 256 float32s", foldJob(func(x float64) float32 { return float32(x) })},
	{"`FoldRows`: 16 rows of 256 float32s", foldRowsJob},
	{"`Fold`: 256 int8s", foldJob(func(x float64) int8 { return int8(127 * x) })},
	{"`Fold`: 256 float16s", foldJob(func(x float64) float16.Float16 { return float16.Fromfloat32(float32(x)) })},
}

// An input makes a job's data.
type input struct {
	*rand.Rand
	fence *fence // nil for the sizes that the job's name gives; or else they vary
}

// size returns n, or any number from 1 to n.
func (in input) size(n int) int {
	if in.fence == nil {
		return n
	}
	return 1 + in.IntN(n)
}

func (in input) floatBits() uint32 { return math.Float32bits(in.Float32()) }

// fill returns n values of a function, in the input's memory.
func fill[T any](in input, n int, next func() T) []T {
	values := room[T](in, n)
	for i := range values {
		values[i] = next()
	}
	return values
}

func room[T any](in input, n int) []T {
	if in.fence == nil {
		return make([]T, n)
	}
	return fenced[T](in.fence, n)
}

func placed[T any](in input, values []T) []T { return append(room[T](in, len(values))[:0], values...) }

// word has symbols from an alphabet of 16.
func (in input) word(n int) []Symbol {
	return fill(input{Rand: in.Rand}, n, func() Symbol { return Symbol{8 * uint8(in.IntN(4)), 32 + 8*uint8(in.IntN(4))} })
}

// texts returns some blocks of words, of which one is the query.
func (in input) texts(length int) (texts Texts, all Span, query []Symbol) {
	words := make([][]Symbol, TextBlock*in.size(4))
	for i := range words {
		words[i] = in.word(length)
	}
	texts = sliced(words)
	return Texts{placed(in, texts.Planes), placed(in, texts.Columns)}, Span{0, int32(len(words))}, words[len(words)-1]
}

func alignJob(edits Edits, radius int) func(input) (func(), func() any) {
	return func(in input) (func(), func() any) {
		texts, rest, query := in.texts(in.size(max(10, 2*radius)))
		band := Band{Edits: edits, Low: -radius / 2, High: radius / 2, Growth: radius}
		if edits == Indel {
			band.Growth /= 2
		}
		a := Aligner{
			rows:  room[Symbol](in, len(query)+band.Width()),
			state: room[uint64](in, (band.Width()+1)*diagonalWords+band.digits()*PlaneWords),
		}
		found := make([]int32, 0, rest.Len())
		return func() {
			for rest.Len() > 0 {
				found, rest = a.Next(found, texts, rest, query, &band)
			}
		}, func() any { return found }
	}
}

func completeJob(edits int) func(input) (func(), func() any) {
	return func(in input) (func(), func() any) {
		texts, rest, query := in.texts(in.size(12))
		c := Completer{
			rows:    room[Symbol](in, len(query)),
			columns: room[int64](in, len(query)+2*edits),
			state:   room[uint64](in, (2*edits+3)*(edits+2)*PlaneWords),
		}
		found := make([]int32, 0, rest.Len())
		return func() {
			for rest.Len() > 0 {
				found, rest = c.Next(found, texts, rest, query, edits)
			}
		}, func() any { return found }
	}
}

func lookUpJob(in input) (func(), func() any) {
	var end int32
	lookups := fill(in, in.size(16), func() Lookup {
		start := end
		end += int32(in.size(32))
		return Lookup{Entries: Span{start, end}, Signature: in.Uint32(), Items: Span{0, math.MaxInt32}, Limit: 9}
	})
	entries := fill(in, int(end)+BitsPadding, in.Uint64)
	found := room[int32](in, int(end))[:0]
	return func() { found = LookUp(found, entries, lookups) }, func() any { return found }
}

func bitmapsJob(in input) (func(), func() any) {
	words := BitmapWords * in.size(8)
	bitmaps := make([][]uint64, in.size(16))
	for i := range bitmaps {
		bitmaps[i] = fill(in, words, in.Uint64)
	}
	counts := room[uint64](in, 5*words)
	return func() { AddBitmaps(counts, words, bitmaps) }, func() any { return counts }
}

func collectJob(in input) (func(), func() any) {
	sums := fill(in, SumsStep*in.size(32), func() int16 { return int16(in.IntN(10000)) })
	extras := fill(in, len(sums), func() uint8 { return uint8(in.Uint32()) })
	hits := room[uint32](in, SumsStep+in.size(100))
	var found int
	return func() { found, _ = CollectSums(hits, sums, extras, 0, 8, 11700) }, func() any { return hits[:found] }
}

func productsJob(in input) (func(), func() any) {
	sums := (*[Sums]int16)(room[int16](in, Sums))
	postings := fill(in, in.size(512), in.Int32)
	return func() { AddProducts(sums, postings, 12345) }, func() any { return sums }
}

func bitsJob(words int) func(input) (func(), func() any) {
	return func(in input) (func(), func() any) {
		n := in.size(1024)
		columns, query := fill(in, words*n+BitsPadding, in.Uint64), fill(in, words, in.Uint64)
		spans := placed(in, []Span{{0, int32(n)}})
		found := room[Match](in, n+BitsPadding)[:0]
		limit := 32*words - int(12*math.Sqrt(float64(words))) // three deviations below the mean
		return func() { found = NearBits(found, columns, n, spans, query, math.MaxUint64, limit) }, func() any { return found }
	}
}

func pivotsJob(in input) (func(), func() any) {
	code := func() int16 { return int16(in.IntN(1000)) }
	n, query := in.size(GapBlock), fill(in, in.size(16), code)
	codes := fill(in, len(query)*n+GapBlock, code)
	gaps := (*[GapBlock]int16)(room[int16](in, GapBlock))
	var near uint32
	return func() { near = PivotGaps(gaps, query, codes, n, 700) }, func() any { return near }
}

func descentJob(dim int) func(input) (func(), func() any) {
	return func(in input) (func(), func() any) {
		d := &Descent{Query: fill(in, in.size(dim), func() float32 { return 60 * in.Float32() }), Places: in.size(10), Linear: 1.001, Root: 1e-6}
		plantTree(d, in.Rand, in.size(32), 40)
		d.Boxes = placed(in, d.Boxes)
		d.Leaves = placed(in, d.Leaves)
		d.descent = &room[descent](in, 1)[0]
		var o outcome
		return func() { o = runDescent(d, math.MaxFloat32) }, func() any { return o }
	}
}

// nearJob has a query in float32 if words is 0.
func nearJob(shape Shape, words int) func(input) (func(), func() any) {
	return func(in input) (func(), func() any) {
		dim, groups := in.size(3), in.size(4)
		q := GapQuery{Point32: fill(in, dim, in.Float32), Keys: room[Key](in, groups*Group)}
		limit, coordinate := NewKey(0.1, 0), in.floatBits
		if words > 0 {
			q = GapQuery{Point64: fill(in, dim, in.Float64), Keys: q.Keys, Words: words, Tags: 1<<11 - 1}
			limit = math.Float64bits(0.1)
			coordinate = func() uint32 { return uint32(math.Float64bits(in.Float64()) >> 32) }
		}
		rows := fill(in, groups*groupWords(shape, dim*max(words, 1)), coordinate)
		var found int
		return func() { found = q.Near(shape, rows, groups, limit, 0) }, func() any { return q.Keys[:found] }
	}
}

func mergeJob(in input) (func(), func() any) {
	key := func() Key { return NewKey(in.Float32(), in.Uint32()) }
	best, n := fill(in, MergeBlock*in.size(2), key), in.size(16)
	slices.Sort(best)
	keys := fill(in, n+MergePadding, key)
	return func() { Merge(best, keys, n) }, func() any { return best }
}

func crossJob(in input) (func(), func() any) {
	dim, groups := in.size(3), in.size(4)
	queries, rows := fill(in, dim*Group, in.floatBits), fill(in, groups*groupWords(Points, dim), in.floatBits)
	limits := (*Lanes)(fill(in, Group, func() int32 { return int32(math.Float32bits(0.02)) }))
	keys := room[Lanes](in, groups*Group)
	var found int
	return func() { found = Cross(Points, dim, queries, rows, groups, limits, 0, keys) }, func() any { return keys[:found] }
}

func rankJob(in input) (func(), func() any) {
	best := fill(in, RankBlock*in.size(2), func() Lanes { return Lanes(slices.Repeat([]int32{math.MaxInt32}, Group)) })
	keys := fill(in, in.size(32), func() Lanes { return Lanes(fill(input{}, Group, in.Int32)) })
	return func() { Rank(best, keys) }, func() any { return best }
}

// stage returns one whose scores are whole numbers, since the levels may round differently. A few items pass its tests.
func (in input) stage(term Term, queries int) (*Stage, []Sieve) {
	items, dims := Block*in.size(4), 8*in.size(8)
	stage := &Stage{
		Codes: fill(in, items*dims, func() byte { return byte(in.Uint32()) }),
		Words: fill(in, items, func() Word { return NewWord(1<<23, 1) }),
		To:    dims,
		Width: dims,
	}
	sieves := make([]Sieve, queries)
	for i := range sieves {
		codes := fill(in, dims, func() byte { return byte(in.IntN(17) - 8) }) // so small that AVX2 takes them
		limit := map[Term]int{Product: 1<<23 - 100*dims, AbsoluteGap: 105 * dims, LargestGap: 240}[term]
		test := Test{Scale: float32(stage.Words[0]), Limit: float32(limit)}
		if term == Product {
			test.Scale = 1
			for _, code := range codes {
				test.Offset -= 128 * int32(int8(code))
			}
		}
		sieves[i] = Sieve{codes, test}
	}
	return stage, placed(in, sieves)
}

// passed lists the sieve, item and sum of each pair that has its bit.
func passed(survivors []Survivors) (pairs [][3]int) {
	for _, s := range survivors {
		for i, sum := range s.Sums {
			if s.Mask>>i&1 == 1 {
				pairs = append(pairs, [3]int{int(s.Sieve), int(s.First) + i, int(sum)})
			}
		}
	}
	slices.SortFunc(pairs, func(a, b [3]int) int { return slices.Compare(a[:], b[:]) })
	return pairs
}

func siftJob(term Term, queries int) func(input) (func(), func() any) {
	return func(in input) (func(), func() any) {
		stage, sieves := in.stage(term, queries)
		out := room[Survivors](in, queries*len(stage.Words)/SiftLanes())[:0]
		return func() { out = Sift(out, term, stage, sieves) }, func() any { return passed(out) }
	}
}

func resiftJob(term Term) func(input) (func(), func() any) {
	return func(in input) (func(), func() any) {
		stage, sieves := in.stage(term, 1)
		out := room[Survivors](in, len(stage.Words)/SiftLanes())
		for i := range out {
			out[i].First = uint16(i * SiftLanes())
		}
		return func() { out = Resift(out, term, stage, sieves) }, func() any { return passed(out) }
	}
}

func (in input) rounded(dims int) Rounded {
	r := Rounded{Step: in.Float32()}
	r.Weights = fill(in, dims, func() byte {
		weight := in.Int32N(2*MaxWeight+1) - MaxWeight
		r.Sum += weight
		return byte(weight)
	})
	return r
}

func rateJob(queries int) func(input) (func(), func() any) {
	return func(in input) (func(), func() any) {
		dims, blocks := 8*in.size(16), in.size(2)
		centres := fill(in, blocks*CentresSize(dims), in.floatBits)
		points := fill(in, queries, func() Rounded { return in.rounded(dims) })
		ratings := room[float32](in, queries*blocks*Block)
		return func() { Rate(ratings, centres, points) }, func() any { return ratings }
	}
}

func lowestJob(in input) (func(), func() any) {
	numbers := fill(in, Block*in.size(16), in.Float32)
	var place int
	return func() { place = Lowest(numbers) }, func() any { return place }
}

func estimateJob(in input) (func(), func() any) {
	dims, groups := SignDims*in.size(10), in.size(8)
	tables := room[byte](in, 4*dims)
	Tabulate(tables, in.rounded(dims).Weights)
	signs, keys := fill(in, groups*SignsSize(dims), in.floatBits), room[Key](in, groups*Group)
	gauge := &placed(in, []Gauge{{Base: 1.1, Scale: 0.0003, Margin: -0.7, Limit: 1.1}})[0]
	var found int
	return func() { found = Estimate(keys, signs, tables, gauge) }, func() any { return keys[:found] }
}

// projectJob has products that are exact, since the levels may round differently.
func projectJob(queries int) func(input) (func(), func() any) {
	return func(in input) (func(), func() any) {
		dims := in.size(128)
		panel := fill(in, dims*PanelWidth, in.Float32)
		var rows, products [][]float64
		for range queries {
			rows = append(rows, fill(in, dims, func() float64 { return float64(in.IntN(100)) }))
			products = append(products, room[float64](in, PanelWidth))
		}
		return func() { Project(products, 0, rows, panel) }, func() any { return products }
	}
}

func quantizeJob(in input) (func(), func() any) {
	totals := room[Total](in, in.size(16))
	n := Stretch * len(totals)
	codes, point, centre := room[byte](in, n), fill(in, n, in.Float64), fill(in, n, in.Float64)
	return func() { Quantize(codes, totals, point, centre, 127) }, func() any { return []any{codes, totals} }
}

func shiftJob(in input) (func(), func() any) {
	n := in.size(256)
	moved, point, origin := room[float64](in, n), fill(in, n, in.Float64), fill(in, n, in.Float64)
	return func() { Shift(moved, point, origin, 1.1) }, func() any { return moved }
}

func mixJob(in input) (func(), func() any) {
	n := Stretch * in.size(16)
	mixed, point, factors := room[float64](in, n), fill(in, n, in.Float64), fill(in, n, in.Float64)
	return func() { Mix(mixed, point, factors) }, func() any { return mixed }
}

func takeSignsJob(in input) (func(), func() any) {
	signs := room[byte](in, in.size(32))
	point, centre := fill(in, 8*len(signs), in.Float64), fill(in, 8*len(signs), in.Float64)
	var product float64
	return func() { product = TakeSigns(signs, point, centre) }, func() any { return []any{signs, product} }
}

func widenJob(in input) (func(), func() any) {
	v := fill(in, in.size(256), in.Float32)
	wide := room[float64](in, len(v))
	return func() { Widen(wide, v) }, func() any { return wide }
}

func foldJob[F Element](element func(float64) F) func(input) (func(), func() any) {
	return func(in input) (func(), func() any) {
		next := func() F { return element(in.Float64()) }
		a := fill(in, in.size(256), next)
		b := fill(in, len(a), next)
		var sum float64
		return func() { sum = Fold(SquaredGap, a, b) }, func() any { return sum }
	}
}

func foldRowsJob(in input) (func(), func() any) {
	query := fill(in, in.size(256), in.Float64)
	count := in.size(16)
	flat := fill(in, count*len(query), in.Float32)
	rows := fill(in, count, func() int32 { return in.Int32N(int32(count)) })
	out := fill(in, count, in.Float64)
	return func() { FoldRows(SquaredGap, query, flat, rows, out) }, func() any { return out }
}
