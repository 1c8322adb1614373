// Package counting has the arithmetic of laying items out: how many runs they
// fill, lists of their numbers, and their order by a small whole number, such as their length.
package counting

// CeilDiv returns the number of runs of a size that n items take. It cannot overflow.
func CeilDiv(n, size int) int {
	if n == 0 {
		return 0
	}
	return (n-1)/size + 1
}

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

// UpTo returns the numbers from 0 to n-1.
func UpTo[N int | int32](n int) []N {
	numbers := make([]N, n)
	for i := range numbers {
		numbers[i] = N(i)
	}
	return numbers
}

// Pick returns the elements at some places of a list.
func Pick[E any](list []E, places []int) []E {
	picked := make([]E, len(places))
	for i, place := range places {
		picked[i] = list[place]
	}
	return picked
}
