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
	items := uint32(1<<n - 1)
	switch {
	case active == portable || len(query) == 0:
		return pivotGapsPortable(gaps, query, codes, n, limit)
	case active == neon:
		return pivotGapsNEON(gaps, &query[0], len(query), &codes[0], n, int(limit)+1, items)
	case active == avx2:
		return pivotGapsAVX2(gaps, &query[0], len(query), &codes[0], n, int(limit)+1, items)
	}
	return pivotGapsAVX512(gaps, &query[0], len(query), &codes[0], n, int(limit)+1, items)
}

func pivotGapsPortable(gaps *[GapBlock]int16, query, codes []int16, n int, limit int16) uint32 {
	near := codesWithin(query, codes, n, limit)
	for rest := near; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros32(rest)
		above, below := 0, 0
		for j, q := range query {
			difference := int(codes[j*n+i]) - int(q)
			above = max(above, difference)
			below = min(below, difference)
		}
		gaps[i] = int16(max(above, -below))
	}
	return near
}

// codesWithin returns the result of [PivotGaps]. It tests four codes in a word: the top
// bit of each, set before a subtraction, stays set unless the difference is negative.
func codesWithin(query, codes []int16, n int, limit int16) (near uint32) {
	const (
		ones   = 0x0001_0001_0001_0001
		tops   = 0x8000_8000_8000_8000
		gather = 1<<48 | 1<<33 | 1<<18 | 1<<3 // a product with it has the bits of ones at 48 to 51
	)
	alive := [GapBlock / 4]uint64{tops, tops, tops, tops, tops, tops, tops, tops}
	for j, q := range query {
		low := uint64(max(q-limit, 0)) * ones
		high := uint64(min(int(q)+int(limit), MaxCode))*ones | tops
		column := (*[GapBlock]int16)(codes[j*n:])
		var some uint64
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
		four := (word >> 15 * gather) >> 48 & 15
		near |= uint32(four) << (4 * w)
	}
	return near & (1<<n - 1)
}
