package kernel

import "math"

// PanelWidth is the number of columns that [Project] multiplies at once.
const PanelWidth = 32

// Project multiplies the row x by a panel of len(x) rows, in float64. Levels
// differ in the last bits, as some fuse their products and sums.
func Project(dst *[PanelWidth]float64, x []float64, panel []float32) {
	_ = panel[len(x)*PanelWidth-1]
	switch active {
	case avx512:
		projectAVX512(&dst[0], &x[0], len(x), &panel[0])
	case avx2:
		projectAVX2(&dst[0], &x[0], len(x), &panel[0])
	default:
		for j := 0; j < PanelWidth; j += 4 {
			var a, b, c, d float64
			for i, weight := range x {
				row := (*[4]float32)(panel[i*PanelWidth+j:])
				a, b = a+weight*float64(row[0]), b+weight*float64(row[1])
				c, d = c+weight*float64(row[2]), d+weight*float64(row[3])
			}
			dst[j], dst[j+1], dst[j+2], dst[j+3] = a, b, c, d
		}
	}
}

// A Total is the sum of some codes, and of their squares.
type Total struct{ Sum, Squares int32 }

// Quantize rounds (point - centre)·factor, which must stay within ±127, to codes
// that are int8s. It sets totals[i] to that of the codes up to 8·(i+1), and returns
// the sum of the squared rounding errors, in whose last bits the levels differ.
func Quantize(codes []byte, totals []Total, point, centre []float64, factor float64) (errors float64) {
	_, _, _ = codes[len(point)-1], totals[(len(point)-1)/8], centre[len(point)-1]
	var total Total
	i := 0
	if groups := len(point) / 8; active >= avx2 && groups > 0 {
		errors = quantizeAVX2(&codes[0], &totals[0].Sum, &point[0], &centre[0], groups, factor)
		i, total = 8*groups, totals[groups-1]
	}
	for ; i < len(point); i++ {
		x := float64((point[i] - centre[i]) * factor)
		whole := math.RoundToEven(x)
		code := int32(whole)
		errors, total = errors+(x-whole)*(x-whole), Total{total.Sum + code, total.Squares + code*code}
		codes[i], totals[i/8] = byte(code), total
	}
	return errors
}
