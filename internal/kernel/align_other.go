//go:build !amd64 || purego

package kernel

func (a *Aligner) align(planes []uint64, columns []int64, texts Span, band Band) int {
	return a.alignPortable(planes, columns, texts, band)
}
