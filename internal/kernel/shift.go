package kernel

// Shift sets dst to (point - origin)·factor. A nil origin is zero. It panics if dst or
// origin is shorter than point; dst may be point itself.
func Shift(dst, point, origin []float64, factor float64) {
	dst = dst[:len(point):len(dst)]
	var zero [Stretch]float64
	from, stride := zero[:], 0
	if origin != nil {
		from, stride = origin[:len(point):len(origin)], 1
	}
	whole := len(point) &^ (Stretch - 1)
	switch {
	case whole == 0 || active == portable:
		whole = 0
	case active == neon:
		shiftNEON(&dst[0], &point[0], &from[0], whole, stride, factor)
	default:
		shiftAVX2(&dst[0], &point[0], &from[0], whole, stride, factor)
	}
	for i := whole; i < len(point); i++ {
		dst[i] = (point[i] - from[i*stride]) * factor
	}
}
