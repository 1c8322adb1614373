package kernel

import "slices"

// BitmapWords divides the length of every bitmap given to [AddBitmaps].
const BitmapWords = 8

// MinPlanes is the fewest planes that [AddBitmaps] takes.
const MinPlanes = 4

// BitmapsAtOnce is the number of bitmaps that [AddBitmaps] adds in one pass over the counters.
const BitmapsAtOnce = 8

// emptyBitmap fills up the last eight bitmaps. It is as long as a stretch whose counters stay cached.
var emptyBitmap [512]uint64

// AddBitmaps adds each bit of the bitmaps, which have so many words, to a counter
// of its own. The counters are sliced into planes: counts[p*words+i] holds bit p
// of the 64 counters of word i. They wrap around.
func AddBitmaps(counts []uint64, words int, bitmaps [][]uint64) {
	if words%BitmapWords != 0 || len(counts) < MinPlanes*words {
		panic("kernel: the counters do not fit the bitmaps")
	}
	for from := 0; from < words; from += len(emptyBitmap) {
		n := min(words-from, len(emptyBitmap))
		for eight := range slices.Chunk(bitmaps, BitmapsAtOnce) {
			var rows [8][]uint64
			for i := range rows {
				rows[i] = emptyBitmap[:n]
				if i < len(eight) {
					rows[i] = slices.Clip(eight[i])[from:][:n]
				}
			}
			switch planes := len(counts) / words; active {
			case avx512:
				addEightAVX512(&counts[from], words, planes, &rows, n)
			case avx2:
				addEightAVX2(&counts[from], words, planes, &rows, n)
			case neon:
				addEightNEON(&counts[from], words, planes, &rows, n)
			default:
				addEight(counts[from:], words, planes, &rows, n)
			}
		}
	}
}

// addEight is a tree of full adders, whose last carry ripples through the higher planes.
func addEight(counts []uint64, stride, planes int, rows *[8][]uint64, words int) {
	add := func(plane *uint64, a, b uint64) (carry uint64) {
		carry = a&b | *plane&(a^b)
		*plane ^= a ^ b
		return carry
	}
	for i := range words {
		ones, twos, fours := &counts[i], &counts[stride+i], &counts[2*stride+i]
		carry := add(fours,
			add(twos, add(ones, rows[0][i], rows[1][i]), add(ones, rows[2][i], rows[3][i])),
			add(twos, add(ones, rows[4][i], rows[5][i]), add(ones, rows[6][i], rows[7][i])))
		for p := 3; p < planes; p++ {
			carry = add(&counts[p*stride+i], carry, 0)
		}
	}
}
