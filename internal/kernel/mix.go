package kernel

import "math"

// Mix multiplies src by some factors, and takes it through two rounds of the Walsh-Hadamard transform.
// Each four of dst are made of one coordinate from each quarter. The length is a multiple of [Stretch].
func Mix(dst, src, factors []float64) {
	last := (len(src) - 1) | (Stretch - 1)
	_, _, _ = dst[last], src[last], factors[last]
	n := len(src) / 4
	switch active {
	case avx2, avx512:
		mixAVX2(&dst[0], &src[0], &factors[0], n)
		return
	case neon:
		mixNEON(&dst[0], &src[0], &factors[0], n)
		return
	}
	for i := range n {
		at := func(quarter int) float64 { return float64(src[quarter*n+i] * factors[quarter*n+i]) }
		a, b, c, d := at(0), at(1), at(2), at(3)
		out := (*[4]float64)(dst[4*i:])
		out[0], out[1] = (a+b)+(c+d), (a+b)-(c+d)
		out[2], out[3] = (a-b)+(c-d), (a-b)-(c-d)
	}
}

// TakeSigns sets a bit for each coordinate of a point that is not below a centre's, eight to a
// byte. It returns the product of the centre with those signs, as ±1.
func TakeSigns(signs []byte, point, centre []float64) float64 {
	_, _ = point[8*len(signs)-1], centre[8*len(signs)-1]
	switch active {
	case avx2, avx512:
		return takeSignsAVX2(&signs[0], len(signs), &point[0], &centre[0])
	case neon:
		return takeSignsNEON(&signs[0], len(signs), &point[0], &centre[0])
	}
	var sums [8]float64
	for i := range signs {
		var negative uint64
		for j, c := range (*[8]float64)(centre[8*i:]) {
			sign := math.Float64bits(point[8*i+j]-c) & (1 << 63)
			negative |= sign >> (63 - j)
			sums[j] += math.Float64frombits(math.Float64bits(c) ^ sign)
		}
		signs[i] = ^byte(negative)
	}
	return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}
