package kernel

const (
	// GapBlock is the most items that [PivotGaps] takes, and how many codes it
	// may read beyond the last.
	GapBlock = 32
	// MaxCode is the largest code that [PivotGaps] takes. The smallest is 0.
	MaxCode = 1<<15 - 2
)

// PivotGaps compares a query with n items by their coded distances to some
// pivots. Item i has the code codes[j*n+i] for pivot j, and its gap is the largest
// difference from query[j]. The result has bit i set if that gap is at most
// limit, and the gap is then in gaps[i].
func PivotGaps(gaps *[GapBlock]int16, query, codes []int16, n int, limit int16) uint32 {
	if uint(n) > GapBlock || len(codes) < len(query)*n+GapBlock || uint16(limit) > MaxCode {
		panic("kernel: a block of codes or its limit is out of range")
	}
	return pivotGaps(gaps, query, codes, n, limit)
}

func pivotGapsPortable(gaps *[GapBlock]int16, query, codes []int16, n int, limit int16) (near uint32) {
items:
	for i := range n {
		gap := 0
		for j, q := range query {
			d := int(codes[j*n+i] - q)
			if gap = max(gap, d, -d); gap > int(limit) {
				continue items
			}
		}
		gaps[i], near = int16(gap), near|1<<i
	}
	return near
}
