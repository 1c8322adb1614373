package dds

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/nearby-go/nearby/internal/kernel"
)

// A sketch is a centred point, turned so that each coordinate carries about the
// same share of it. Its signs, or a few bits of each coordinate, then stand for it well.
type sketch struct {
	point, spare []float64
	kernel.Rounded
	square float64 // of the rounded point's length, less that of its error

	flips, zero []float64
	totals      []kernel.Total
}

// mixRounds of four coordinates make each a mix of 64, whose errors are as good as normal.
const mixRounds = 3

// newFlips returns random signs, with which mixing lines up with no pattern in the data.
// They also take back the factor of 2 by which each round lengthens a point.
func newFlips(width int) []float64 {
	random := rand.New(rand.NewPCG(2, 0))
	flips := make([]float64, width)
	for i := range flips {
		flips[i] = math.Ldexp(float64(2*random.IntN(2)-1), -mixRounds)
	}
	return flips
}

func newSketch(flips []float64) *sketch {
	width := len(flips)
	return &sketch{
		point:   make([]float64, width),
		spare:   make([]float64, width),
		Rounded: kernel.Rounded{Weights: make([]byte, width)},
		flips:   flips,
		zero:    make([]float64, width),
		totals:  make([]kernel.Total, width/kernel.Stretch),
	}
}

// set turns a centred point, and rounds it.
func (s *sketch) set(centred []float64) {
	floats.MulTo(s.point[:len(centred)], centred, s.flips[:len(centred)])
	clear(s.point[len(centred):])
	for range mixRounds {
		mix(s.spare, s.point)
		s.point, s.spare = s.spare, s.point
	}
	step, errors := s.round(s.Weights, s.point, kernel.MaxWeight)
	total := s.totals[len(s.totals)-1]
	s.Step = float32(step)
	s.Sum = total.Sum
	s.square = (float64(total.Squares) - errors) * step * step
}

// round writes a point as int8s up to a size. It returns their step, and their squared error in steps.
func (s *sketch) round(codes []byte, point []float64, size float64) (step, errors float64) {
	step = max(kernel.Fold(kernel.LargestGap, point, s.zero)/size, underflow)
	return step, kernel.Quantize(codes, s.totals, point, s.zero, 1/step)
}

// mix is two rounds of the Walsh-Hadamard transform, in the form that fits any multiple of 4.
func mix(dst, src []float64) {
	n := len(src) / 4
	a, b, c, d := src[:n], src[n:][:n], src[2*n:][:n], src[3*n:][:n]
	for i := range n {
		sum1, gap1 := a[i]+b[i], a[i]-b[i]
		sum2, gap2 := c[i]+d[i], c[i]-d[i]
		out := (*[4]float64)(dst[4*i:])
		out[0], out[1] = sum1+sum2, sum1-sum2
		out[2], out[3] = gap1+gap2, gap1-gap2
	}
}
