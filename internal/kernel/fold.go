package kernel

import (
	"math"
	"unsafe"
)

// A Term is what [Fold] makes of each pair of coordinates.
type Term int

// The terms. All but LargestGap are summed.
const (
	SquaredGap Term = iota
	AbsoluteGap
	LargestGap
	Product
)

const foldLanes = 16

// Fold combines two vectors' terms in float64. It panics if b is shorter than a.
// The order of the sum is fixed and nothing is fused, so for finite input every
// CPU gives the same bits.
func Fold[F Element](term Term, a, b []F) float64 {
	sum, whole := 0.0, len(a)&-foldLanes
	b = b[:len(a):len(b)]
	if whole > 0 {
		x, y := (*byte)(unsafe.Pointer(&a[0])), (*byte)(unsafe.Pointer(&b[0]))
		switch variant := int(term)<<4 | kindOf[F](); active {
		case avx512:
			sum = foldAVX512(x, y, whole, variant)
		case avx2:
			sum = foldAVX2(x, y, whole, variant)
		case neon:
			sum = foldNEON(x, y, whole, variant)
		default:
			sum = foldPortable(term, a[:whole], b[:whole])
		}
	}
	if term == SquaredGap { // the commonest, in a loop of its own
		for i := whole; i < len(a); i++ {
			sum = SquaredGap.add(sum, Value(a[i]), Value(b[i]))
		}
		return sum
	}
	for i := whole; i < len(a); i++ {
		sum = term.add(sum, Value(a[i]), Value(b[i]))
	}
	return sum
}

// bytesAhead of rows are on their way from memory at once: too few to push each other out of the cache.
const bytesAhead = 8192

// FoldRows sets out[i] to the [Fold] of a query, which has been through [Widen], and flat[rows[i]*len(query):].
// It fetches each row while it folds those before.
func FoldRows[F Element](term Term, query []float64, flat []F, rows []int32, out []float64) {
	width := len(query)
	whole := width &^ (foldLanes - 1)
	out = out[:len(rows)]
	for _, row := range rows {
		_ = flat[int(row)*width:][width-1]
	}
	size := width * int(unsafe.Sizeof(F(0)))
	ahead := min(1+bytesAhead/max(size, 64), len(rows))
	PrefetchRows(flat, width, rows[:ahead])
	if whole == 0 || len(rows) == 0 {
		clear(out)
	} else {
		first := (*byte)(unsafe.Pointer(&flat[0]))
		switch variant := int(term)<<4 | kindOf[F](); active {
		case avx512:
			foldRowsAVX512(&query[0], first, size, whole, &rows[0], len(rows), ahead, variant, &out[0])
		case avx2:
			foldRowsAVX2(&query[0], first, size, whole, &rows[0], len(rows), ahead, variant, &out[0])
		case neon:
			foldRowsNEON(&query[0], first, size, whole, &rows[0], len(rows), ahead, variant, &out[0])
		default:
			for i, row := range rows {
				out[i] = foldPortable(term, query[:whole], flat[int(row)*width:])
			}
		}
	}
	if whole < width {
		foldRests(term, query[whole:], flat, width, rows, out)
	}
}

// foldRests adds the terms of the rows' last dimensions.
func foldRests[F Element](term Term, rest []float64, flat []F, width int, rows []int32, out []float64) {
	for i, row := range rows {
		end := (int(row) + 1) * width
		b := flat[end-len(rest) : end][:len(rest)]
		sum := out[i]
		switch term { // the commonest have loops of their own
		case SquaredGap:
			for j, a := range rest {
				sum = SquaredGap.add(sum, a, Value(b[j]))
			}
		case Product:
			for j, a := range rest {
				sum = Product.add(sum, a, Value(b[j]))
			}
		default:
			for j, a := range rest {
				sum = term.add(sum, a, Value(b[j]))
			}
		}
		out[i] = sum
	}
}

// ShortFold is the greatest length of which [Fold] sums the terms in their order.
const ShortFold = foldLanes - 1

// Euclidean sets out[i] to the root of the [Fold] of SquaredGap over a, which is at
// most ShortFold long, and the float32s whose bits lie at a stride from words[starts[i]] on.
func Euclidean(a []float64, words []uint32, starts []int, stride int, out []float64) {
	for i, at := range starts {
		sum := 0.0
		for _, x := range a {
			sum = SquaredGap.add(sum, x, float64(math.Float32frombits(words[at])))
			at += stride
		}
		out[i] = math.Sqrt(sum)
	}
}

func (t Term) add(sum, a, b float64) float64 {
	switch gap := a - b; t {
	case SquaredGap:
		return sum + float64(gap*gap)
	case AbsoluteGap:
		return sum + math.Abs(gap)
	case LargestGap:
		return max(sum, math.Abs(gap))
	default:
		return sum + float64(a*b)
	}
}

func foldPortable[A, B Element](term Term, a []A, b []B) float64 {
	var sums [foldLanes]float64
	for i, x := range a {
		sums[i&(foldLanes-1)] = term.add(sums[i&(foldLanes-1)], Value(x), Value(b[i]))
	}
	for half := foldLanes / 2; half > 0; half /= 2 {
		for i := range half {
			if term == LargestGap {
				sums[i] = max(sums[i], sums[i+half])
			} else {
				sums[i] += sums[i+half]
			}
		}
	}
	return sums[0]
}
