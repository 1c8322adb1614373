package strs

import (
	"math/bits"
	"slices"
)

// An outline lets a string be cut anywhere in constant time.
// It has the string's prefixes, from the empty one to the whole.
type outline []prefix

type prefix struct {
	hash, power uint64 // the symbols as the digits of a number, and the base to their count
	tally
}

// base is odd, and as far from any simple fraction of 2⁶⁴ as can be.
const base = 0x9e3779b97f4a7c15

func (o *outline) set(a *alphabet, symbols []rune) {
	all := slices.Grow((*o)[:0], len(symbols)+1)[:len(symbols)+1]
	p := prefix{power: 1}
	all[0] = p
	for i, c := range symbols {
		p = p.then(a, c)
		all[i+1] = p
	}
	*o = all
}

func (p prefix) then(a *alphabet, c rune) prefix {
	bit := uint32(1) << a.class(c)
	return prefix{
		hash:  p.hash*base + uint64(c),
		power: p.power * base,
		tally: tally{ones: p.ones ^ bit, twos: p.twos ^ p.ones&bit},
	}
}

// cut describes the string as a segment and what lies on either side. The segment
// ends with a prefix, which is o[to] unless a swap has changed it. The key stands for
// the segment. The signatures of the sides share a word.
func (o outline) cut(from, to int, end *prefix) (key uint64, sides uint32) {
	left := &o[from]
	right := o[len(o)-1].minus(end.tally)
	key = end.hash - left.hash*o[to-from].power
	return key, bits.RotateLeft32(left.signature(), leftTurn) ^ right.signature()
}

// A tally counts each class of symbols modulo 4, in one bit of each word.
type tally struct{ ones, twos uint32 }

func (t tally) minus(u tally) tally { return tally{t.ones ^ u.ones, t.twos ^ u.twos ^ u.ones&^t.ones} }

// The common classes come first. These turns put their bits of a signature
// on those of rare classes, so that changes seldom cancel.
const (
	leftTurn = 16
	twosTurn = 20
)

// signature has the counts in Gray code, so a symbol more or less changes one bit.
func (t tally) signature() uint32 { return t.ones ^ t.twos ^ bits.RotateLeft32(t.twos, twosTurn) }
