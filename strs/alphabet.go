package strs

import (
	"cmp"
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
)

// An alphabet sorts all symbols into a few classes. Merging symbols never raises
// a distance's bound, so a filter may compare classes.
type alphabet [slots]uint8

const (
	// slots is how many symbols an alphabet tells apart, by their low bits.
	// Those of the alphabetic scripts, which UTF-8 writes in two bytes, all differ.
	slots = 2048
	// classes is the number of ways to choose a symbol's two planes.
	classes = 8 * 7 / 2
	// classSlots is the next power of two, so that a mask spares a bounds check.
	classSlots = 32
)

var planesOf = func() (planes [classSlots]kernel.Symbol) {
	class := 0
	for a := range uint8(8) {
		for b := range a {
			planes[class] = kernel.Symbol{a * kernel.PlaneWords, b * kernel.PlaneWords}
			class++
		}
	}
	return planes
}()

func slotOf(c rune) int { return int(c) & (slots - 1) }

func (a *alphabet) class(c rune) uint8 { return a[slotOf(c)] % classSlots }

// A census counts the symbols of each slot.
type census [slots]int32

// censusSize is about how many symbols are counted. The rarest that matter then occur hundreds of times.
const censusSize = 1 << 16

// census counts a sample of the symbols in the groups' cores, which are what tells their items apart.
func (d *dictionary) census() *census {
	var total int64
	for _, g := range d.groups {
		total += int64(g.size()) * int64(g.core())
	}
	step := 1 + total/censusSize
	var counts census
	var text []rune
	for rank := int64(0); rank < int64(d.len()); rank += step {
		g := &d.groups[d.groupOf(int(rank))]
		text = firstSymbols(text, d.ranked(int32(rank)), int(g.head)+min(g.core(), censusSize))
		for _, c := range text[g.head:] {
			counts[slotOf(c)]++
		}
	}
	return &counts
}

// chance returns the chance that two of the symbols are equal.
func (c *census) chance() float64 {
	var total, squares int64
	for _, count := range c {
		total += int64(count)
		squares += int64(count) * int64(count)
	}
	return float64(squares) / float64(max(total*total, 1))
}

// learnAlphabet makes the classes about equally common in the groups' cores.
// It returns the chance that two symbols there are equal.
func (d *dictionary) learnAlphabet() (chance float64) {
	counts := d.census()
	var used []int
	for slot, count := range counts {
		if count > 0 {
			used = append(used, slot)
		}
	}
	slices.SortStableFunc(used, func(i, j int) int { return cmp.Compare(counts[j], counts[i]) })
	var loads [classes]int32
	lightest := func() uint8 { return uint8(slices.Index(loads[:], slices.Min(loads[:]))) }
	for _, slot := range used {
		d.alphabet[slot] = lightest()
		loads[d.alphabet[slot]] += counts[slot]
	}

	rest := lightest() // so that a query in another script matches little
	for slot, count := range counts {
		if count == 0 {
			d.alphabet[slot] = rest
		}
	}
	// Symbols that only heads and tails have must still tell one family from another.
	for _, g := range d.groups {
		if g.head+g.tail < minFamilyShared {
			continue
		}
		for _, c := range symbols(nil, d.ranked(g.ranks.From)) {
			if counts[slotOf(c)] == 0 {
				d.alphabet[slotOf(c)] = uint8(slotOf(c) % classes)
			}
		}
	}
	return counts.chance()
}
