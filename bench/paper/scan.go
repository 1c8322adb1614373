package main

import "math"

// The paper's three scans, for the nearest point under L2, in plain Go.
// Each returns the squared distance.

func squares(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += (x - b[i]) * (x - b[i])
	}
	return sum
}

// exhaustive reads every dimension of every point.
func exhaustive(points [][]float64, q []float64) float64 {
	least := math.Inf(1)
	for _, p := range points {
		least = min(least, squares(p, q))
	}
	return least
}

// partial leaves a point once its sum passes the least so far.
// It counts in read[d] the points of which it read d dimensions.
func partial(points [][]float64, q []float64, read []int) float64 {
	least := math.Inf(1)
	for _, p := range points {
		sum, d := 0.0, 0
		for ; d < len(q) && sum <= least; d++ {
			sum += (p[d] - q[d]) * (p[d] - q[d])
		}
		read[d]++
		least = min(least, sum)
	}
	return least
}

// predicting is DDS as section 3.2 outlines it: it reads a predicted number of
// dimensions, and the rest only if those do not reject the point. The number
// follows the share of predictions that succeed.
func predicting(points [][]float64, q []float64, threshold float64) float64 {
	least, predicted, successes := math.Inf(1), len(q), 0.0
	for i, p := range points {
		if sum := squares(p[:predicted], q); sum >= least {
			successes++
		} else {
			least = min(least, sum+squares(p[predicted:], q[predicted:]))
		}
		if wanted := threshold * float64(i+1); successes < wanted {
			predicted = min(predicted+1, len(q))
		} else if successes > wanted {
			predicted = max(predicted-1, 1)
		}
	}
	return least
}
