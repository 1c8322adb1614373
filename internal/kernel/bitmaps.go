package kernel

import "slices"

// BitmapWords divides the length of every bitmap given to [AddBitmaps].
const BitmapWords = 8

// MinPlanes is the fewest planes that [AddBitmaps] takes.
const MinPlanes = 4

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
		for eight := range slices.Chunk(bitmaps, 8) {
			var rows [8][]uint64
			for i := range rows {
				if rows[i] = emptyBitmap[:n]; i < len(eight) {
					rows[i] = eight[i][from:len(eight[i]):len(eight[i])][:n]
				}
			}
			switch planes := len(counts) / words; active {
			case avx512:
				addEightAVX512(&counts[from], words, planes, &rows, n)
			case avx2:
				addEightAVX2(&counts[from], words, planes, &rows, n)
			default:
				addEight(counts[from:], words, planes, &rows, n)
			}
		}
	}
}

func addEight(counts []uint64, stride, planes int, rows *[8][]uint64, words int) {
	add := func(plane *uint64, a, b uint64) (carry uint64) {
		*plane, carry = *plane^a^b, a&b|*plane&(a^b)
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
