package kernel

import (
	"math"
	"unsafe"
)

// MaxWeight is the greatest size of a [Rounded] coordinate. Four of them add up
// to half a byte, and four products with bytes fit 16 bits.
const MaxWeight = 31

// A Rounded is a point as small whole numbers times a step. The generator knows its layout.
type Rounded struct {
	Weights []byte // int8s, a multiple of 8 of them
	Sum     int32  // of the weights
	Step    float32
}

// CentresSize returns the number of words in a [Block] of centres. The block has their
// codes, which are int8s plus 128, at [CodeIndex]; then the bits of their squared
// lengths; then those of their steps.
func CentresSize(dims int) int { return (dims/4 + 2) * Block }

// Rate compares some points with some blocks of centres. For each point in turn it
// writes |centre|² - 2·point·centre for all centres, which orders them as their gaps do.
func Rate(ratings []float32, centres []uint32, points []Rounded) {
	dims := len(points[0].Weights)
	blocks := len(centres) / CentresSize(dims)
	if dims == 0 || dims%8 != 0 || blocks == 0 {
		panic("kernel: the dimension or number of the centres is out of range")
	}
	_ = ratings[len(points)*blocks*Block-1]
	for _, point := range points {
		_ = point.Weights[dims-1]
	}
	for len(points) > 0 {
		n := 1
		if len(points) >= tile && active != portable {
			n = tile
		}
		some := (*byte)(unsafe.Pointer(&points[0]))
		switch {
		case active == avx512:
			rateAVX512(&ratings[0], &centres[0], blocks, dims, some, n)
		case active == avx2:
			rateAVX2(&ratings[0], &centres[0], blocks, dims, some, n)
		case hasDot():
			rateNEONDot(&ratings[0], &centres[0], blocks, dims, some, n)
		case active == neon:
			rateNEON(&ratings[0], &centres[0], blocks, dims, some, n)
		default:
			ratePortable(ratings[:blocks*Block], centres, points[0])
		}
		points = points[n:]
		ratings = ratings[n*blocks*Block:]
	}
}

func ratePortable(ratings []float32, centres []uint32, point Rounded) {
	for ; len(ratings) > 0; ratings = ratings[Block:] {
		// A product of two words of 16-bit lanes, one reversed, has their dot product in its
		// top lane. The weights are raised to be positive, and the bytes' sum takes that back.
		const lanes = 0x0001_0001_0001_0001
		var sums [Block]int32
		for w := point.Weights; len(w) > 0; w = w[4:] {
			var weights uint64
			for _, dim := range [4]int{0, 2, 1, 3} {
				weights = weights<<16 | uint64(int8(w[dim])+MaxWeight)
			}
			for i, four := range (*[Block]uint32)(centres) {
				bytes := uint64(four&0x00ff00ff) | uint64(four&0xff00ff00)<<24
				sums[i] += int32(bytes*weights>>48) - MaxWeight*int32(bytes*lanes>>48)
			}
			centres = centres[Block:]
		}
		for i, sum := range sums {
			product := float32(float32(sum-128*point.Sum)*math.Float32frombits(centres[Block+i])) * (2 * point.Step)
			ratings[i] = math.Float32frombits(centres[i]) - float32(product)
		}
		centres = centres[2*Block:]
	}
}

// Lowest returns the first place of the least of some [Block]s of numbers. Among NaNs it returns any place.
func Lowest(numbers []float32) int {
	_ = numbers[(len(numbers)-1)|(Block-1)]
	switch active {
	case avx2, avx512:
		return lowestAVX2(&numbers[0], len(numbers))
	case neon:
		return lowestNEON(&numbers[0], len(numbers))
	}
	least := 0
	for i, x := range numbers {
		if x < numbers[least] {
			least = i
		}
	}
	return least
}
