package dds

import (
	"math"

	"github.com/nearby-go/nearby/internal/kernel"
)

// A float32 operation errs by a factor of at most 1 ± 2⁻²⁴. These cover sixteen.
const (
	grow   = 1 + 0x1p-20
	shrink = 1 - 0x1p-20
)

// A code is a point in bytes.
type code struct {
	item  bool // or a query
	frame int32
	bytes []byte
	scale float32 // what a kernel.Test takes for it
	error float64

	step          float64 // under a [grid], the frame's
	kappa, square float64 // under [scaled], κ and at most its squared length
	totals        []kernel.Total
}

func (p *projection) newCode() code {
	return code{
		bytes:  make([]byte, p.width()),
		kappa:  math.Sqrt(float64(p.dims)/12) + 0.2, // a little above the error of random rounding
		totals: make([]kernel.Total, p.width()/kernel.Stretch),
	}
}

// A coder is the arithmetic of the codes under one norm.
type coder interface {
	// encode codes a point, which may itself be off by slack.
	encode(c *code, point []float64, slack float64, f frame)
	// word returns an item's word for the stage that ends after so many dimensions.
	word(c *code, dims int) kernel.Word
	// test returns one that all items within reach pass, for a stage between two dimensions.
	test(c *code, from, to int, reach float64) kernel.Test
	// gap returns a lower bound, never negative, for an item from its sum and word at the last stage.
	gap(c *code, sum int32, word kernel.Word) float64
}
