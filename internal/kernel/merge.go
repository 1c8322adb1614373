package kernel

const (
	// MergeBlock divides the length of the list that [Merge] keeps.
	MergeBlock = 8
	// MergePadding is how many keys [Merge] overwrites after the last, as it takes four at a time.
	MergePadding = 3
)

// Merge makes best, which is sorted, the least of its keys and keys[:n], for an n above 0.
func Merge(best, keys []Key, n int) {
	_ = best[(len(best)-1)|(MergeBlock-1)]
	*(*[MergePadding]Key)(keys[n:]) = [MergePadding]Key{NoKey, NoKey, NoKey}
	switch active {
	case avx512:
		mergeAVX512(&best[0], len(best), &keys[0], n)
	case avx2:
		mergeAVX2(&best[0], len(best), &keys[0], n)
	case neon:
		mergeNEON(&best[0], len(best), &keys[0], n)
	default:
		mergePortable(best, keys[:n])
	}
}

func mergePortable(best, keys []Key) {
	for _, key := range keys {
		i := len(best) - 1
		if key >= best[i] {
			continue
		}
		for ; i > 0 && key < best[i-1]; i-- {
			best[i] = best[i-1]
		}
		best[i] = key
	}
}
