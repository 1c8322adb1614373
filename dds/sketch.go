package dds

import (
	"math/rand/v2"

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
// They also take back the factor of 2 by which a round lengthens a point.
func newFlips(width int) []float64 {
	random := rand.New(rand.NewPCG(2, 0))
	flips := make([]float64, width)
	for i := range flips {
		flips[i] = float64(random.IntN(2)) - 0.5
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
	clear(s.point[copy(s.point, centred):])
	for range mixRounds {
		kernel.Mix(s.spare, s.point, s.flips)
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
