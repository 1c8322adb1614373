package kernel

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
