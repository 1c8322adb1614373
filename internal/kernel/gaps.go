package kernel

import "math/bits"

const (
	// GapBlock is the most items that [PivotGaps] takes, and how many codes it
	// may read beyond the last. Those must be codes too.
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

// pivotGapsPortable tests four codes in a word. A lane's top bit, set before a
// subtraction, stays set unless the difference is negative.
func pivotGapsPortable(gaps *[GapBlock]int16, query, codes []int16, n int, limit int16) (near uint32) {
	const lanes, tops = 0x0001_0001_0001_0001, 0x8000_8000_8000_8000
	alive := [GapBlock / 4]uint64{tops, tops, tops, tops, tops, tops, tops, tops}
	for j, q := range query {
		low, high := uint64(max(q-limit, 0))*lanes, uint64(min(int(q)+int(limit), MaxCode))*lanes|tops
		column, some := (*[GapBlock]int16)(codes[j*n:]), uint64(0)
		for w := range alive {
			four := (*[4]int16)(column[4*w:])
			x := uint64(uint16(four[0])) | uint64(uint16(four[1]))<<16 | uint64(uint16(four[2]))<<32 | uint64(uint16(four[3]))<<48
			alive[w] &= ((x | tops) - low) & (high - x)
			some |= alive[w]
		}
		if some == 0 {
			return 0
		}
	}
	for w, word := range alive {
		near |= uint32(word>>15*(1<<48|1<<33|1<<18|1<<3)>>48&15) << (4 * w) // gathers the four bits
	}
	near &= 1<<n - 1
	for rest := near; rest != 0; rest &= rest - 1 {
		i, above, below := bits.TrailingZeros32(rest), 0, 0
		for j, q := range query {
			d := int(codes[j*n+i]) - int(q)
			above, below = max(above, d), min(below, d)
		}
		gaps[i] = int16(max(above, -below))
	}
	return near
}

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
