package strs

import (
	"cmp"
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
)

// An alphabet sorts all symbols, by their low bits, into a few classes. Merging
// symbols never raises an edit distance, so a filter may compare classes.
type alphabet [2048]uint8

// classes is the number of ways to choose a symbol's two planes.
const classes = 8 * 7 / 2

var planesOf = func() (planes [32]kernel.Symbol) {
	class := 0
	for a := range uint8(8) {
		for b := range a {
			planes[class] = kernel.Symbol{a * kernel.PlaneWords, b * kernel.PlaneWords}
			class++
		}
	}
	return planes
}()

func (a *alphabet) class(c rune) uint8 { return a[c&rune(len(a)-1)] & 31 }

// learn makes the classes about equally common in a sample of the items.
// It returns the chance that two of their symbols are equal.
func (a *alphabet) learn(st *store) (chance float64) {
	const sample = 1 << 16 // bytes
	var (
		counts [len(a)]int32
		loads  [classes]int32
		used   []int
		text   []rune
		total  float64
	)
	for i := 0; i < st.len(); i += 1 + len(st.text)/sample {
		item := st.item(i)
		text = symbols(text, item[:min(len(item), sample)])
		for _, c := range text {
			counts[int(c)%len(a)]++
			total++
		}
	}
	for slot, count := range &counts {
		if count > 0 {
			used = append(used, slot)
		}
	}
	slices.SortStableFunc(used, func(i, j int) int { return cmp.Compare(counts[j], counts[i]) })
	lightest := func() uint8 { return uint8(slices.Index(loads[:], slices.Min(loads[:]))) }
	for _, slot := range used {
		a[slot] = lightest()
		loads[a[slot]] += counts[slot]
		share := float64(counts[slot]) / total
		chance += float64(share * share)
	}
	rest := lightest() // so that a query in another script matches little
	for slot, count := range &counts {
		if count == 0 {
			a[slot] = rest
		}
	}
	return chance
}
