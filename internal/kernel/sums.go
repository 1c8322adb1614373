package kernel

import "math"

// Sums is the number of sums that [AddProducts] reaches. They fit the first-level cache.
const Sums = 1 << 14

// ProductBits is the number of bits that [AddProducts] drops from a product.
const ProductBits = 14

// AddProducts adds a product to a sum for each posting, and wraps around. A posting has the place
// of its sum in the low bits and a factor in the high half. The product is (factor·weight)>>[ProductBits] + 2.
// That makes up for the shift, and for factors and weights of up to 1<<ProductBits that were rounded to the nearest.
func AddProducts(sums *[Sums]int16, postings []int32, weight int16) {
	const most = 1 << 18 // in one call, which the runtime cannot preempt
	for ; len(postings) > most; postings = postings[most:] {
		AddProducts(sums, postings[:most], weight)
	}
	switch active {
	case avx2, avx512:
		addProductsAVX2(sums, postings, int(weight))
	case neon:
		addProductsNEON(sums, postings, int(weight))
	default:
		for _, p := range postings {
			sums[p&(Sums-1)] += int16(p>>16*int32(weight)>>ProductBits + 2)
		}
	}
}

// SumsStep divides the number of sums given to [CollectSums].
const SumsStep = 64

// CollectSums sets sums to 0, from a place on, and reports those whose score is at least least,
// which is positive. The score is sums[i] + weight·extras[i], capped at [math.MaxInt16],
// and weight is from 0 to 128. A hit is its score<<16 | i.
//
// It goes in steps of [SumsStep], while hits has room for a step. It returns the number
// of hits and the place that it has reached. There are at most 1<<16 sums.
func CollectSums(hits []uint32, sums []int16, extras []uint8, from, weight, least int) (found, to int) {
	if len(sums) > 1<<16 || len(sums)%SumsStep != 0 || from%SumsStep != 0 || len(extras) < len(sums) || len(hits) < SumsStep {
		panic("kernel: the sums do not fit their steps")
	}
	if len(sums[from:]) == 0 {
		return 0, from
	}
	most := len(hits) - SumsStep
	below := min(least-1, math.MaxInt16)
	switch active {
	case avx512:
		return collectSumsAVX512(&hits[0], most, &sums[0], &extras[0], from, len(sums), weight, below)
	case avx2:
		return collectSumsAVX2(&hits[0], most, &sums[0], &extras[0], from, len(sums), weight, below)
	case neon:
		return collectSumsNEON(&hits[0], most, &sums[0], &extras[0], from, len(sums), weight, below)
	}
	for to = from; to < len(sums) && found <= most; to += SumsStep {
		for i := to; i < to+SumsStep; i++ {
			if score := min(int(sums[i])+weight*int(extras[i]), math.MaxInt16); score > below {
				hits[found] = uint32(score<<16 | i)
				found++
			}
			sums[i] = 0
		}
	}
	return found, to
}

// SumsAtOnce returns the number of sums that [CollectSums] passes in the time that a loop takes for one.
func SumsAtOnce() int {
	return [levels]int{portable: 1, neon: 16, avx2: 32, avx512: 32}[active] // NEON's is from a count of instructions
}
