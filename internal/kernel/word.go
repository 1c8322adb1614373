package kernel

import "math"

// A Word is an item's two numbers in the space of one: itself, and the float32
// whose leading 12 bits are its last 12.
type Word float32

// Coarse rounds x, which is positive, up to a number that can be a word's second.
func Coarse(x float32) float32 {
	return math.Float32frombits((math.Float32bits(x) + 1<<20 - 1) >> 20 << 20)
}

// WordError is the relative error of a word's first number.
const WordError = 0x1p-11

// NewWord returns the greatest word that is at most first, and has a coarse second.
// It is within [WordError] of first, which must be a normal number.
func NewWord(first, second float32) Word {
	bits := math.Float32bits(first)&^0xfff | math.Float32bits(second)>>20
	if math.Float32frombits(bits) > first {
		bits += math.Float32bits(first)>>31<<13 - 1<<12 // a step towards -Inf
	}
	return Word(math.Float32frombits(bits))
}

// Second returns the word's second number.
func (w Word) Second() float32 { return math.Float32frombits(math.Float32bits(float32(w)) << 20) }
