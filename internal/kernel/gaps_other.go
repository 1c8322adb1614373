//go:build !amd64 || purego

package kernel

func pivotGaps(gaps *[GapBlock]int16, query, codes []int16, n int, limit int16) uint32 {
	return pivotGapsPortable(gaps, query, codes, n, limit)
}
