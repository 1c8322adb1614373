//go:build !amd64 || purego

package kernel

func nearBits(dst []int32, columns []uint64, stride int, spans []Span, query []uint64, limit int) []int32 {
	return nearBitsPortable(dst, columns, stride, spans, query, limit)
}
