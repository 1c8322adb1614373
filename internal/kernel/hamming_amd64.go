//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func nearBits(dst []int32, columns []uint64, stride int, spans []Span, query []uint64, limit int) []int32 {
	free, found := &dst[:cap(dst)][len(dst)], 0
	switch {
	case active == avx512 && cpu.X86.HasAVX512VPOPCNTDQ:
		found = nearBitsAVX512(free, &columns[0], stride, &spans[0].From, len(spans), query, limit+1)
	case active >= avx2:
		found = nearBitsAVX2(free, &columns[0], stride, &spans[0].From, len(spans), query, limit+1)
	default:
		return nearBitsPortable(dst, columns, stride, spans, query, limit)
	}
	return dst[:len(dst)+found]
}
