package kernel

import "math"

// Stretch is the number of dimensions that [Quantize] takes at a time.
const Stretch = 16

// A Total is the sum of some codes, and of their squares.
type Total struct{ Sum, Squares int32 }

// Quantize rounds (point - centre)·factor, which must stay within ±127, to codes
// that are int8s. The point has a [Stretch] for each of the totals, which become
// those of the codes so far. Quantize returns the sum of the squared rounding
// errors, in whose last bits the levels differ.
func Quantize(codes []byte, totals []Total, point, centre []float64, factor float64) (errors float64) {
	n := len(totals) * Stretch
	_, _, _ = codes[n-1], point[n-1], centre[n-1]
	switch active {
	case avx2, avx512:
		return quantizeAVX2(&point[0], &centre[0], n, &codes[0], &totals[0].Sum, factor)
	case neon:
		return quantizeNEON(&point[0], &centre[0], n, &codes[0], &totals[0].Sum, factor)
	}
	var total Total
	for i, x := range point[:n] {
		x = float64((x - centre[i]) * factor)
		whole := math.RoundToEven(x)
		code := int32(whole)
		errors += (x - whole) * (x - whole)
		total.Sum += code
		total.Squares += code * code
		codes[i] = byte(code)
		totals[i/Stretch] = total
	}
	return errors
}

// SieveScale returns the least step in which to code point - centre, a whole
// number of stretches, for a [Sieve].
//
// AVX2 sums a stretch's products in two lanes of 16 bits. An item's byte is at most
// 255, so in each lane the positive codes may add up to 128, and so may the
// negative ones. Rounding eight codes may take 4 of that.
func SieveScale(point, centre []float64) float64 {
	if active != avx2 {
		return Fold(LargestGap, point, centre) / 127
	}
	_, _ = point[(len(point)-1)|(Stretch-1)], centre[len(point)-1]
	return heaviestLaneAVX2(&point[0], &centre[0], len(point)) / 124
}
