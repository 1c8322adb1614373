// Package ceil divides whole numbers, rounding up.
package ceil

// Div returns the number of runs of a size that n items take. It cannot overflow.
func Div(n, size int) int {
	if n == 0 {
		return 0
	}
	return (n-1)/size + 1
}
