package dds

import (
	"math"

	"github.com/nearby-go/nearby/internal/kernel"
)

// The relative errors of one operation in float32 and in float64.
const (
	single = 0x1p-24
	double = 0x1p-53
)

// These factors cover sixteen operations in float32.
const (
	grow   = 1 + 16*single
	shrink = 1 - 16*single
)

// maxCode is the greatest size of a coordinate in a code.
const maxCode = 127

// A code is a point in bytes, as measured in a frame.
type code struct {
	item  bool // or a query
	point []float64
	slack float64 // what the point itself may be off by
	frame

	bytes []byte
	scale float32 // what a kernel.Test takes for it
	error float64

	// The rest serves [scaled].
	kappa, longest float64
	done           int     // the dimensions that have their bytes
	squares        float64 // of their errors, in steps
	totals         []kernel.Total
	view           view // of the latest test
}

func (c *coded) newCode() code {
	return code{
		bytes:   make([]byte, c.width()),
		kappa:   math.Sqrt(float64(c.dims)/12) + 0.2, // a little above the error of random rounding
		longest: c.longest,
		totals:  make([]kernel.Total, c.width()/kernel.Stretch),
	}
}

func (c *coded) encode(dst *code, point []float64, slack float64, f frame) {
	dst.point = point
	dst.slack = slack
	dst.frame = f
	c.coder.encode(dst)
}

// A coder is the arithmetic of the codes under one norm.
type coder interface {
	// encode sets a code's bytes, scale and error. A query's bytes may wait for a test that needs them.
	encode(c *code)
	// word returns an item's word for the stage that ends after so many dimensions.
	word(c *code, dims int) kernel.Word
	// test returns one that all items within reach pass, for a stage between two dimensions.
	test(c *code, from, to int, reach float64) kernel.Test
	// gaps writes a lower bound, never negative, for each survivor of the last stage, which was that of the latest test.
	gaps(c *code, s *kernel.Survivors, words []kernel.Word, out *gaps)
}

// gaps has a number for each item of a kernel.Survivors.
type gaps [len(kernel.Survivors{}.Sums)]float32
