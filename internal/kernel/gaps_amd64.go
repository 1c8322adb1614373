//go:build !purego

package kernel

func pivotGaps(gaps *[GapBlock]int16, query, codes []int16, n int, limit int16) uint32 {
	switch items := uint32(1<<n - 1); {
	case active == portable || len(query) == 0:
		return pivotGapsPortable(gaps, query, codes, n, limit)
	case active == avx2:
		return pivotGapsAVX2(gaps, &query[0], len(query), &codes[0], n, int(limit)+1, items)
	default:
		return pivotGapsAVX512(gaps, &query[0], len(query), &codes[0], n, int(limit)+1, items)
	}
}
