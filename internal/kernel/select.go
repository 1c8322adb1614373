package kernel

import "slices"

// Select puts the n-th of some distinct keys in its place, with all lesser keys before it.
func Select(keys []uint64, n int) {
	for tries := 64; len(keys) > 4 && tries > 0; tries-- {
		a, b, c := keys[len(keys)/4], keys[len(keys)/2], keys[len(keys)/4*3+1]
		pivot, less := max(min(a, b), min(max(a, b), c)), 0
		for i, key := range keys { // without a branch to mispredict
			keys[i], keys[less] = keys[less], key
			step := 0
			if key < pivot {
				step = 1
			}
			less += step
		}
		if n < less {
			keys = keys[:less]
		} else {
			keys, n = keys[less:], n-less
		}
	}
	slices.Sort(keys)
}
