package kernel

// PanelWidth is the number of columns that [Project] multiplies at once.
const PanelWidth = 32

// Project multiplies each of the rows, which have one length, by a panel of that
// many rows, in float64. It writes the products to dst from a column on. Levels
// differ in the last bits, as some fuse their products and sums.
func Project(dst [][]float64, column int, rows [][]float64, panel []float32) {
	for first, n := 0, tile; first < len(rows); first += n {
		if first+n > len(rows) || active == portable {
			n = 1
		}
		var to, from [tile]*float64
		length := len(rows[first])
		for i := range n {
			to[i] = &dst[first+i][column : column+PanelWidth][0]
			from[i] = &rows[first+i][:length][0]
		}
		_ = panel[length*PanelWidth-1]
		switch active {
		case avx512:
			projectAVX512(&to[0], &from[0], n, length, &panel[0])
		case avx2:
			projectAVX2(&to[0], &from[0], n, length, &panel[0])
		case neon:
			projectNEON(&to[0], &from[0], n, length, &panel[0])
		default:
			projectPortable(dst[first][column:column+PanelWidth], rows[first], panel)
		}
	}
}

func projectPortable(dst, x []float64, panel []float32) {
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
