// Package counting sorts items by a small whole number, such as their length.
package counting

// Order returns the numbers from 0 to len(keys)-1, by key and then ascending.
// Its time and memory grow with their count and with the largest key. No key is negative.
func Order(keys []int) []int32 {
	largest := 0
	for _, key := range keys {
		largest = max(largest, key)
	}
	next := make([]int32, largest+1) // place for each key
	for _, key := range keys {
		next[key]++
	}
	total := int32(0)
	for key, count := range next {
		next[key], total = total, total+count
	}
	order := make([]int32, len(keys))
	for i, key := range keys {
		order[next[key]] = int32(i)
		next[key]++
	}
	return order
}
