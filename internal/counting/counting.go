// Package counting is the counting sort, for keys that are small whole numbers.
//
// [Order] is the whole sort. A hot loop that computes its keys as it goes counts
// and places its own records, and calls [Starts] or [Ends] in between.
package counting

// Order returns the numbers from 0 to len(keys)-1, by key and then ascending.
// Its time and memory grow with their count and with the largest key. No key is negative.
func Order[K int | int32](keys []K) []int32 {
	largest := K(0)
	for _, key := range keys {
		largest = max(largest, key)
	}
	next := make([]int32, int(largest)+1)
	for _, key := range keys {
		next[key]++
	}
	Starts(next, 0)
	order := make([]int32, len(keys))
	for i, key := range keys {
		order[next[key]] = int32(i)
		next[key]++
	}
	return order
}

// Starts turns the count of each key into the place of its first record, where
// the places begin at first. It returns the place after all the records.
func Starts[N int | int32](counts []N, first N) (end N) {
	end = first
	for key, count := range counts {
		counts[key] = end
		end += count
	}
	return end
}

// Ends is [Starts] for the place after each key's last record. Placing the records
// from the last to the first then leaves the starts behind, as a table's index.
func Ends[N int | int32](counts []N, first N) (end N) {
	end = first
	for key, count := range counts {
		end += count
		counts[key] = end
	}
	return end
}
