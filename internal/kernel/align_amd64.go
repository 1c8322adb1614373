//go:build !purego

package kernel

import "math/bits"

func (a *Aligner) align(planes []uint64, columns []int64, texts Span, band Band) int {
	if active == portable {
		return a.alignPortable(planes, columns, texts, band)
	}
	kernel := alignAVX2
	switch {
	case active == avx512 && band.Swaps:
		kernel = alignSwapsAVX512
	case active == avx512:
		kernel = alignAVX512
	case band.Swaps:
		kernel = alignSwapsAVX2
	}
	const size = 8 * diagonalWords
	return kernel(&planes[0], columns, int(texts.From)/TextBlock, (int(texts.To)-1)/TextBlock+1, &a.rows[0][0], &a.state[0],
		size*-band.Low, size*(band.Last-band.Low), size*(band.High-band.Low+1), band.Growth, 8*PlaneWords*bits.Len(uint(band.Growth)), &a.alive[0])
}
