// Package perm makes and applies permutations, which are lists of places.
package perm

// Identity returns the numbers from 0 to n-1.
func Identity[N int | int32](n int) []N {
	numbers := make([]N, n)
	for i := range numbers {
		numbers[i] = N(i)
	}
	return numbers
}

// Gather returns the elements at some places of a list.
func Gather[E any, N int | int32](list []E, places []N) []E {
	gathered := make([]E, len(places))
	for i, place := range places {
		gathered[i] = list[place]
	}
	return gathered
}
